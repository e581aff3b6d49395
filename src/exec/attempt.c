#include "exec/attempt.h"

#include <inttypes.h>
#include <stdio.h>

#include "device/launch.h"
#include "exec/lists.h"

#define USUAL_LENGTH 80 /* bytes of a record */
#define MIN_BUDGET MIB
#define TURNS 8 /* of each worker in a shared pass, so that they end about together */
#define CORE_BYTES                                                                                 \
    (2 * MIB)                 /* of a preferred unit: for each work-item that a CPU runs at once,  \
                               */
#define ITEM_BYTES (16 * KIB) /* and a GPU */

u64 most_bytes(const struct worker *worker)
{
    u64 by_offsets =
        max64(estimate_bytes(worker->answer->question, GIB / USUAL_LENGTH, USUAL_LENGTH, 0),
              LARGE_UNIT_BYTES);
    /* No buffer is more than about half of a unit. */
    return min64(min64(worker->budget / 8 * 7, 2 * worker->device->limits.max_allocation),
                 by_offsets);
}

u64 preferred_bytes(const struct worker *worker)
{
    return min64(most_bytes(worker) / 4 * 3,
                 device_width(worker->device) *
                     (worker->device->tuning.group == 1 ? CORE_BYTES : ITEM_BYTES));
}

enum outcome attempt(struct worker *worker, const struct unit *unit, u64 bytes, struct step step)
{
    struct device *device = worker->device;
    device_recover(device);
    device_begin(device, worker->budget - (step.reserved ? *step.reserved : 0), bytes + bytes / 4);
    device->meter.share = unit->share / pass_count(worker->answer->source);
    device->meter.done = 0;
    enum outcome outcome = step.run(worker, unit, step.context);
    for (u32 side = 0; side < 2; side++)
        worker->tally.text_bytes +=
            records_length(worker->answer->source, unit->sides[side], device->pool);
    device_progress(device, outcome == DONE);
    if (device_ok(device))
        return DONE;
    worker->tally.retries++;
    return outcome == TOO_LARGE ? TOO_LARGE : FAILED;
}

bool shrink(struct worker *worker, u64 bytes, u64 *most)
{
    bool can_shrink = *most > MIN_PIECE_BYTES;
    if (worker->device->overcommitted && worker->budget > MIN_BUDGET) {
        worker->budget = max64(min64(worker->budget, 4 * bytes + 32 * MIB) / 2, MIN_BUDGET);
        can_shrink = true;
    }
    *most = min64(clamp64(bytes, *most / 4, *most) / 4 * 3, most_bytes(worker));
    *most = max64(*most, MIN_PIECE_BYTES);
    return can_shrink;
}

bool give_up(struct worker *worker, const struct unit *unit)
{
    const struct source *source = worker->answer->source;
    ssjoin_error *error = &worker->answer->monitor->error;
    const struct device *device = worker->device;
    if (!device->too_large || device->overcommitted || unit_records(unit) > 2)
        return error_copy(error, &device->error);
    u32 first = unit_record(unit, 0);
    u32 last = unit_record(unit, unit_records(unit) - 1);
    u32 record =
        record_text(source, first).length > record_text(source, last).length ? first : last;
    char what[sizeof device->limits.name + 256];
    (void)snprintf(
        what, sizeof what,
        "the record, of %" PRIu64 " bytes before folding, has too many tokens for the %" PRIu64
        " MiB that %s may use, in buffers of up to %" PRIu64 " MiB: not enough device memory",
        record_text(source, record).length, worker->budget / MIB, device->limits.name,
        min64(device->limits.max_allocation, worker->budget) / MIB);
    return record_error(source, record, error, what);
}

u64 run_bytes(const struct worker *worker, struct records run)
{
    const struct answer *answer = worker->answer;
    u64 length = records_length(answer->source, run, worker->device->pool);
    return run.count ? estimate_bytes(answer->question, run.count, length / run.count, 0) +
                           estimate_values(answer->question, answer->source, run)
                     : 0;
}

/* How many of some rising records are of the same input as the first. */
static u32 count_alike(const struct source *source, struct records records)
{
    u32 low = 1;
    const ssjoin_input *input = input_of(source, record_at(records, 0));
    for (u32 high = records.count; low < high;) {
        u32 middle = low + (high - low) / 2;
        if (input_of(source, record_at(records, middle)) == input)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A few less than the records that need `most`, where `count` of their like need `bytes`. */
static u32 count_within(u32 count, u64 bytes, u64 most)
{
    double within = 0.95 * count * (double)most / (double)bytes;
    return within < 1 ? 1 : within < NONE ? (u32)within : NONE;
}

bool run_pass(struct worker *worker, struct pass pass)
{
    u64 most = min64(most_bytes(worker), pass.most ? pass.most : UINT64_MAX);
    u64 guess = NONE;
    for (struct records rest = pass.records; rest.count;) {
        struct unit unit = {.sides[0] = rest};
        struct records *run = &unit.sides[0];
        run->count = (u32)min64(count_alike(worker->answer->source, rest), guess);
        u64 bytes;
        while ((bytes = run_bytes(worker, *run)) > most && run->count > 1)
            run->count = count_within(run->count, bytes, most);
        unit.share = pass.share * run->count / pass.records.count;
        enum outcome outcome = attempt(worker, &unit, bytes, pass.step);
        if (outcome == DONE) {
            rest.first += run->count;
            rest.count -= run->count;
            /* A list takes time to add up. */
            guess = rest.ids ? count_within(run->count, bytes, most) : NONE;
        } else if (outcome != TOO_LARGE || run->count == 1 || !shrink(worker, bytes, &most)) {
            mutex_lock(&worker->answer->monitor->lock);
            give_up(worker, &unit);
            mutex_unlock(&worker->answer->monitor->lock);
            return false;
        }
    }
    return true;
}

struct shared_pass {
    struct team team;
    struct pass pass;
    u32 taken; /* of its records; under the monitor's lock */
};

static void take_turns(void *context, size_t member)
{
    struct shared_pass *shared = context;
    struct worker *worker = &shared->team.workers[member];
    struct monitor *monitor = worker->answer->monitor;
    u32 all = shared->pass.records.count;
    worker->device->meter.phase_start = now_ms();
    for (struct pass some = shared->pass; some.records.count;) {
        mutex_lock(&monitor->lock);
        some.records.first = shared->pass.records.first + shared->taken;
        some.records.count = (u32)min64(divide_up(all, TURNS * (u64)shared->team.count),
                                        monitor_ok(monitor) ? all - shared->taken : 0);
        shared->taken += some.records.count;
        mutex_unlock(&monitor->lock);
        some.share = shared->pass.share * some.records.count / all;
        run_pass(worker, some);
    }
}

bool share_pass(struct team team, struct pass pass)
{
    struct pool *pool = team.count > 1 ? pool_create(team.count) : NULL;
    if (!pool)
        return run_pass(team.workers, pass);
    pool_run(pool, team.count, take_turns, &(struct shared_pass){team, pass, 0});
    pool_destroy(pool);
    return monitor_ok(team.workers->answer->monitor);
}

bool measure_sizes(struct team team, struct measures *measures, double share)
{
    u32 records = team.workers->answer->source->records;
    struct pass pass = {{NULL, 0, records}, {unit_measure, .context = measures}, .share = share};
    measures->sizes = answer_array(team.workers->answer, records, sizeof(u32));
    bool measured = measures->sizes && share_pass(team, pass);
    measures->vocabulary = NULL;
    return measured;
}
