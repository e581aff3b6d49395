/* See kernels/partition/connect.cl. */
#include "partition/rounds.h"

#include "device/primitives.h"

#define NEAR_COLUMNS 8
#define LEAST_SPAN 4096
#define LIGHT_SPAN 1024       /* weighs 1; smaller launches mostly wait for their last items */
#define MOST_ITEMS (1U << 30) /* in a range; longer spans also keep their number within it */
#define FINGERPRINT_BYTES 128 /* of those at hand, for each fingerprint of a round */
#define FOLD_BYTES 16

struct rounds {
    struct device *device;
    struct connecting *connecting;
    struct round round;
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

static void meet_far(struct device *device, struct round round, struct spans spans, u32 count)
{
    u32 lanes = (u32)min64(device->tuning.group, BLOCK_ROWS);
    u32 window = device->overrides.tiny ? 7 : MOST_ITEMS / lanes;
    u64 weight = divide_up(round.span, LIGHT_SPAN);
    struct buffer *marks = NULL;
    if (count && device->overrides.filter != FORCE_PORTABLE &&
        device_try_tensor(device, PROGRAM_tensor_connect)) {
        marks = buffer_new(device, round.count + (u64)MARKS_AHEAD, FOLD_BYTES);
        FOR_ITEMS(device, mark_columns, round.count, .round = round, .marks = marks);
    }
    for (spans.first = 0; spans.first < count; spans.first += window) {
        u64 items = min64(count - spans.first, window) * lanes;
        if (marks)
            FOR_RANGE(device, meet_far_tensor, 0, items, weight, .round = round, .spans = spans,
                      .marks = marks);
        else
            FOR_RANGE(device, meet_far, 0, items, weight, .round = round, .spans = spans,
                      .lanes = lanes);
    }
    buffer_free(device, &marks);
}

static void test_round(struct rounds *r)
{
    struct device *device = r->device;
    struct round *round = &r->round;
    u32 most_leads = r->connecting->most_leads;
    u32 blocks = (u32)divide_up(round->count, BLOCK_ROWS);
    round->span =
        (u32)max64(device->overrides.tiny ? 3 : LEAST_SPAN, (u64)most_leads * blocks / MOST_ITEMS);
    round->columns = buffer_new(device, round->count, sizeof(uint2));
    round->folds = buffer_new(device, round->count, FOLD_BYTES);
    struct spans spans = {words_zeroed(device, blocks + 1),
                          .chains = words_new(device, round->count + (u64)1)};
    FOR_ITEMS(device, fold_sketches, round->count, .round = *round);
    FOR_ITEMS(device, meet_near, round->count, .round = *round, .most_leads = most_leads,
              .spans = spans.starts);
    scan32(device, spans.starts, blocks);
    FOR_ITEMS(device, chain_leads, round->count, .round = *round, .ends = spans.chains);
    scan32(device, spans.chains, round->count);
    meet_far(device, *round, spans, buffer_read32(device, spans.starts, blocks));
    BUFFERS_FREE(device, &round->keys, &round->places, &round->columns, &round->folds,
                 &spans.starts, &spans.chains);
}

/* A check of the tensor cores must leave everything to them. */
static u32 near_columns(const struct overrides *forced)
{
    return forced->filter == FORCE_TENSOR ? 0 : forced->tiny ? 1 : NEAR_COLUMNS;
}

void connect_in_rounds(struct connecting *connecting, struct device *device, u64 bytes)
{
    const struct spool *spool = connecting->spool;
    struct rounds r = {device, connecting,
                       .round = {spool->request.rule, spool->kept.sketches,
                                 words_new(device, connecting->records), words_zeroed(device, 2),
                                 .near = near_columns(&device->overrides)}};
    device_enter(device, PHASE_FILTER);
    FOR_ITEMS(device, plant_records, connecting->records, .parents = r.round.parents);
    u64 most = device->overrides.tiny ? 500 : bytes / FINGERPRINT_BYTES;
    for (u32 first = 0, last; first < bin_count(spool) && device_ok(device); first = last) {
        u64 count = 0;
        for (last = first; last < bin_count(spool) && count < most; last++)
            count += spool_gather(spool, last, NULL);
        if (count > MOST_ITEMS)
            device_out_of_memory(device, "too many fingerprints at once");
        r.round.count = (u32)count;
        take_bins(&r, first, last);
        test_round(&r);
        device_progress(device, (double)last / bin_count(spool));
    }
    FOR_ITEMS(device, flatten, connecting->records, .parents = r.round.parents);
    device_enter(device, PHASE_COLLECT);
    connecting->tests += buffer_read64(device, r.round.tests, 0);
    buffer_read(device, r.round.parents, 0, connecting->records * sizeof(u32), connecting->parents);
}
