#include "search/sweep.h"

#include "device/primitives.h"

#define FIRST_LAUNCH_MS 5.0 /* by the planner's estimate, which a slow device may far exceed */
#define MAX_GROWTH 16.0
#define FILL_TARGET 0.6 /* of the survivor array */
#define MAX_TASKS (1U << 30)
#define USUAL_SIZE 256         /* up to which a pair of sets is no heavy item for a launch */
#define TOKENS_FOR_COMMONS 128 /* of survivors, for each set; fewer would not repay the bitmaps */

struct sweeper sweeper_start(const struct search *search)
{
    return (struct sweeper){.search = search,
                            .counters = words_zeroed(search->device, COUNT_WORDS)};
}

static bool goes_on(const struct sweeper *sweeper)
{
    return !sweeper->stopped && device_ok(sweeper->search->device);
}

/* Returns the room that it made. */
static u32 reserve_matches(struct sweeper *sweeper, u64 wanted)
{
    struct device *device = sweeper->search->device;
    struct matches *matches = &sweeper->matches;
    bool keeps = sweeper->search->take != NULL;
    if (device->overrides.survivors)
        wanted = device->overrides.survivors;
    if (matches->count >= wanted)
        return matches->count;
    BUFFERS_FREE(device, &matches->pairs, &matches->overlaps);
    /* An answer needs most of what is left. A CPU's matches should stay in its cache. */
    u64 most = min64(device_free_bytes(device) / (keeps ? 60 : 16),
                     device->limits.max_allocation / sizeof(u64) - 1);
    most = min64(most, device->tuning.group == 1 ? 2 * MIB : 64 * MIB);
    matches->count = (u32)clamp64(wanted, device->tuning.tile_rows, most);
    matches->pairs = buffer_new(device, matches->count, 2 * sizeof(u32));
    matches->overlaps = keeps ? words_new(device, matches->count) : NULL;
    return matches->count;
}

static void list_commons(struct sweeper *sweeper)
{
    const struct search *search = sweeper->search;
    const struct corpus *first = search->sides[0];
    sweeper->first_common = (u32)max64(first->end_rank - COMMON_TOKENS, first->first_shared);
    for (u32 side = 0; side < (is_self_join(search) ? 1U : 2U); side++) {
        struct sets sets = search->sides[side]->sets;
        sweeper->commons[side] = buffer_new(search->device, sets.count, COMMON_TOKENS / 8);
        FOR_ITEMS(search->device, list_commons, sets.count, .sets = sets,
                  .first_common = sweeper->first_common, .commons = sweeper->commons[side]);
    }
}

void sweeper_prepare(struct sweeper *sweeper, const struct plan *plan, u64 work)
{
    const struct search *search = sweeper->search;
    struct device *device = search->device;
    u64 sets = side_base(search, 1) + (u64)search->sides[1]->sets.count;
    u64 bytes = sets * (COMMON_TOKENS / 8);
    bool repays =
        plan->survivors * search->sides[0]->mean_size > TOKENS_FOR_COMMONS * (double)sets &&
        bytes < min64(device_free_bytes(device) / 4, device->limits.max_allocation);
    if (device->overrides.commons ? device->overrides.commons == FORCE_ON : repays)
        list_commons(sweeper);
    reserve_matches(sweeper,
                    min64((u64)(plan->survivors * 2) + device_width(device) * (u64)16 + MIB,
                          max64(work * device->tuning.tile_rows, 4096)));
}

static void hand_over(struct sweeper *sweeper, u32 count)
{
    const struct search *search = sweeper->search;
    struct matches matches = sweeper->matches;
    matches.count = count;
    if (!search->take || count == 0)
        return;
    device_enter(search->device, PHASE_COLLECT);
    sweeper->stopped = device_ok(search->device) && !search->take(search->user, matches);
}

static struct party party_of(const struct sweeper *sweeper, const struct index *index, u32 side)
{
    const struct search *search = sweeper->search;
    return (struct party){index->corpus->sets.at, index->corpus->sets.quads,
                          sweeper->commons[is_self_join(search) ? 0 : side], index->entries.sets,
                          side_base(search, side)};
}

