#include "run/parts.h"

#include <stdlib.h>

#include "measure/threshold.h"

#define MAX_CUTS 32 /* of one side at a time; what is still too large is split again later */
#define DIGIT_BITS 16
#define LONG_SLOTS 512 /* the least tuning.long_record */

u64 estimate_bytes(const struct question *question, u64 count, u64 length, u64 size)
{
    if (question->tokenization.texts) /* two copies of the code points, or an index of fragments */
        return count * (max64(10 * length, 4 * length + 256) + 48);
    bool grams = question->tokenization.grammar.split == SPLIT_GRAMS;
    u64 slots = grams ? length + 2 : max64(length / 6 + 1, size);
    size = clamp64(size ? size : slots, 1, MAX_SET_SIZE);
    /* The peak comes either with two or three copies of the token slots, or with the index. */
    u64 tokenizing = length + slots * (question->tokenization.multiset ? 14 : 8);
    if (question->tokenization.grammar.length > (grams ? 5 : 1))
        tokenizing += 16 * slots; /* most tokens are distinct, so their table is large */
    if (slots > LONG_SLOTS)
        tokenizing += 16 * slots; /* for the radix sort */
    u64 indexing = 4 * size + 64 * (u64)probe_prefix(question->rule, (u32)size);
    if (question->tokenization.weighted || question->no_threshold)
        indexing = 36 * slots + 96; /* vectors and postings */
    return count * (max64(tokenizing, indexing) + 48);
}

u64 estimate_values(const struct question *question, const struct source *source,
                    struct records run)
{
    u64 bytes = (u64)run.count * source->any_keys * 2 * sizeof(u32);
    for (u32 column = 0; column < question->options.requirement_count; column++) {
        struct source values = column_source(source, column);
        bytes += 10 * run_length(&values, run) + 64 * (u64)run.count;
    }
    return bytes;
}

