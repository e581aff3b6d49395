#include "exec/parts.h"

#include "measure/threshold.h"

#define MAX_CUTS 32 /* of one side at a time; what is still too large is split again later */

static u64 side_bytes(const struct piece *piece, u32 side)
{
    return list_bytes((struct list){piece->unit.sides[side], piece->weights[side]});
}

u64 piece_bytes(const struct piece *piece)
{
    return side_bytes(piece, 0) + side_bytes(piece, 1);
}

bool needs_split(const struct piece *piece, u64 bytes)
{
    /* Beside one huge record, fewer of the others would save little and repeat it more often. */
    for (u32 side = 0; side < 2; side++)
        if (piece->unit.sides[side].count == 1 && side_bytes(piece, !side) <= bytes / 16)
            return false;
    return can_split(piece) && piece_bytes(piece) > bytes;
}

/* Where a block and a size stand in a list. */
static u64 position_of(const struct piece_queue *queue, u32 record, u32 size)
{
    return (u64)(queue->of.blocks ? queue->of.blocks[record] : 0) << 32 | size;
}

/* How many of the records stand before `position`. */
static u32 count_before(const struct piece_queue *queue, struct records records, u64 position)
{
    u32 low = 0;
    for (u32 high = records.count; low < high;) {
        u32 middle = low + (high - low) / 2;
        u32 record = record_at(records, middle);
        if (position_of(queue, record, queue->of.sizes[record]) < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The stretch of `records` that can match any of `others`. */
static struct records trim(const struct piece_queue *queue, struct records records,
                           struct records others)
{
    if (others.count == 0)
        return (struct records){records.ids, records.first, 0};
    u32 first = record_at(others, 0);
    u32 last = record_at(others, others.count - 1);
    u32 low = count_before(
        queue, records,
        position_of(queue, first,
                    partner_sizes(queue->of.question->rule, queue->of.sizes[first]).low));
    u32 high = count_before(
        queue, records,
        position_of(queue, last,
                    partner_sizes(queue->of.question->rule, queue->of.sizes[last]).high) +
            1);
    return (struct records){records.ids, records.first + low, high > low ? high - low : 0};
}

static void push(struct piece_queue *queue, struct piece piece)
{
    if (array_reserve(&queue->pieces, &queue->capacity, queue->count + 1, sizeof piece))
        queue->pieces[queue->count++] = piece;
    else
        error_no_memory(&queue->of.monitor->error);
}

/* These two set a piece's share to its number of pairs of records, for share_out to scale. */
static void push_self(struct piece_queue *queue, struct list a)
{
    double pairs = (double)a.records.count * a.records.count / 2;
    if (a.records.count > 1)
        push(queue, (struct piece){{{a.records, {0}}, pairs, false}, .weights = {a.weights, NULL}});
}

static void push_cross(struct piece_queue *queue, struct list a, struct list b)
{
    a.records = trim(queue, a.records, b.records);
    b.records = trim(queue, b.records, a.records);
    double pairs = (double)a.records.count * b.records.count;
    if (pairs > 0)
        push(queue, (struct piece){{{a.records, b.records}, pairs, false},
                                   .weights = {a.weights, b.weights}});
}

/* Takes whole blocks of up to about `bytes`, or one that is larger. */
static struct list take_blocks(const struct piece_queue *queue, struct list *rest, u64 bytes)
{
    struct records all = rest->records;
    if (!queue->of.blocks || list_bytes(*rest) <= bytes)
        return list_take(rest, UINT64_MAX, all.count);
    struct list trial = *rest;
    u64 last = position_of(
        queue, record_at(all, list_take(&trial, bytes, all.count).records.count - 1), 0);
    u32 count = count_before(queue, all, last);
    return list_take(rest, UINT64_MAX, count ? count : count_before(queue, all, last + NONE));
}

/* Queues `a` with `b`, or if that is NULL with itself, a few blocks at a time. */
static void push_blocks(struct piece_queue *queue, struct list a, const struct list *b)
{
    while (a.records.count) {
        struct list some = take_blocks(queue, &a, queue->preferred_bytes / (b ? 2 : 1));
        if (b)
            push_cross(queue, some, *b);
        else
            push_self(queue, some);
    }
}

static bool share_out(struct piece_queue *queue, size_t first, double share)
{
    double total = 0;
    for (size_t i = first; i < queue->count; i++)
        total += queue->pieces[i].unit.share;
    for (size_t i = first; i < queue->count; i++)
        queue->pieces[i].unit.share *= share / total;
    if (first == queue->count)
        queue->of.monitor->progress += share / pass_count(queue->of.source);
    return monitor_ok(queue->of.monitor);
}

/* Shard I joins group I with itself and with the groups of the next half of the circle. With an
 * even number, two shards face each other and take half of that work each. Groups are counted in
 * halves here for that. */
static void queue_self_shard(struct piece_queue *queue, struct pool *pool)
{
    u64 shards = queue->of.question->options.shards;
    u64 shard = queue->of.question->options.shard;
    struct selection mine = {0, queue->of.source->records, 2 * shards, 2 * shard, 2};
    struct selection others = mine;
    others.group = (mine.group + 2) % mine.groups;
    others.span = (shards - 1) / 2 * 2;
    bool faces = shards % 2 == 0;
    if (faces && shard < shards / 2)
        others.span++; /* the first half of the facing group */
    struct list own = make_list(&queue->of, pool, mine);
    push_blocks(queue, own, NULL);
    if (others.span) {
        struct list next = make_list(&queue->of, pool, others);
        push_blocks(queue, own, &next);
    }
    if (faces && shard >= shards / 2) {
        struct selection second_half = {0, queue->of.source->records, mine.groups, mine.group + 1,
                                        1};
        struct selection facing = {0, queue->of.source->records, mine.groups, mine.group - shards,
                                   2};
        struct list half = make_list(&queue->of, pool, second_half);
        struct list faced = make_list(&queue->of, pool, facing);
        push_blocks(queue, half, &faced);
    }
}

bool queue_run(struct piece_queue *queue, struct pool *pool, double share)
{
    if (queue->of.source->two_inputs) {
        /* A shard is one group of the larger input against all of the other. */
        struct selection sides[2] = {
            {0, left_records(queue->of.source), 1, 0, 1},
            {left_records(queue->of.source), queue->of.source->records, 1, 0, 1}};
        struct selection *larger =
            &sides[queue->of.source->inputs[1].count > queue->of.source->inputs[0].count];
        larger->groups = queue->of.question->options.shards;
        larger->group = queue->of.question->options.shard;
        struct list left = make_list(&queue->of, pool, sides[0]);
        struct list right = make_list(&queue->of, pool, sides[1]);
        push_blocks(queue, left, &right);
    } else {
        queue_self_shard(queue, pool);
    }
    return share_out(queue, 0, share);
}

bool queue_around(struct piece_queue *queue, struct list crowd, struct list rest, double share)
{
    size_t first = queue->count;
    push_self(queue, rest);
    if (first < queue->count)
        queue->pieces[first].is_seeded = true;
    push_cross(queue, rest, crowd);
    return share_out(queue, first, share);
}

/* Cuts a side into `count` stretches of about equal bytes, none empty. Returns how many it made. */
static u32 cut(const struct piece *piece, u32 side, u64 count, struct list parts[MAX_CUTS])
{
    struct list rest = {piece->unit.sides[side], piece->weights[side]};
    u32 made = (u32)clamp64(count, 1, min64(MAX_CUTS, rest.records.count));
    for (u32 left = made; left > 0; left--)
        parts[made - left] =
            list_take(&rest, list_bytes(rest) / left, rest.records.count - (left - 1));
    return made;
}

bool queue_split(struct piece_queue *queue, const struct piece *piece, u64 bytes)
{
    struct list parts[2][MAX_CUTS];
    size_t first = queue->count;
    u64 half = max64(bytes / 2, 1);
    if (!is_cross(&piece->unit)) {
        u32 count = cut(piece, 0, max64(divide_up(piece_bytes(piece), half), 2), parts[0]);
        for (u32 i = 0; i < count; i++) {
            push_self(queue, parts[0][i]);
            for (u32 j = i + 1; j < count; j++)
                push_cross(queue, parts[0][i], parts[0][j]);
        }
        return share_out(queue, first, piece->unit.share);
    }
    /* A light side stays whole, and the other gets the rest of the room. */
    const struct records *sides = piece->unit.sides;
    u32 heavy =
        sides[0].count == 1 || (sides[1].count > 1 && side_bytes(piece, 1) > side_bytes(piece, 0));
    u64 light_cuts = max64(divide_up(side_bytes(piece, !heavy), half), 1);
    u64 room = max64(half, bytes - min64(bytes, side_bytes(piece, !heavy) / light_cuts));
    u32 counts[2];
    counts[!heavy] = cut(piece, !heavy, light_cuts, parts[!heavy]);
    counts[heavy] =
        cut(piece, heavy, max64(divide_up(side_bytes(piece, heavy), room), 2), parts[heavy]);
    for (u32 i = 0; i < counts[0]; i++)
        for (u32 j = 0; j < counts[1]; j++)
            push_cross(queue, parts[0][i], parts[1][j]);
    return share_out(queue, first, piece->unit.share);
}
