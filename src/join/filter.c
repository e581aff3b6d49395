/* Runs the filter and the verification, in launches that fit the survivor array and are short. */
#include "join/phases.h"
#include "sinks/sink.h"

#define PREPARATION_SHARE 0.1 /* of a unit's progress */
#define FIRST_LAUNCH_MS 5.0   /* by the planner's estimate, which a slow device may far exceed */
#define MAX_GROWTH 16.0
#define FILL_TARGET 0.6            /* of the survivor array */
#define MAX_TASK_TOKENS (1U << 19) /* for each of its rows */
#define MAX_TASKS (1U << 30)

static u64 greatest_common_divisor(u64 x, u64 y)
{
    while (y) {
        u64 rest = x % y;
        x = y;
        y = rest;
    }
    return x;
}

static struct verdicts make_verdicts(const struct pipeline *p, const struct index *index)
{
    struct device *device = p->device;
    struct verdicts verdicts = {.keep = p->job->sink->keep};
    bool keeps = verdicts.keep != KEEP_NOTHING;
    verdicts.totals = words_zeroed(device, 2 * (device_width(device) + (u64)1));

    u64 rows = device->tuning.tile_rows;
    u64 most = min64(device_free_bytes(device) / (keeps ? 60 : 16),
                     device->limits.max_allocation / sizeof(u64) - 1);
    most = min64(most, device->tuning.group == 1 ? 4 * MIB : 64 * MIB);
    u64 wanted = min64((u64)(index->plan.survivors * 2) + device_width(device) * (u64)16 + MIB,
                       max64(index->work * rows, 4096));
    if (device->overrides.survivors)
        wanted = device->overrides.survivors;
    verdicts.capacity = (u32)clamp64(wanted, rows, most);
    verdicts.candidates = buffer_new(device, verdicts.capacity, 2 * sizeof(u32));
    if (keeps) {
        verdicts.overlaps = words_new(device, verdicts.capacity);
        verdicts.rows = buffer_new(device, verdicts.capacity + (u64)1, sizeof(u64));
    }
    return verdicts;
}

#define VERDICT_ARGUMENTS(v)                                                                       \
    U32((v)->keep), BUF((v)->candidates), BUF((v)->overlaps), BUF((v)->rows), BUF((v)->totals)

static struct schedule make_schedule(struct device *device, const struct index *index, u32 capacity,
                                     u32 mean_size)
{
    /* Several tasks for each group, and none that could overflow the survivor array alone. */
    u64 groups = device_width(device) / device->tuning.group;
    u64 size = clamp64(index->work / (8 * groups), 256, 8192);
    size = min64(size, capacity / device->tuning.tile_rows);
    /* Nor one whose survivors could take long to verify. */
    size = clamp64(MAX_TASK_TOKENS / max64(mean_size, 1), 1, size);
    if (divide_up(index->work, size) > MAX_TASKS)
        device_out_of_memory(device, "too many tasks for one unit");
    u32 tasks = (u32)divide_up(index->work, size);
    /* A stride near the golden section spreads any run of steps evenly. */
    u32 stride = (u32)(tasks * 0.6180339887) + 1;
    while (greatest_common_divisor(stride, tasks) != 1)
        stride++;
    return (struct schedule){.work = index->work,
                             .entries = index->entries,
                             .tiles = index->tiles,
                             .tasks = tasks,
                             .task_size = (u32)size,
                             .stride = stride,
                             .capacity = capacity};
}

enum kernel filter_kernel(struct plan plan)
{
    u32 width = bit_length(plan.words) - 1;
    return plan.tensor ? KERNEL_filter_tensor_2 + width - 1 : KERNEL_filter_1 + width;
}

/* The steps to run next, given what `steps` took or are expected to take. */
static u64 next_steps(double steps, double ms, double target_ms, double survivors, u32 capacity)
{
    double by_time = target_ms / (ms + 1e-6);
    double by_room = FILL_TARGET * capacity / (survivors + 1);
    double wanted = steps * (by_time < by_room ? by_time : by_room);
    return wanted < MAX_TASKS ? max64((u64)wanted, 1) : MAX_TASKS;
}

