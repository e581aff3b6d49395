#include "search/courier.h"

#include <math.h>

#include "device/primitives.h"
#include "search/require.h"

#define FIRST_LAUNCH_MS 5.0 /* by the planner's estimate, which a slow device may far exceed */
#define MAX_GROWTH 16.0
#define FILL_TARGET 0.6 /* of the array */

struct courier courier_start(const struct search *search)
{
    return (struct courier){.search = search,
                            .counters = words_zeroed(search->device, COUNT_WORDS)};
}

u32 courier_reserve(struct courier *courier, u64 wanted, u32 least, bool with_dots)
{
    struct device *device = courier->search->device;
    struct matches *matches = &courier->matches;
    bool keeps = keeps_matches(courier->search);
    u32 requirements = courier->search->requirement_count;
    if (device->overrides.survivors)
        wanted = device->overrides.survivors;
    if (matches->count >= max64(wanted, least) && with_dots == (matches->dots != NULL))
        return matches->count;
    BUFFERS_FREE(device, &matches->pairs, &matches->overlaps, &matches->dots, &matches->verdicts);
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
        matches->verdicts =
            buffer_new(device, (u64)matches->count * requirements, sizeof(struct verdict));
    return matches->count;
}

void courier_deliver(struct courier *courier, u32 count)
{
    const struct search *search = courier->search;
    struct matches matches = courier->matches;
    matches.count = count;
    if (checks_traits(search) && count)
        require_traits(search, matches, courier->counters);
    if (!search->take || count == 0)
        return;
    device_enter(search->device, PHASE_COLLECT);
    courier->stopped = device_ok(search->device) && !search->take(search->user, matches);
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

/* The steps to run next, given what `steps` took or are expected to take. */
static u64 next_steps(double steps, double ms, double target_ms, double survivors, u32 capacity,
                      u32 least)
{
    double by_time = fmax(steps * target_ms / (ms + 1e-6), least);
    double wanted = fmin(by_time, steps * FILL_TARGET * capacity / (survivors + 1));
    return wanted < MAX_STEPS ? max64((u64)wanted, 1) : MAX_STEPS;
}

void courier_run(struct courier *courier, struct errand errand, double from, double to)
{
    struct device *device = courier->search->device;
    u32 capacity = courier->matches.count;
    u64 steps = next_steps(errand.steps, errand.ms, FIRST_LAUNCH_MS, errand.survivors, capacity,
                           errand.least);
    for (u32 done = 0; done < errand.steps && courier_goes_on(courier);) {
        steps = min64(steps, errand.steps - done);
        device_enter(device, PHASE_FILTER);
        double start = now_ms() - device->meter.loading_ms;
        u32 counters[COUNT_WORDS];
        words_fill(device, courier->counters, COUNT_SURVIVORS, COUNT_OVERFLOW + 1, 0);
        errand.launch(errand.context, done, done + (u32)steps);
        words_read(device, courier->counters, COUNT_WORDS, counters);
        u32 survivors = counters[COUNT_SURVIVORS];
        u64 next = next_steps((double)steps, now_ms() - device->meter.loading_ms - start,
                              LAUNCH_TARGET_MS, survivors, capacity, errand.least);
        if (counters[COUNT_OVERFLOW]) {
            courier->search->tally->retries++;
            steps = clamp64(next, 1, steps / 2);
            continue;
        }
        device_enter(device, PHASE_VERIFY);
        errand.verify(errand.context, survivors);
        courier->search->tally->survivors += survivors;
        courier_deliver(courier, survivors);
        done += (u32)steps;
        steps = min64(next, (u64)((double)steps * MAX_GROWTH));
        device_progress(device, from + (to - from) * done / errand.steps);
    }
}

u64 courier_finish(struct courier *courier)
{
    struct device *device = courier->search->device;
    u64 pairs = buffer_read64(device, courier->counters,
                              (checks_traits(courier->search) ? COUNT_PASSED : COUNT_PAIRS) / 2);
    BUFFERS_FREE(device, &courier->counters, &courier->matches.pairs, &courier->matches.overlaps,
                 &courier->matches.dots, &courier->matches.verdicts);
    device_enter(device, PHASE_COLLECT);
    return pairs;
}
