/* From token slots to sorted sets; see kernels/corpus/sets.cl. */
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
              .long_starts = sets->long_starts, .ranks = sets->ranks, .shift = shift,
              .listed = list.tokens, .owners = list.owners);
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

static void drop_long_repeats(struct device *device, const struct record_sets *sets)
{
    struct buffer *tokens = words_zeroed(device, 2 * (u64)sets->long_slots);
    struct buffer *firsts = words_zeroed(device, 2 * (u64)sets->long_slots);
    FOR_ITEMS(device, drop_long_repeats, sets->long_slots, .slots = sets->slots,
              .long_starts = sets->long_starts, .tokens = tokens, .firsts = firsts,
              .sizes = sets->sizes);
    BUFFERS_FREE(device, &tokens, &firsts);
}

/* A group for each window; see kernels/corpus/windows.cl. */
static u64 window_items(const struct device *device, struct slots slots)
{
    return divide_up((u64)slots.count + slots.records,
                     WINDOW_QUARTERS * device->tuning.long_record / 4) *
           device->tuning.group;
}

static void drop_repeats(struct builder *builder, struct record_sets *sets)
{
    struct device *device = builder->device;
    struct tokenization tokenization = builder->request->tokenization;
    struct buffer *repeats =
        tokenization.multiset ? padded_new(device, sets->slots.count, 1) : NULL;
    if (sets->long_slots && tokenization.multiset)
        number_long_repeats(builder, sets, repeats);
    else if (sets->long_slots)
        drop_long_repeats(device, sets);
    FOR_RANGE(device, find_repeats, 0, window_items(device, sets->slots), sets->weight,
              .in = sets->slots, .repeats = repeats, .sizes = sets->sizes);
    if (tokenization.weighted)
        sets->repeats = repeats;
    else if (tokenization.multiset)
        tag_tokens(builder, &sets->slots, repeats);
}

struct record_sets make_sets(struct builder *builder, struct slots slots)
{
    struct device *device = builder->device;
    struct record_sets sets = {.slots = slots};
    device_enter(device, PHASE_SETS);
    sets.sizes = words_zeroed(device, builder->records);
    sets.weight = max64(min64(builder->longest, device->tuning.long_record) / USUAL_SLOTS, 1);
    if (builder->longest > device->tuning.long_record) {
        sets.long_starts = words_new(device, builder->records + (u64)1);
        FOR_ITEMS(device, count_long, builder->records, .slot_starts = slots.starts,
                  .counts = sets.long_starts);
        scan32(device, sets.long_starts, builder->records);
        sets.long_slots = buffer_read32(device, sets.long_starts, builder->records);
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

static struct sorted_records order_records(const struct builder *builder, struct buffer **sizes)
{
    struct device *device = builder->device;
    struct sorted_records sorted = {
        .count = builder->records, .sizes = *sizes, .traits = builder->request->traits};
    if (builder->blocks) {
        sorted.sizes = words_new(device, sorted.count);
        FOR_ITEMS(device, copy, sorted.count, .in = *sizes, .addend = 0, .place = 0,
                  .out = sorted.sizes);
    }
    sort_by_key(device, &sorted.sizes, &sorted.order, sorted.count, bit_length(builder->longest));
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
                                struct corpus *corpus, u32 *quad_count)
{
    struct device *device = builder->device;
    struct sorted_records sorted = order_records(builder, &sets->sizes);
    struct buffer *places = words_new(device, sorted.count);
    sorted.quad_starts = words_new(device, sorted.count + (u64)1);
    FOR_ITEMS(device, count_quads, sorted.count, .sizes = sorted.sizes, .order = sorted.order,
              .quads = sorted.quad_starts, .places = places);
    scan32(device, sorted.quad_starts, sorted.count);
    /* The short launches above were enqueued while the long ones of the ranks ran. */
    u32 status[STATUS_WORDS];
    read_status(builder, status);
    *quad_count = buffer_read32(device, sorted.quad_starts, sorted.count);
    corpus->largest = status[STATUS_LARGEST];
    if (!builder->request->tokenization.texts)
        describe_ranks(builder, sets, status, corpus);

    sorted.quads = buffer_new(device, *quad_count, 4 * sizeof(u32));
    if (builder->request->tokenization.texts)
        FOR_ITEMS(device, copy_texts, (u64)sorted.count * device->tuning.team, .slots = sets->slots,
                  .places = places, .sorted = sorted);
    else
        FOR_RANGE(device, sort_sets, 0, window_items(device, sets->slots), sets->weight,
                  .in = sets->slots, .repeats = sets->repeats, .places = places,
                  .ranks = sets->ranks, .end_rank = FIRST_RANK + sets->ranked, .sorted = sorted);
    if (sets->long_slots)
        write_long_sets(builder, sets, sorted, places);
    BUFFERS_FREE(device, &places, &sets->slots.tokens, &sets->slots.starts, &sets->repeats,
                 &sets->long_starts);
    return sorted;
}
