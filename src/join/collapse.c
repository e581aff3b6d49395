/* Makes one set of all records that have it; see kernels/collapse.cl. */
#include "join/phases.h"

static bool numbered_as_in_job(const struct unit *unit)
{
    return !unit->sides[0].ids && unit->sides[0].first == 0 &&
           (!is_cross(unit) || unit->sides[1].first == unit->sides[0].count);
}

/* `numbers` has the set of each record in `order`, or NONE. Uses up both. */
static void list_members(const struct pipeline *p, struct collection *sets, struct buffer **numbers,
                         struct buffer **order)
{
    struct device *device = p->device;
    sort_by_key(device, numbers, order, p->records, bit_length(sets->count));
    sets->member_starts = words_new(device, sets->count + (u64)1);
    FOR_ITEMS(device, find_starts, sets->count + (u64)1, BUF(*numbers), U32(p->records),
              BUF(sets->member_starts));
    if (!numbered_as_in_job(p->unit)) {
        struct buffer *ids = load_per_record(p, NULL);
        FOR_ITEMS(device, translate, p->records, BUF(*order), BUF(ids));
        buffer_free(device, &ids);
    }
    sets->members = *order;
    *order = NULL;
}

struct collection collapse(const struct pipeline *p, struct sorted_sets *sorted, bool with_members)
{
    struct device *device = p->device;
    struct collection sets = {
        .quads = sorted->quads, .tokens = sorted->tokens, .unshared = sorted->unshared};
#define SORTED_ARGUMENTS                                                                           \
    BUF(sorted->quads), BUF(sorted->quad_starts), BUF(sorted->sizes), BUF(sorted->order),          \
        U32(p->unit->sides[0].count)

    struct buffer *leaders = words_new(device, p->records);
    struct buffer *numbers = words_new(device, p->records + (u64)1);
    struct buffer *copies = words_zeroed(device, p->records);
    struct buffer *table = words_zeroed(device, 2 * (u64)p->records);
    FOR_ITEMS(device, find_leaders, p->records, SORTED_ARGUMENTS, U32(p->records), BUF(table),
              BUF(leaders), BUF(numbers), BUF(copies));
    buffer_free(device, &table);
    scan32(device, numbers, p->records);
    sets.count = buffer_read32(device, numbers, p->records);
    sets.mean_size = (u32)(4 * (u64)sorted->quad_count / p->records);
    sets.has_copies = sets.count + sorted->empty < p->records;

    sets.sets = buffer_new(device, sets.count, sizeof(struct set));
    FOR_ITEMS(device, describe_sets, p->records, SORTED_ARGUMENTS, BUF(numbers), BUF(copies),
              BUF(p->status), BUF(leaders), BUF(sets.sets));
    buffer_free(device, &numbers);
    buffer_free(device, &copies);
    buffer_free(device, &sorted->sizes);
    buffer_free(device, &sorted->quad_starts);
    if (with_members)
        list_members(p, &sets, &leaders, &sorted->order);
    buffer_free(device, &leaders);
    buffer_free(device, &sorted->order);

    sets.rules = buffer_new(device, sorted->largest + (u64)2, sizeof(struct size_rule));
    FOR_ITEMS(device, make_size_rules, sorted->largest + (u64)2, BUF(sets.sets), U32(sets.count),
              STRUCT(p->job->rule), BUF(sets.rules));
    return sets;
}