static u64 side_bytes(const struct piece *piece, u32 side)
{
    struct records records = piece->unit.sides[side];
    const u64 *weights = piece->weights[side];
    return records.count ? weights[records.first + records.count] - weights[records.first] : 0;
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

/* ---- Lists ---- */

struct list {
    struct records records;
    const u64 *weights;
};

/* The records from `first` up to `last` whose group, of `groups`, is one of the `span` from
 * `group`, round the circle. Groups come from a hash, so that any input spreads evenly. */
struct selection {
    u32 first;
    u32 last;
    u64 groups;
    u64 group;
    u64 span;
};

static bool is_selected(const struct piece_queue *queue, struct selection s, u32 record)
{
    return queue->sizes[record] &&
           (s.span == s.groups ||
            (high_product(mix64(record + 1), s.groups) + s.groups - s.group) % s.groups < s.span);
}

/* Sorts *ids stably by values[id], swapping it with *spare for each digit that values have. */
static void sort_ids(u32 **ids, u32 **spare, u32 count, const u32 *values, u32 *counts)
{
    u32 bits = 0;
    for (u32 i = 0; i < count; i++)
        bits |= values[(*ids)[i]];
    for (u32 shift = 0; shift < bit_length(bits); shift += DIGIT_BITS) {
        const u32 *in = *ids;
        u32 mask = (1U << DIGIT_BITS) - 1;
        memset(counts, 0, (mask + 2) * sizeof *counts);
        for (u32 i = 0; i < count; i++)
            counts[(values[in[i]] >> shift & mask) + 1]++;
        for (u32 digit = 0; digit < mask; digit++)
            counts[digit + 1] += counts[digit];
        for (u32 i = 0; i < count; i++)
            (*spare)[counts[values[in[i]] >> shift & mask]++] = in[i];
        u32 *sorted = *spare;
        *spare = *ids;
        *ids = sorted;
    }
}

#define WEIGH_CHUNK (1U << 16)

struct weighing {
    const struct piece_queue *queue;
    struct records records;
    u64 *weights;
};

static void weigh_chunk(void *context, size_t chunk)
{
    const struct weighing *w = context;
    for (u64 i = chunk * WEIGH_CHUNK; i < min64((chunk + 1) * WEIGH_CHUNK, w->records.count); i++) {
        u32 id = w->records.ids[i];
        w->weights[i + 1] =
            estimate_bytes(w->queue->question, 1, record_text(w->queue->source, id).length,
                           w->queue->sizes[id]) +
            estimate_values(w->queue->question, w->queue->source, (struct records){NULL, id, 1});
    }
}

static struct list make_list(struct piece_queue *queue, struct pool *pool,
                             struct selection selection)
{
    u32 count = 0;
    for (u32 record = selection.first; record < selection.last; record++)
        count += is_selected(queue, selection, record);
    u32 *ids = store_allocate(queue->store, count, sizeof *ids, &queue->monitor->error);
    u32 *spare = store_allocate(queue->store, count, sizeof *spare, &queue->monitor->error);
    u32 *counts = store_allocate(queue->store, (1U << DIGIT_BITS) + 1, sizeof *counts,
                                 &queue->monitor->error);
    if (!ids || !spare || !counts)
        return (struct list){0};
    for (u32 record = selection.first, i = 0; i < count; record++)
        if (is_selected(queue, selection, record))
            ids[i++] = record;
    sort_ids(&ids, &spare, count, queue->sizes, counts);
    if (queue->source->blocks)
        sort_ids(&ids, &spare, count, queue->source->blocks, counts);
    store_release(queue->store, counts);
    store_release(queue->store, spare);

    struct weighing weighing = {queue, {ids, 0, count}, NULL};
    weighing.weights =
        store_allocate(queue->store, count + (u64)1, sizeof(u64), &queue->monitor->error);
    if (!weighing.weights || !monitor_advance(queue->monitor, phase_names[PHASE_PARTITION], 0))
        return (struct list){0};
    pool_run(pool, divide_up(count, WEIGH_CHUNK), weigh_chunk, &weighing);
    for (u32 i = 0; i < count; i++)
        weighing.weights[i + 1] += weighing.weights[i];
    source_trim(queue->source);
    return (struct list){weighing.records, weighing.weights};
}

/* ---- Pieces ---- */

/* Where a block and a size stand in a list. */
static u64 position_of(const struct piece_queue *queue, u32 record, u32 size)
{
    return (u64)(queue->source->blocks ? queue->source->blocks[record] : 0) << 32 | size;
}

/* How many of the records stand before `position`. */
static u32 count_before(const struct piece_queue *queue, struct records records, u64 position)
{
    u32 low = 0;
    for (u32 high = records.count; low < high;) {
        u32 middle = low + (high - low) / 2;
        u32 record = record_at(records, middle);
        if (position_of(queue, record, queue->sizes[record]) < position)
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
        position_of(queue, first, partner_sizes(queue->question->rule, queue->sizes[first]).low));
    u32 high = count_before(
        queue, records,
        position_of(queue, last, partner_sizes(queue->question->rule, queue->sizes[last]).high) +
            1);
    return (struct records){records.ids, records.first + low, high > low ? high - low : 0};
}

static void push(struct piece_queue *queue, struct piece piece)
{
    if (array_reserve(&queue->pieces, &queue->capacity, queue->count + 1, sizeof piece))
        queue->pieces[queue->count++] = piece;
    else
        error_no_memory(&queue->monitor->error);
}

/* These two set a piece's share to its number of pairs of records, for share_out to scale. */
static void push_self(struct piece_queue *queue, struct list a)
{
    double pairs = (double)a.records.count * a.records.count / 2;
    if (a.records.count > 1)
        push(queue, (struct piece){{{a.records, {0}}, pairs, false}, {a.weights, NULL}});
}

static void push_cross(struct piece_queue *queue, struct list a, struct list b)
{
    a.records = trim(queue, a.records, b.records);
    b.records = trim(queue, b.records, a.records);
    double pairs = (double)a.records.count * b.records.count;
    if (pairs > 0)
        push(queue, (struct piece){{{a.records, b.records}, pairs, false}, {a.weights, b.weights}});
}

static bool share_out(struct piece_queue *queue, size_t first, double share)
{
    double total = 0;
    for (size_t i = first; i < queue->count; i++)
        total += queue->pieces[i].unit.share;
    for (size_t i = first; i < queue->count; i++)
        queue->pieces[i].unit.share *= share / total;
    if (first == queue->count)
        queue->monitor->progress += share / pass_count(queue->source);
    return monitor_ok(queue->monitor);
}

/* Shard I joins group I with itself and with the groups of the next half of the circle. With an
 * even number, two shards face each other and take half of that work each. Groups are counted in
 * halves here for that. */
static void queue_self_shard(struct piece_queue *queue, struct pool *pool)
{
    u64 shards = queue->question->options.shards;
    u64 shard = queue->question->options.shard;
    struct selection mine = {0, queue->source->records, 2 * shards, 2 * shard, 2};
    struct selection others = mine;
    others.group = (mine.group + 2) % mine.groups;
    others.span = (shards - 1) / 2 * 2;
    bool faces = shards % 2 == 0;
    if (faces && shard < shards / 2)
        others.span++; /* the first half of the facing group */
    struct list own = make_list(queue, pool, mine);
    push_self(queue, own);
    if (others.span)
        push_cross(queue, own, make_list(queue, pool, others));
    if (faces && shard >= shards / 2) {
        struct selection second_half = {0, queue->source->records, mine.groups, mine.group + 1, 1};
        struct selection facing = {0, queue->source->records, mine.groups, mine.group - shards, 2};
        struct list half = make_list(queue, pool, second_half);
        push_cross(queue, half, make_list(queue, pool, facing));
    }
}

bool queue_run(struct piece_queue *queue, struct pool *pool, double share)
{
    if (queue->source->two_inputs) {
        /* A shard is one group of the larger input against all of the other. */
        struct selection sides[2] = {
            {0, left_records(queue->source), 1, 0, 1},
            {left_records(queue->source), queue->source->records, 1, 0, 1}};
        struct selection *larger =
            &sides[queue->source->inputs[1].count > queue->source->inputs[0].count];
        larger->groups = queue->question->options.shards;
        larger->group = queue->question->options.shard;
        struct list left = make_list(queue, pool, sides[0]);
        push_cross(queue, left, make_list(queue, pool, sides[1]));
    } else {
        queue_self_shard(queue, pool);
    }
    return share_out(queue, 0, share);
}

/* Cuts a side into `count` stretches of about equal bytes, none empty. Returns how many it made. */
static u32 cut(const struct piece *piece, u32 side, u64 count, struct list parts[MAX_CUTS])
{
    struct records rest = piece->unit.sides[side];
    const u64 *weights = piece->weights[side];
    u32 made = (u32)clamp64(count, 1, min64(MAX_CUTS, rest.count));
    for (u32 left = made; left > 0; left--) {
        const u64 *from = weights + rest.first;
        u64 target = from[0] + (from[rest.count] - from[0]) / left;
        u32 low = 1;
        for (u32 high = rest.count - (left - 1); low < high;) {
            u32 middle = low + (high - low) / 2;
            if (from[middle] < target)
                low = middle + 1;
            else
                high = middle;
        }
        parts[made - left] = (struct list){{rest.ids, rest.first, low}, weights};
        rest.first += low;
        rest.count -= low;
    }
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