static void run_tiles(const struct pipeline *p, const struct index *index,
                      const struct verdicts *verdicts, struct collector *collector)
{
    struct device *device = p->device;
    struct tally *tally = &p->worker->tally;
    const struct collection *sets = collector->sets;
    struct schedule schedule = make_schedule(device, index, verdicts->capacity, sets->mean_size);
    u64 steps = next_steps(schedule.tasks, index->plan.ms, FIRST_LAUNCH_MS, index->plan.survivors,
                           verdicts->capacity);
    while (schedule.first_step < schedule.tasks && device_ok(device)) {
        steps = min64(steps, schedule.tasks - schedule.first_step);
        schedule.last_step = schedule.first_step + (u32)steps;
        double start = now_ms();
        words_fill(device, p->status, STATUS_SURVIVORS, STATUS_OVERFLOW + 1, 0);
        launch(device, filter_kernel(index->plan), steps * device->tuning.group,
               ARGUMENTS(STRUCT(schedule), BUF(index->tile_columns), BUF(index->tile_starts),
                         BUF(index->signatures), BUF(index->slacks), BUF(index->ranges),
                         BUF(verdicts->candidates), BUF(p->status)));
        LAUNCH(device, verify, verdicts->capacity, BUF(sets->sets), BUF(sets->quads),
               BUF(index->entry_sets), BUF(index->entry_tokens), STRUCT(p->job->rule),
               BUF(p->status), VERDICT_ARGUMENTS(verdicts));
        u32 status[STATUS_WORDS];
        read_status(p, status);
        double ms = now_ms() - start;
        if (ms > tally->longest_launch_ms)
            tally->longest_launch_ms = ms;

        u32 survivors = status[STATUS_SURVIVORS];
        u64 next = next_steps((double)steps, ms, LAUNCH_TARGET_MS, survivors, verdicts->capacity);
        if (status[STATUS_OVERFLOW]) {
            tally->retries++;
            steps = clamp64(next, 1, steps / 2);
            continue;
        }
        tally->survivors += survivors;
        collect(collector, verdicts, survivors);
        schedule.first_step = schedule.last_step;
        steps = min64(next, (u64)((double)steps * MAX_GROWTH));
        worker_progress(p->worker, PREPARATION_SHARE + (1 - PREPARATION_SHARE) *
                                                           schedule.first_step / schedule.tasks);
    }
}

static void match_copies(const struct pipeline *p, const struct verdicts *verdicts,
                         struct collector *collector)
{
    const struct collection *sets = collector->sets;
    u32 most = verdicts->keep == KEEP_NOTHING ? sets->count : verdicts->capacity;
    for (u32 first = 0; first < sets->count && device_ok(p->device); first += most) {
        u32 count = (u32)min64(most, sets->count - first);
        FOR_ITEMS(p->device, verify_copies, count, BUF(sets->sets), U32(first),
                  STRUCT(p->job->rule), VERDICT_ARGUMENTS(verdicts));
        collect(collector, verdicts, count);
    }
}

void filter_and_verify(const struct pipeline *p, const struct collection *sets,
                       const struct index *index)
{
    struct device *device = p->device;
    struct tally *tally = &p->worker->tally;
    struct verdicts verdicts = make_verdicts(p, index);
    struct collector collector = {.p = p, .sets = sets};
    double verified_before = device->kernel_ms[KERNEL_verify];
    worker_progress(p->worker, PREPARATION_SHARE);
    if (index->entries && device_ok(device))
        run_tiles(p, index, &verdicts, &collector);
    if (sets->has_copies && !is_cross(p->unit))
        match_copies(p, &verdicts, &collector);
    scan64(device, verdicts.totals, device_width(device));
    u64 pairs = buffer_read64(device, verdicts.totals, device_width(device));
    buffer_free(device, &verdicts.candidates);
    buffer_free(device, &verdicts.overlaps);
    buffer_free(device, &verdicts.rows);
    collect_finish(&collector);

    double verified = device->kernel_ms[KERNEL_verify] - verified_before;
    tally->phase_ms[PHASE_VERIFY] += verified;
    tally->phase_ms[PHASE_FILTER] -= verified;
    if (!device_ok(device))
        return;
    tally->pairs += pairs;
    tally->sets += sets->count;
    tally->entries += index->entries;
    tally->tests += index->work * device->tuning.tile_rows;
    if (index->plan.ms >= tally->plan.ms)
        tally->plan = index->plan;
}
