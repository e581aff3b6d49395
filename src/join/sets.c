/* From token slots to sets of ranks, in order of size; see kernels/sets.cl and kernels/rank.cl. */
#include "join/phases.h"

#define USUAL_SLOTS ((u64)320) /* up to which a record is no heavy item for a launch */

/* The long records' tokens, sorted by record and then token. */
struct long_list {
    struct buffer *tokens;
    struct buffer *owners;
};

static struct long_list sort_long_records(const struct pipeline *p, const struct record_sets *sets)
{
    struct device *device = p->device;
    struct long_list list = {0};
    list.tokens = words_new(device, sets->long_slots);
    list.owners = words_new(device, sets->long_slots);
    FOR_ITEMS(device, list_long, sets->long_slots, BUF(sets->slots.tokens), BUF(sets->slots.starts),
              BUF(sets->long_starts), U32(p->records), BUF(list.tokens), BUF(list.owners));
    /* With a bit more than ids have, NONE sorts last. */
    sort_by_key(device, &list.tokens, &list.owners, sets->long_slots, bit_length(sets->slots.ids));
    sort_by_key(device, &list.owners, &list.tokens, sets->long_slots, bit_length(p->records));
    return list;
}

static void drop_repeats(const struct pipeline *p, struct record_sets *sets)
{
    struct device *device = p->device;
    struct token_slots *slots = &sets->slots;
    bool multiset = p->job->options.multiset;
    struct long_list list = sets->long_slots ? sort_long_records(p, sets) : (struct long_list){0};
    struct buffer *marks = padded_new(device, slots->count, 1);
    FOR_HEAVY_ITEMS(device, find_repeats, (u64)p->records * device->tuning.team, sets->weight,
                    BUF(slots->tokens), BUF(slots->starts), U32(multiset), BUF(marks),
                    BUF(sets->sizes));
    FOR_ITEMS(device, find_repeats_long, sets->long_slots, BUF(list.tokens), BUF(list.owners),
              BUF(sets->long_starts), BUF(slots->starts), U32(multiset), BUF(slots->tokens),
              BUF(marks), BUF(sets->sizes));
    buffer_free(device, &list.tokens);
    buffer_free(device, &list.owners);
    if (multiset) {
        tag_tokens(p, slots, &marks);
    } else {
        buffer_free(device, &slots->tokens);
        slots->tokens = marks;
    }
}

/* Blocks share no token afterwards, so their records never meet in a bucket. */
static void separate_blocks(const struct pipeline *p, struct record_sets *sets)
{
    struct device *device = p->device;
    struct buffer *keys = load_per_record(p, p->job->keys);
    struct buffer *tags = words_new(device, sets->slots.count);
    FOR_ITEMS(device, spread_keys, (u64)p->records * device->tuning.team, BUF(keys),
              BUF(sets->slots.starts), BUF(tags), BUF(sets->sizes));
    buffer_free(device, &keys);
    tag_tokens(p, &sets->slots, &tags);
}

struct record_sets make_sets(const struct pipeline *p, struct token_slots slots)
{
    struct device *device = p->device;
    struct record_sets sets = {.slots = slots};
    sets.sizes = words_zeroed(device, p->records);
    sets.long_starts = words_new(device, p->records + (u64)1);
    FOR_ITEMS(device, count_long, p->records, BUF(slots.starts), BUF(sets.long_starts),
              BUF(p->status));
    u32 longest = buffer_read32(device, p->status, STATUS_LONGEST);
    u64 compared = min64(longest, device->tuning.long_record);
    sets.weight = max64(compared * compared / (USUAL_SLOTS * USUAL_SLOTS), 1);
    if (longest > device->tuning.long_record) {
        scan32(device, sets.long_starts, p->records);
        sets.long_slots = buffer_read32(device, sets.long_starts, p->records);
    } else {
        buffer_free(device, &sets.long_starts);
    }
    drop_repeats(p, &sets);
    if (p->job->keys)
        separate_blocks(p, &sets);
    return sets;
}

