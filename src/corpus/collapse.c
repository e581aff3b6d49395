/* Makes one set of all records that have it; see kernels/corpus/collapse.cl. */
#include "corpus/steps.h"

/* `numbers` has the set of each record in `order`, or NONE. Uses up `order`. */
static struct members list_members(const struct builder *builder, u32 sets, struct buffer **numbers,
                                   struct buffer **order)
{
    struct device *device = builder->device;
    struct records records = builder->request->records;
    sort_by_key(device, numbers, order, records.count, bit_length(sets));
    struct members members = {words_new(device, sets + (u64)1), *order, 0};
    *order = NULL;
    FOR_ITEMS(device, find_starts, sets + (u64)1, .keys = *numbers, .count = records.count,
              .starts = members.starts);
    if (records.ids || records.first) {
        struct buffer *ids = load_per_record(builder, NULL);
        words_reorder(device, &ids, members.records, records.count);
        buffer_free(device, &members.records);
        members.records = ids;
    }
    members.count = buffer_read32(device, members.starts, sets);
    return members;
}

void collapse(const struct builder *builder, struct sorted_records *sorted, struct corpus *corpus)
{
    struct device *device = builder->device;
    u32 records = sorted->count;
    struct buffer *leaders = words_new(device, records);
    struct buffer *numbers = words_new(device, records + (u64)1);
    struct buffer *copies = words_zeroed(device, records);
    struct buffer *table = words_zeroed(device, 2 * (u64)records);
    FOR_ITEMS(device, find_leaders, records, .sorted = *sorted, .table = table, .leaders = leaders,
              .flags = numbers, .copies = copies);
    buffer_free(device, &table);
    scan32(device, numbers, records);

    struct sets *sets = &corpus->sets;
    sets->count = buffer_read32(device, numbers, records);
    corpus->has_copies = sets->count < records;
    sets->quads = sorted->quads;
    sets->at = buffer_new(device, sets->count, sizeof(struct set));
    sets->blocks = sorted->blocks ? words_new(device, sets->count) : NULL;
    FOR_ITEMS(device, describe_sets, records, .sorted = *sorted, .numbers = numbers,
              .copies = copies, .first_shared = corpus->first_shared, .leaders = leaders,
              .sets = *sets);
    const struct corpus_request *request = builder->request;
    if (sorted->traits.count) {
        corpus->traits = (struct traits){words_new(device, (u64)sorted->traits.count * sets->count),
                                         sorted->traits.count, sets->count};
        FOR_ITEMS(device, list_set_traits, records, .sorted = *sorted, .numbers = numbers,
                  .out = corpus->traits);
    }
    if (request->trait_values)
        FOR_ITEMS(device, write_trait, records, .order = sorted->order, .numbers = leaders,
                  .sets = sets->at, .rule = *request->rule, .place = request->trait * records,
                  .values = request->trait_values);
    BUFFERS_FREE(device, &numbers, &copies, &sorted->sizes, &sorted->blocks, &sorted->quad_starts);
    if (request->with_members)
        corpus->members = list_members(builder, sets->count, &leaders, &sorted->order);
    BUFFERS_FREE(device, &leaders, &sorted->order);
}
