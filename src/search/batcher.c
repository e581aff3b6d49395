#include "search/batcher.h"

#include <math.h>

#include "device/primitives.h"
#include "search/require.h"

#define FIRST_LAUNCH_MS 5.0 /* by the planner's estimate, which a slow device may far exceed */
#define MAX_GROWTH 16.0
#define JUDGED_MS 3000.0 /* after which the steps so far tell the time of all */
#define SLOW_MS 60000.0
#define FILL_TARGET 0.6 /* of the array */

struct batcher batcher_start(const struct search *search)
{
    return (struct batcher){.search = search,
                            .counters = words_zeroed(search->device, COUNT_WORDS)};
}

u32 batcher_reserve(struct batcher *batcher, u64 wanted, u32 least, bool with_dots)
{
    struct device *device = batcher->search->device;
    struct matches *matches = &batcher->matches;
    bool keeps = keeps_matches(batcher->search);
    u32 requirements = batcher->search->requirement_count;
    if (device->overrides.survivors)
        wanted = device->overrides.survivors;
    if (matches->count >= max64(wanted, least) && with_dots == (matches->dots != NULL))
        return matches->count;
    BUFFERS_FREE(device, &matches->pairs, &matches->overlaps, &matches->dots,
                 &matches->column_scores);
    /* An answer needs most of what is left. A CPU's matches should stay in its cache. */
    u64 most = min64(device_free_bytes(device) / (keeps ? 60 : 16),
                     device->limits.max_allocation / sizeof(u64) - 1);
    most = min64(most, device->tuning.group == 1 ? 2 * MIB : 64 * MIB) /
           ((with_dots ? 3 : 1) + 2 * requirements);
    matches->count = (u32)clamp64(wanted, least, most);
    matches->pairs = buffer_new(device, matches->count, 2 * sizeof(u32));
    matches->overlaps = keeps ? words_new(device, matches->count) : NULL;
    matches->dots = with_dots ? buffer_new(device, matches->count, sizeof(struct amount)) : NULL;
    matches->requirements = requirements;
    if (requirements)
        matches->column_scores =
            buffer_new(device, (u64)matches->count * requirements, sizeof(struct column_score));
    return matches->count;
}

void batcher_deliver(struct batcher *batcher, u32 count)
{
    const struct search *search = batcher->search;
    struct matches matches = batcher->matches;
    matches.count = count;
    if (checks_traits(search) && count)
        require_traits(search, matches, batcher->counters);
    if (!search->take || count == 0)
        return;
    device_enter(search->device, PHASE_COLLECT);
    batcher->stopped = device_ok(search->device) && !search->take(search->user, matches);
}

static u64 greatest_common_divisor(u64 x, u64 y)
{
    while (y) {
        u64 rest = x % y;
        x = y;
        y = rest;
    }
    return x;
}

u32 scattering_stride(u32 count)
{
    /* One near the golden section spreads any run of steps evenly. */
    u32 stride = (u32)(count * 0.6180339887) + 1;
    while (greatest_common_divisor(stride, count) != 1)
        stride++;
    return stride;
}

/* The steps that fit, given what `steps` took or are expected to take. */
static u64 fitting_steps(double steps, double ms, double target_ms, double survivors, u32 capacity,
                         u32 least)
{
    double by_time = fmax(steps * target_ms / (ms + 1e-6), least);
    double wanted = fmin(by_time, steps * FILL_TARGET * capacity / (survivors + 1));
    return wanted < MAX_STEPS ? max64((u64)wanted, 1) : MAX_STEPS;
}

u64 batch_first_steps(const struct batch_plan *plan, u32 capacity)
{
    return fitting_steps(plan->steps, plan->ms, FIRST_LAUNCH_MS, plan->survivors, capacity,
                         plan->least);
}

u64 batch_next_steps(const struct batch_plan *plan, u32 capacity, u64 steps, double ms,
                     u32 survivors)
{
    return min64(
        fitting_steps((double)steps, ms, LAUNCH_TARGET_MS, survivors, capacity, plan->least),
        (u64)((double)steps * MAX_GROWTH));
}