/* Replaces ids by ranks, rarest first, and returns how many there are. */
static u32 rank_tokens(const struct pipeline *p, const struct token_slots *slots)
{
    struct device *device = p->device;
    struct buffer *table = words_zeroed(device, slots->ids); /* frequencies, and then ranks */
    struct buffer *places = words_new(device, slots->ids + (u64)1);
    FOR_ITEMS(device, histogram_tokens, slots->count, BUF(slots->tokens), BUF(table));
    FOR_ITEMS(device, flag_used, slots->ids, BUF(table), BUF(places));
    scan32(device, places, slots->ids);
    u32 used = buffer_read32(device, places, slots->ids);

    struct buffer *frequencies = words_new(device, used);
    struct buffer *ids = words_new(device, used);
    FOR_ITEMS(device, list_used, slots->ids, BUF(table), BUF(places), BUF(frequencies), BUF(ids));
    buffer_free(device, &places);
    sort_by_key(device, &frequencies, &ids, used, bit_length(p->records));
    FOR_ITEMS(device, assign_ranks, used, BUF(frequencies), BUF(ids), U32(used), BUF(table),
              BUF(p->status));
    FOR_ITEMS(device, translate, slots->count, BUF(slots->tokens), BUF(table));
    buffer_free(device, &frequencies);
    buffer_free(device, &ids);
    buffer_free(device, &table);
    return used;
}

static void write_long_sets(const struct pipeline *p, const struct record_sets *sets,
                            const struct sorted_sets *sorted, struct buffer *places)
{
    struct device *device = p->device;
    struct long_list list = sort_long_records(p, sets);
    FOR_ITEMS(device, sort_sets_long, sets->long_slots, BUF(list.tokens), BUF(list.owners),
              BUF(sets->long_starts), BUF(places), BUF(sorted->quad_starts), BUF(sorted->quads));
    buffer_free(device, &list.tokens);
    buffer_free(device, &list.owners);
}

struct sorted_sets sort_sets(const struct pipeline *p, struct record_sets *sets)
{
    struct device *device = p->device;
    struct sorted_sets sorted = {.sizes = sets->sizes};
    FOR_ITEMS(device, find_largest, p->records, BUF(sorted.sizes), BUF(p->status));
    sorted.tokens = rank_tokens(p, &sets->slots);
    u32 status[STATUS_WORDS];
    read_status(p, status);
    sorted.unshared = status[STATUS_UNSHARED];
    sorted.largest = status[STATUS_LARGEST];

    sort_by_key(device, &sorted.sizes, &sorted.order, p->records, bit_length(sorted.largest));
    sorted.quad_starts = words_new(device, p->records + (u64)1);
    FOR_ITEMS(device, count_quads, p->records, BUF(sorted.sizes), U32(p->records),
              BUF(sorted.quad_starts), BUF(p->status));
    scan32(device, sorted.quad_starts, p->records);
    sorted.quad_count = buffer_read32(device, sorted.quad_starts, p->records);
    sorted.empty = buffer_read32(device, p->status, STATUS_EMPTY);

    sorted.quads = buffer_new(device, sorted.quad_count, 4 * sizeof(u32));
    struct buffer *places = words_new(device, p->records);
    FOR_ITEMS(device, invert, p->records, BUF(sorted.order), BUF(places));
    FOR_HEAVY_ITEMS(device, sort_sets, (u64)p->records * device->tuning.team, sets->weight,
                    BUF(sets->slots.tokens), BUF(sets->slots.starts), BUF(places),
                    BUF(sorted.sizes), BUF(sorted.quad_starts), BUF(sorted.quads));
    if (sets->long_slots)
        write_long_sets(p, sets, &sorted, places);
    buffer_free(device, &places);
    buffer_free(device, &sets->slots.tokens);
    buffer_free(device, &sets->slots.starts);
    buffer_free(device, &sets->long_starts);
    return sorted;
}
