/* Builds entries, tiles and signatures; see kernels/index.cl and kernels/signature.cl. */
#include "join/phases.h"
#include "join/planner.h"

static void free_index(struct device *device, struct index *index)
{
    struct buffer **all[] = {&index->entry_starts, &index->origins,      &index->entry_sets,
                             &index->entry_tokens, &index->ranges,       &index->slacks,
                             &index->signatures,   &index->tile_columns, &index->tile_starts};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(device, all[i]);
}

static void make_entries(const struct pipeline *p, const struct collection *sets, bool dense,
                         struct index *index)
{
    struct device *device = p->device;
    u32 sides = is_cross(p->unit) ? 2 : 1;
    u32 buckets = dense ? 1 : sets->tokens - sets->unshared;
    u64 keys = 2 * (u64)sides * buckets;
#define SHAPE_ARGUMENTS BUF(sets->rules), U32(dense), U32(sides), U32(sets->unshared), U32(buckets)

    index->entry_starts = words_new(device, sets->count + (u64)1);
    FOR_ITEMS(device, count_entries, sets->count, BUF(sets->sets), BUF(sets->rules), U32(dense),
              BUF(index->entry_starts));
    scan32(device, index->entry_starts, sets->count);
    u32 entries = index->entries = buffer_read32(device, index->entry_starts, sets->count);
    if (keys > MAX_UNIT_BYTES)
        device_out_of_memory(device, "too many distinct tokens for one unit");
    if (entries == 0)
        return;

    struct buffer *owners = words_new(device, entries);
    index->entry_tokens = words_new(device, entries);
    FOR_ITEMS(device, list_entries, (u64)sets->count * device->tuning.team, BUF(sets->sets),
              SHAPE_ARGUMENTS, BUF(sets->quads), BUF(index->entry_starts), BUF(index->entry_tokens),
              BUF(owners));
    sort_by_key(device, &index->entry_tokens, &index->origins, entries, bit_length(keys - 1));
    index->entry_sets = words_new(device, entries);
    index->ranges = buffer_new(device, entries, 2 * sizeof(u32));
    FOR_ITEMS(device, fetch_entries, entries, BUF(sets->sets), BUF(index->entry_starts),
              BUF(index->origins), BUF(owners), BUF(index->entry_sets), BUF(index->ranges));
    buffer_free(device, &owners);

    struct buffer *bucket_starts = words_new(device, keys / 2 + 1);
    FOR_ITEMS(device, find_starts, keys / 2 + 1, BUF(index->entry_tokens), U32(entries),
              BUF(bucket_starts));
    index->slacks = padded_new(device, entries, 2);
    FOR_ITEMS(device, describe_entries, entries, SHAPE_ARGUMENTS, STRUCT(p->job->rule),
              BUF(index->entry_sets), BUF(bucket_starts), BUF(index->entry_tokens),
              BUF(index->ranges), BUF(index->slacks));
    buffer_free(device, &bucket_starts);
}

static void make_tiles(struct device *device, struct index *index)
{
    index->tiles = (u32)divide_up(index->entries, device->tuning.tile_rows);
    index->tile_columns = words_new(device, index->tiles);
    index->tile_starts = buffer_new(device, index->tiles + (u64)1, sizeof(u64));
    LAUNCH(device, measure_tiles, (u64)index->tiles * device->tuning.group, BUF(index->ranges),
           U32(index->entries), BUF(index->tile_columns), BUF(index->tile_starts));
    scan64(device, index->tile_starts, index->tiles);
    index->work = buffer_read64(device, index->tile_starts, index->tiles);
}

static struct workload sample(const struct pipeline *p, const struct planner *planner,
                              const struct collection *sets, const struct index *index)
{
    struct device *device = p->device;
    struct workload load = {.entries = index->entries,
                            .tile_tests = (double)index->work * device->tuning.tile_rows};
    u32 samples = plan_samples(planner, load.tile_tests);
    words_fill(device, p->status, STATUS_SAMPLE_TESTS, STATUS_WORDS, 0);
    FOR_ITEMS(device, sample_tiles, samples, BUF(sets->sets), BUF(sets->quads),
              BUF(index->entry_sets), BUF(index->entry_tokens), BUF(index->ranges),
              BUF(index->slacks), U32(index->entries), BUF(index->tile_columns),
              BUF(index->tile_starts), U32(index->tiles), BUF(p->status));
    u32 status[STATUS_WORDS];
    read_status(p, status);
    double scale = load.tile_tests / samples;
    load.range_tests = status[STATUS_SAMPLE_TESTS] * scale;
    for (u32 width = 0; width < WIDTHS; width++) {
        load.survivors[width] = status[STATUS_SAMPLE_SURVIVORS + width] * scale;
        load.survivor_tokens[width] = status[STATUS_SAMPLE_TOKENS + width] * scale;
    }
    return load;
}

/* All of an index but its signatures. */
static struct index draft(const struct pipeline *p, const struct planner *planner,
                          const struct collection *sets, bool dense)
{
    struct index index = {0};
    make_entries(p, sets, dense, &index);
    if (index.entries == 0)
        return index;
    make_tiles(p->device, &index);
    struct workload load = sample(p, planner, sets, &index);
    load.dense = dense;
    index.plan = plan_filter(planner, &load, device_free_bytes(p->device));
    return index;
}

static void sign(struct device *device, const struct collection *sets, struct index *index)
{
    struct buffer *places = words_new(device, index->entries);
    FOR_ITEMS(device, invert, index->entries, BUF(index->origins), BUF(places));
    buffer_free(device, &index->origins);
    index->signatures = padded_new(device, index->entries, 2 * index->plan.words);
    FOR_ITEMS(device, sign_entries, sets->count, BUF(sets->sets), BUF(sets->quads),
              BUF(index->entry_starts), BUF(places), U32(index->plan.words),
              U32(index->plan.tensor), BUF(index->signatures), BUF(index->slacks));
    buffer_free(device, &places);
    buffer_free(device, &index->entry_starts);
}

struct index build_index(const struct pipeline *p, const struct collection *sets)
{
    struct device *device = p->device;
    struct planner planner = {&device->limits, &device->overrides, device->tensor};
    u64 forced = device->overrides.plan;
    struct index index = draft(p, &planner, sets, forced == FORCE_DENSE);
    /* A dense index would compare the records of different blocks. */
    bool room = device_free_bytes(device) > (u64)sets->count * 64;
    if (!forced && !p->job->keys && room &&
        plan_should_try_dense(&planner, &index.plan, sets->count)) {
        struct index other = draft(p, &planner, sets, true);
        if (other.plan.ms < index.plan.ms) {
            free_index(device, &index);
            index = other;
        } else {
            free_index(device, &other);
        }
    }
    if (index.entries)
        sign(device, sets, &index);
    return index;
}
