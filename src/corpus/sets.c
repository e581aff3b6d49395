/* From token slots to sorted sets; see kernels/corpus/sets.cl and long_sets.cl. */
#include "corpus/steps.h"

#define USUAL_SLOTS ((u64)160) /* up to which a record is no heavy item for a launch */

/* The long records' tokens, and the record of each. */
struct long_list {
    struct buffer *tokens;
    struct buffer *owners;
};

static struct long_list list_long(struct device *device, const struct record_sets *sets, u32 shift)
{
    struct long_list list = {words_new(device, sets->long_slots),
                             words_new(device, sets->long_slots)};
    FOR_ITEMS(device, list_long, sets->long_slots, .slots = sets->slots,
              .long_starts = sets->long_starts, .shift = shift, .listed = list.tokens,
              .owners = list.owners);
    return list;
}

static void number_long_repeats(struct builder *builder, const struct record_sets *sets,
                                struct buffer *marks)
{
    struct device *device = builder->device;
    struct long_list list = list_long(device, sets, 0);
    struct buffer *origins = NULL;
    /* With a bit more than ids have, NONE sorts last. */
    sort_by_key(device, &list.tokens, &origins, sets->long_slots,
                bit_length(last_table(builder)->mask) + 1);
    FOR_ITEMS(device, number_long_repeats, sets->long_slots, .listed = list.tokens,
              .origins = origins, .owners = list.owners, .long_starts = sets->long_starts,
              .slot_starts = sets->slots.starts, .marks = marks, .sizes = sets->sizes);
    BUFFERS_FREE(device, &list.tokens, &list.owners, &origins);
}

static void drop_long_repeats(struct device *device, const struct record_sets *sets,
                              struct buffer *marks)
{
    struct buffer *tokens = words_zeroed(device, 2 * (u64)sets->long_slots);
    struct buffer *firsts = words_zeroed(device, 2 * (u64)sets->long_slots);
    FOR_ITEMS(device, drop_long_repeats, sets->long_slots, .slots = sets->slots,
              .long_starts = sets->long_starts, .tokens = tokens, .firsts = firsts,
              .sizes = sets->sizes);
    BUFFERS_FREE(device, &tokens, &firsts);
    if (marks != sets->slots.tokens)
        buffer_copy(device, sets->slots.tokens, sets->slots.count * sizeof(u32), marks, 0);
}

static void drop_repeats(struct builder *builder, struct record_sets *sets)
{
    struct device *device = builder->device;
    struct slots *slots = &sets->slots;
    bool multiset = builder->request->tokenization.multiset;
    bool in_place = !multiset && device->tuning.team == 1;
    struct buffer *marks = in_place ? slots->tokens : padded_new(device, slots->count, 1);
    if (sets->long_slots && multiset)
        number_long_repeats(builder, sets, marks);
    else if (sets->long_slots)
        drop_long_repeats(device, sets, marks);
    FOR_RANGE(device, find_repeats, 0, (u64)builder->records * device->tuning.team, sets->weight,
              .in = *slots, .multiset = multiset, .marks = marks, .sizes = sets->sizes);
    if (multiset && builder->request->tokenization.weighted) {
        sets->repeats = marks;
    } else if (multiset) {
        tag_tokens(builder, slots, marks);
    } else if (!in_place) {
        buffer_free(device, &slots->tokens);
        slots->tokens = marks;
    }
}

