/* See kernels/partition/connect.cl. */
#include "partition/rounds.h"

#include "device/primitives.h"
#include "search/filter.h"

#define MOST_ROWS (1U << 29)
#define ROW_BYTES 128 /* of those at hand, for each fingerprint of a round */

/* Where a sample shows crowds, every row is tested against a few columns, so that the rest of its
 * group need not be. */
#define SAMPLE_STRIDE 64
#define SEEDS 4
#define SEED_TURNS 4

struct rounds {
    struct device *device;
    struct connecting *connecting;
    struct round round;
    struct batcher batcher;
};

/* One side of the rows' ranges; see find_columns. */
struct columns {
    struct buffer *ranges;
    u64 tests;
};

static void take_bins(struct rounds *r, u32 first, u32 last)
{
    const struct spool *spool = r->connecting->spool;
    struct round *round = &r->round;
    round->keys = words_new(r->device, round->count);
    round->places = words_new(r->device, round->count);
    for (u32 layer = 0, taken = 0; layer < layer_count(spool); layer++) {
        const u64 *starts = layer_starts(spool, layer);
        u32 from = (u32)(starts[first] - starts[0]);
        u32 to = (u32)(starts[last] - starts[0]);
        FOR_RANGE(r->device, take_fingerprints, from, to, 1, .layer = spool->kept.layers[layer],
                  .shift = taken - from, .keys = round->keys, .places = round->places);
        taken += to - from;
    }
    sort_by_key(r->device, &round->keys, &round->places, round->count, 32);
}

static struct columns find_columns(const struct rounds *r, bool after)
{
    struct columns columns = {buffer_new(r->device, r->round.count, sizeof(uint2)), 0};
    struct buffer *tests = words_zeroed(r->device, 2);
    FOR_ITEMS(r->device, find_columns, r->round.count, .round = r->round, .after = after,
              .ranges = columns.ranges, .tests = tests);
    columns.tests = buffer_read64(r->device, tests, 0);
    buffer_free(r->device, &tests);
    return columns;
}

/* Returns about how many of the columns would pass. */
static double seed(const struct rounds *r, struct columns columns, u32 stride, u32 first, u32 last)
{
    struct buffer *passed = words_zeroed(r->device, 2);
    FOR_ITEMS(r->device, seed_rows, divide_up(r->round.count, stride), .round = r->round,
              .ranges = columns.ranges, .stride = stride, .first_seed = first, .last_seed = last,
              .passed = passed);
    double expected = (double)buffer_read64(r->device, passed, 0) * stride / (last - first);
    buffer_free(r->device, &passed);
    return expected;
}

static void sort_by_group(struct rounds *r)
{
    struct device *device = r->device;
    struct round *round = &r->round;
    struct buffer *order = NULL;
    struct buffer *roots = words_new(device, round->count);
    buffer_free(device, &round->groups);
    FOR_ITEMS(device, find_roots, round->count, .round = *round, .roots = roots);
    sort_by_key(device, &roots, &order, round->count, bit_length(r->connecting->records));
    words_reorder(device, &round->keys, order, round->count);
    words_reorder(device, &round->places, order, round->count);
    buffer_free(device, &order);
    sort_by_key(device, &round->keys, &order, round->count, 32);
    words_reorder(device, &round->places, order, round->count);
    words_reorder(device, &roots, order, round->count);
    buffer_free(device, &order);
    round->groups = roots;
}

static void connect_survivors(void *context, u32 count)
{
    const struct rounds *r = context;
    FOR_ITEMS(r->device, connect_survivors, count, .round = r->round,
              .survivors = r->batcher.matches.pairs);
}

/* Frees the ranges. */
static void filter_columns(struct rounds *r, struct columns columns, double survivors)
{
    struct device *device = r->device;
    u32 count = r->round.count;
    if (columns.tests == 0) {
        buffer_free(device, &columns.ranges);
        return;
    }
    struct tiles tiles = tiles_over(device, columns.ranges, count);
    struct planner planner = planner_of(device);
    struct workload load = {.tile_tests = (double)tiles.work * device->tuning.tile_rows,
                            .range_tests = (double)columns.tests,
                            .survivors[ROUND_WIDTH] = survivors + count / 8.0};
    struct plan plan = plan_at_width(&planner, &load, ROUND_WIDTH);
    if (!filter_is_ready(device, &plan))
        plan.tensor = false;
    struct buffer *signatures = padded_new(device, count, 2U << ROUND_WIDTH);
    struct buffer *slacks = padded_new(device, count, 2);
    FOR_ITEMS(device, sign_rows, count, .round = r->round, .signatures = signatures,
              .slacks = slacks);
    filter_adapt_slacks(device, &plan, signatures, slacks, count);
    batcher_reserve(&r->batcher, count + MIB, device->tuning.tile_rows, false);
    struct filtering filtering = {tiles, signatures, slacks, signatures, .column_slacks = slacks};
    filter_tiles(&r->batcher, (struct filter_job){filtering, &plan, connect_survivors, r},
                 device->meter.done, device->meter.done);
    r->connecting->tests += columns.tests;
    BUFFERS_FREE(device, &signatures, &slacks);
    tiles_free(device, &tiles);
}

static void test_round(struct rounds *r)
{
    struct planner planner = planner_of(r->device);
    struct workload load = {.entries = r->round.count};
    struct columns columns;
    for (u32 turn = 0;; turn++) {
        columns = find_columns(r, false);
        load.survivors[WIDTHS - 1] =
            seed(r, columns, SAMPLE_STRIDE, turn * SEEDS, turn * SEEDS + 1);
        if (turn == SEED_TURNS || !plan_should_seed(&planner, &load))
            break;
        seed(r, columns, 1, turn * SEEDS, (turn + 1) * SEEDS);
        buffer_free(r->device, &columns.ranges);
        sort_by_group(r);
    }
    filter_columns(r, columns, load.survivors[WIDTHS - 1]);
    if (r->round.groups)
        filter_columns(r, find_columns(r, true), load.survivors[WIDTHS - 1]);
    BUFFERS_FREE(r->device, &r->round.keys, &r->round.places, &r->round.groups);
}

void connect_in_rounds(struct connecting *connecting, struct device *device, u64 bytes)
{
    const struct spool *spool = connecting->spool;
    struct tally tally = {0};
    struct search search = {device, .tally = &tally};
    struct rounds r = {device,
                       connecting,
                       {spool->request.rule, spool->kept.sketches,
                        words_new(device, connecting->records),
                        .most_leads = connecting->most_leads},
                       batcher_start(&search)};
    FOR_ITEMS(device, plant_records, connecting->records, .parents = r.round.parents);
    u64 most = device->overrides.tiny ? 500 : bytes / ROW_BYTES;
    for (u32 first = 0, last; first < bin_count(spool) && device_ok(device); first = last) {
        u64 count = 0;
        for (last = first; last < bin_count(spool) && count < most; last++)
            count += spool_gather(spool, last, NULL);
        if (count > MOST_ROWS)
            device_out_of_memory(device, "too many fingerprints at once");
        r.round.count = (u32)count;
        device_enter(device, PHASE_INDEX);
        take_bins(&r, first, last);
        test_round(&r);
        device_progress(device, (double)last / bin_count(spool));
    }
    FOR_ITEMS(device, flatten, connecting->records, .parents = r.round.parents);
    batcher_finish(&r.batcher);
    buffer_read(device, r.round.parents, 0, connecting->records * sizeof(u32), connecting->parents);
}