const char *slow_search_advice(const struct search *search, double filter_ms, double verify_ms)
{
    bool skips = search->skips.groups || search->skips.floors || search->top;
    if (search->rule.measure == MEASURE_INDEL)
        return "The measure levenshtein is far faster than indel, and so is a block key.";
    if (compares_texts(search->rule.measure))
        return "A higher threshold, a limit on the edits or a block key would make it faster.";
    if (verify_ms > filter_ms && !skips)
        return "Very many pairs match, or nearly. Clusters, dedup and top skip most of those, "
               "unless statistics are asked for.";
    return "A higher threshold or a block key would make it faster.";
}

u32 slow_join_minutes(double ms, double done)
{
    return done > 0 && ms / done > SLOW_MS ? (u32)fmin(ceil(ms / done / 60000), UINT32_MAX) : 0;
}

/* Once, when the first unit's steps have run for a while, and have brought its progress to `at`. */
static void warn_if_slow(struct batcher *batcher, double at)
{
    const struct search *search = batcher->search;
    const struct meter *meter = &search->device->meter;
    double ms = now_ms() - meter->loading_ms - batcher->began;
    if (batcher->judged || ms < JUDGED_MS || at <= batcher->from || at >= batcher->to)
        return;
    batcher->judged = true;
    u32 minutes =
        slow_join_minutes(ms, meter->share * (at - batcher->from) / (batcher->to - batcher->from));
    if (minutes && search->tally->units == 0)
        message(&search->device->messenger, SSJOIN_MESSAGE_WARNING,
                "this join will take about %u min. %s", minutes,
                slow_search_advice(search, meter->phase_ms[PHASE_FILTER],
                                   meter->phase_ms[PHASE_VERIFY]));
}

void batcher_run(struct batcher *batcher, struct batch_plan plan, double from, double to)
{
    struct device *device = batcher->search->device;
    u32 capacity = batcher->matches.count;
    u64 steps = batch_first_steps(&plan, capacity);
    if (batcher->began == 0) {
        batcher->began = now_ms() - device->meter.loading_ms;
        batcher->from = from;
    }
    batcher->to = fmax(batcher->to, to);
    for (u32 done = 0; done < plan.steps && batcher_goes_on(batcher);) {
        steps = min64(steps, plan.steps - done);
        words_fill(device, batcher->counters, COUNT_SURVIVORS, COUNT_OVERFLOW + 1, 0);
        device_enter(device, PHASE_FILTER);
        double start = now_ms() - device->meter.loading_ms;
        u32 counters[COUNT_WORDS];
        plan.launch(plan.context, done, done + (u32)steps);
        words_read(device, batcher->counters, COUNT_WORDS, counters);
        u32 survivors = counters[COUNT_SURVIVORS];
        u64 next = batch_next_steps(&plan, capacity, steps,
                                    now_ms() - device->meter.loading_ms - start, survivors);
        if (counters[COUNT_OVERFLOW]) {
            batcher->search->tally->retries++;
            steps = clamp64(next, 1, steps / 2);
            continue;
        }
        device_enter(device, PHASE_VERIFY);
        plan.verify(plan.context, survivors);
        batcher->search->tally->survivors += survivors;
        batcher_deliver(batcher, survivors);
        done += (u32)steps;
        steps = next;
        double at = done < plan.steps ? from + (to - from) * done / plan.steps : to;
        device_progress(device, at);
        warn_if_slow(batcher, at);
    }
}

u64 batcher_finish(struct batcher *batcher)
{
    struct device *device = batcher->search->device;
    u64 pairs = buffer_read64(device, batcher->counters,
                              (checks_traits(batcher->search) ? COUNT_PASSED : COUNT_PAIRS) / 2);
    BUFFERS_FREE(device, &batcher->counters, &batcher->matches.pairs, &batcher->matches.overlaps,
                 &batcher->matches.dots, &batcher->matches.column_scores);
    device_enter(device, PHASE_COLLECT);
    return pairs;
}