struct record_sets make_sets(struct builder *builder, struct slots slots)
{
    struct device *device = builder->device;
    struct record_sets sets = {.slots = slots};
    device_enter(device, PHASE_SETS);
    sets.sizes = words_zeroed(device, builder->records);
    sets.long_starts = words_new(device, builder->records + (u64)1);
    FOR_ITEMS(device, count_long, builder->records, .slot_starts = slots.starts,
              .counts = sets.long_starts, .status = builder->status);
    u32 longest = buffer_read32(device, builder->status, STATUS_LONGEST);
    u64 compared = min64(longest, device->tuning.long_record);
    sets.weight = max64(compared * compared / (USUAL_SLOTS * USUAL_SLOTS), 1);
    if (longest > device->tuning.long_record) {
        scan32(device, sets.long_starts, builder->records);
        sets.long_slots = buffer_read32(device, sets.long_starts, builder->records);
    } else {
        buffer_free(device, &sets.long_starts);
    }
    drop_repeats(builder, &sets);
    if (builder->request->tokenization.weighted)
        FOR_ITEMS(device, count_filled, builder->records, .sizes = sets.sizes,
                  .status = builder->status);
    return sets;
}

static void write_long_sets(const struct builder *builder, const struct record_sets *sets,
                            struct sorted_records sorted, struct buffer *places)
{
    struct device *device = builder->device;
    u32 shift = FIRST_RANK - sets->unranked;
    struct long_list list = list_long(device, sets, shift);
    sort_by_key(device, &list.tokens, &list.owners, sets->long_slots,
                bit_length(sets->unranked + sets->ranked));
    sort_by_key(device, &list.owners, &list.tokens, sets->long_slots, bit_length(builder->records));
    FOR_ITEMS(device, sort_sets_long, sets->long_slots, .listed = list.tokens,
              .owners = list.owners, .long_starts = sets->long_starts, .places = places,
              .shift = shift, .sorted = sorted);
    BUFFERS_FREE(device, &list.tokens, &list.owners);
}

static struct sorted_records order_records(const struct builder *builder, struct buffer **sizes,
                                           u32 largest)
{
    struct device *device = builder->device;
    struct sorted_records sorted = {
        .count = builder->records, .sizes = *sizes, .traits = builder->request->traits};
    if (builder->blocks) {
        sorted.sizes = words_new(device, sorted.count);
        FOR_ITEMS(device, copy, sorted.count, .in = *sizes, .addend = 0, .place = 0,
                  .out = sorted.sizes);
    }
    sort_by_key(device, &sorted.sizes, &sorted.order, sorted.count, bit_length(largest));
    if (builder->blocks) {
        sorted.blocks = words_gathered(device, builder->blocks, sorted.order, sorted.count);
        sort_by_key(device, &sorted.blocks, &sorted.order, sorted.count,
                    bit_length(builder->request->source->block_count));
        FOR_ITEMS(device, gather, sorted.count, .table = *sizes, .indexes = sorted.order,
                  .out = sorted.sizes);
        buffer_free(device, sizes);
    }
    *sizes = NULL;
    return sorted;
}

struct sorted_records sort_sets(const struct builder *builder, struct record_sets *sets,
                                u32 largest, u32 *quad_count)
{
    struct device *device = builder->device;
    struct sorted_records sorted = order_records(builder, &sets->sizes, largest);
    struct buffer *places = words_new(device, sorted.count);
    sorted.quad_starts = words_new(device, sorted.count + (u64)1);
    FOR_ITEMS(device, count_quads, sorted.count, .sizes = sorted.sizes, .order = sorted.order,
              .quads = sorted.quad_starts, .places = places);
    scan32(device, sorted.quad_starts, sorted.count);
    *quad_count = buffer_read32(device, sorted.quad_starts, sorted.count);

    sorted.quads = buffer_new(device, *quad_count, 4 * sizeof(u32));
    if (builder->request->tokenization.texts)
        FOR_ITEMS(device, copy_texts, (u64)sorted.count * device->tuning.team, .slots = sets->slots,
                  .places = places, .sorted = sorted);
    else
        FOR_RANGE(device, sort_sets, 0, (u64)sorted.count * device->tuning.team, sets->weight,
                  .in = sets->slots, .repeats = sets->repeats, .places = places, .sorted = sorted);
    if (sets->long_slots)
        write_long_sets(builder, sets, sorted, places);
    BUFFERS_FREE(device, &places, &sets->slots.tokens, &sets->slots.starts, &sets->repeats,
                 &sets->long_starts);
    return sorted;
}