/* Takes `count` pairs of entries. If `once`, each match counts only at its first common token. */
static void verify(struct sweeper *sweeper, struct sweep sweep, u32 count, bool once)
{
    const struct search *search = sweeper->search;
    struct entries rows = sweep.rows->entries;
    u64 weight = divide_up(max64(sweep.rows->corpus->mean_size, 1), USUAL_SIZE);
    device_enter(search->device, PHASE_VERIFY);
    FOR_RANGE(search->device, verify, 0, count, weight,
              .x = party_of(sweeper, sweep.rows, sweep.side),
              .y = party_of(sweeper, sweep.columns, !sweep.side), .keys = once ? rows.keys : NULL,
              .first_token = rows.first_token, .rest = rows.rest,
              .first_common = sweeper->first_common, .rule = search->rule, .skips = search->skips,
              .matches = sweeper->matches, .counters = sweeper->counters);
    search->tally->survivors += count;
    hand_over(sweeper, count);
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

static struct filtering make_tasks(const struct sweeper *sweeper, struct sweep sweep)
{
    struct device *device = sweeper->search->device;
    u32 capacity = sweeper->matches.count;
    /* Several tasks for each group, and none that could overflow the survivor array alone. */
    u64 groups = device_width(device) / device->tuning.group;
    u64 size = clamp64(sweep.tiles.work / (8 * groups), 256, 8192);
    size = clamp64(capacity / device->tuning.tile_rows, 1, size);
    if (divide_up(sweep.tiles.work, size) > MAX_TASKS)
        device_out_of_memory(device, "too many tasks at once");
    u32 tasks = (u32)divide_up(sweep.tiles.work, size);
    /* A stride near the golden section spreads any run of steps evenly. */
    u32 stride = (u32)(tasks * 0.6180339887) + 1;
    while (greatest_common_divisor(stride, tasks) != 1)
        stride++;
    return (struct filtering){.tiles = sweep.tiles,
                              .row_signatures = sweep.rows->signatures,
                              .row_slacks = sweep.rows->entries.slacks,
                              .column_signatures = sweep.columns->signatures,
                              .column_slacks = sweep.columns->entries.slacks,
                              .survivors = sweeper->matches.pairs,
                              .counters = sweeper->counters,
                              .capacity = capacity,
                              .tasks = tasks,
                              .task_size = (u32)size,
                              .stride = stride};
}

void launch_filter(struct device *device, const struct plan *plan,
                   const struct filtering *filtering)
{
    u64 items = (u64)(filtering->last_step - filtering->first_step) * device->tuning.group;
    words_fill(device, filtering->counters, COUNT_SURVIVORS, COUNT_OVERFLOW + 1, 0);
    if (plan->tensor)
        launch_once(device, KERNEL_filter_tensor + plan->width - 1, items,
                    ARGUMENTS(filter_tensor, 0, .f = *filtering));
    else
        launch_once(device, KERNEL_filter + plan->width, items,
                    ARGUMENTS(filter, 0, .f = *filtering));
}

/* The steps to run next, given what `steps` took or are expected to take. */
static u64 next_steps(double steps, double ms, double target_ms, double survivors, u32 capacity)
{
    double by_time = target_ms / (ms + 1e-6);
    double by_room = FILL_TARGET * capacity / (survivors + 1);
    double wanted = steps * (by_time < by_room ? by_time : by_room);
    return wanted < MAX_TASKS ? max64((u64)wanted, 1) : MAX_TASKS;
}

void sweep_tiles(struct sweeper *sweeper, struct sweep sweep, const struct plan *plan, double from,
                 double to)
{
    struct device *device = sweeper->search->device;
    if (sweep.tiles.work == 0 || !goes_on(sweeper))
        return;
    struct filtering f = make_tasks(sweeper, sweep);
    u64 steps = next_steps(f.tasks, plan->ms, FIRST_LAUNCH_MS, plan->survivors, f.capacity);
    while (f.first_step < f.tasks && goes_on(sweeper)) {
        steps = min64(steps, f.tasks - f.first_step);
        f.last_step = f.first_step + (u32)steps;
        device_enter(device, PHASE_FILTER);
        double start = now_ms();
        u32 counters[COUNT_WORDS];
        launch_filter(device, plan, &f);
        words_read(device, sweeper->counters, COUNT_WORDS, counters);
        u32 survivors = counters[COUNT_SURVIVORS];
        u64 next =
            next_steps((double)steps, now_ms() - start, LAUNCH_TARGET_MS, survivors, f.capacity);
        if (counters[COUNT_OVERFLOW]) {
            sweeper->search->tally->retries++;
            steps = clamp64(next, 1, steps / 2);
            continue;
        }
        verify(sweeper, sweep, survivors, true);
        f.first_step = f.last_step;
        steps = min64(next, (u64)((double)steps * MAX_GROWTH));
        device_progress(device, from + (to - from) * f.first_step / f.tasks);
    }
}

void sweep_seeds(struct sweeper *sweeper, struct sweep sweep, u32 round)
{
    struct device *device = sweeper->search->device;
    /* With about one for each set at a time, most later seeds are skipped already. */
    u32 most =
        reserve_matches(sweeper, max64(sweep.rows->corpus->sets.count, device_width(device)));
    for (u32 first = 0; first < sweep.tiles.rows && goes_on(sweeper); first += most) {
        u32 count = (u32)min64(most, sweep.tiles.rows - first);
        FOR_ITEMS(device, pick_seeds, count, .tiles = sweep.tiles, .first_row = first,
                  .round = round, .pairs = sweeper->matches.pairs);
        verify(sweeper, sweep, count, false);
    }
}

void sweep_copies(struct sweeper *sweeper)
{
    const struct search *search = sweeper->search;
    struct sets sets = search->sides[0]->sets;
    u32 room = reserve_matches(sweeper, search->take ? sets.count : 1);
    u32 most = search->take ? room : sets.count;
    for (u32 first = 0; first < sets.count && goes_on(sweeper); first += most) {
        u32 count = (u32)min64(most, sets.count - first);
        FOR_ITEMS(search->device, verify_copies, count, .sets = sets, .first_set = first,
                  .rule = search->rule, .matches = sweeper->matches, .counters = sweeper->counters);
        hand_over(sweeper, count);
    }
}

u64 sweeper_finish(struct sweeper *sweeper)
{
    struct device *device = sweeper->search->device;
    u64 pairs = buffer_read64(device, sweeper->counters, COUNT_PAIRS / 2);
    BUFFERS_FREE(device, &sweeper->counters, &sweeper->matches.pairs, &sweeper->matches.overlaps,
                 &sweeper->commons[0], &sweeper->commons[1]);
    device_enter(device, PHASE_COLLECT);
    return pairs;
}
