/* A run that fits one device is one unit. Otherwise the sets' sizes are measured first, and each
 * device takes pieces from a shared queue, splitting those that are too large for it. */
#include "run/schedule.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "run/parts.h"

#define MEASURING_SHARE 0.05
#define MAX_PIECE_BYTES (16 * GIB) /* keeps a unit's text within 32-bit offsets */
#define MIN_PIECE_BYTES (64 * KIB) /* failures below this are not about the piece's size */
#define MIN_BUDGET MIB
#define FIRST_SHARE (1.0 / 128) /* for a device whose speed is not known yet */
#define SHORT_UNIT_MS 100.0     /* never worth splitting for balance */

struct scheduler {
    struct piece_queue queue;
    pthread_cond_t changed;
    u32 workers;
    u32 busy;
    double speed; /* all workers' shares a millisecond */
};

struct shift {
    struct scheduler *scheduler;
    struct worker *worker;
    pthread_t thread;
    bool started;
    u64 most_bytes;
    double share_done;
    double ms_spent;
};

static u64 most_bytes(const struct worker *worker)
{
    /* No buffer is more than about half of a unit. */
    return min64(min64(worker->budget / 8 * 7, 2 * worker->device->limits.max_allocation),
                 MAX_PIECE_BYTES);
}

enum outcome {
    DONE,
    TOO_LARGE, /* and nothing of it was delivered */
    FAILED
};

/* Runs a unit without the monitor's lock. On TOO_LARGE the device keeps its error, for `give_up`.
 */
static enum outcome attempt(struct worker *worker, const struct unit *unit, u64 bytes, unit_fn *run)
{
    struct device *device = worker->device;
    device_recover(device);
    device_begin(device, worker->budget, bytes + bytes / 4);
    device->meter.share = unit->share / pass_count(worker->answer->source);
    device->meter.done = 0;
    bool ok = run(worker, unit);
    device_progress(device, ok);
    if (device_ok(device))
        return DONE;
    worker->tally.retries++;
    return !ok && device->too_large && !worker->delivered ? TOO_LARGE : FAILED;
}

/* After a unit of `bytes` was TOO_LARGE: lowers *most, the bytes of the worker's units, and if need
 * be its budget. False if both are too low already for size to be the cause. */
static bool shrink(struct worker *worker, u64 bytes, u64 *most)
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

static bool give_up(struct worker *worker, const struct unit *unit)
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

static u64 run_bytes(const struct answer *answer, struct records run)
{
    return run.count ? estimate_bytes(answer->question, run.count,
                                      run_length(answer->source, run) / run.count, 0) +
                           estimate_values(answer->question, answer->source, run)
                     : 0;
}

bool schedule_pass(struct worker *worker, unit_fn *step, double share)
{
    const struct source *source = worker->answer->source;
    u64 most = most_bytes(worker);
    for (u32 first = 0; first < source->records;) {
        u32 end = first < left_records(source) ? left_records(source) : source->records;
        struct unit unit = {.sides[0] = {NULL, first, end - first}};
        struct records *run = &unit.sides[0];
        while (run->count > 1 && run_bytes(worker->answer, *run) > most)
            run->count -= (run->count + 7) / 8;
        u64 bytes = run_bytes(worker->answer, *run);
        unit.share = share * run->count / source->records;
        enum outcome outcome = attempt(worker, &unit, bytes, step);
        if (outcome == DONE)
            first += run->count;
        else if (outcome != TOO_LARGE || run->count == 1 || !shrink(worker, bytes, &most))
            return give_up(worker, &unit);
    }
    return true;
}

static bool measure_sizes(struct worker *worker, double share)
{
    worker->sizes = answer_array(worker->answer, worker->answer->source->records, sizeof(u32));
    bool measured = worker->sizes && schedule_pass(worker, unit_measure, share);
    worker->has_frequencies = true;
    return measured;
}

static double speed_of(const struct shift *shift)
{
    return shift->ms_spent > 0 ? shift->share_done / shift->ms_spent : 0;
}

/* The largest share that the worker should take at once, so that the devices end together: half of
 * its part, by speed, of what is left. */
static double fair_share(const struct shift *shift)
{
    const struct scheduler *scheduler = shift->scheduler;
    if (scheduler->workers == 1)
        return 2;
    double speed = speed_of(shift);
    if (speed <= 0)
        return FIRST_SHARE;
    double left = 0;
    for (size_t i = 0; i < scheduler->queue.count; i++)
        left += scheduler->queue.pieces[i].unit.share;
    double fair = left * speed / scheduler->speed / 2;
    return fair > speed * SHORT_UNIT_MS ? fair : speed * SHORT_UNIT_MS;
}

/* Takes the largest piece within `share`, or else the smallest. */
static struct piece take(struct piece_queue *queue, double share)
{
    size_t best = queue->count - 1;
    for (size_t i = 0; share < 1 && i < queue->count; i++) {
        double mine = queue->pieces[i].unit.share;
        double chosen = queue->pieces[best].unit.share;
        if (chosen > share ? mine < chosen : mine > chosen && mine <= share)
            best = i;
    }
    struct piece piece = queue->pieces[best];
    queue->pieces[best] = queue->pieces[--queue->count];
    return piece;
}

/* Called and returns with the lock held. */
static void run_piece(struct shift *shift, const struct piece *piece)
{
    struct scheduler *scheduler = shift->scheduler;
    struct monitor *monitor = scheduler->queue.monitor;
    u64 bytes = piece_bytes(piece);
    scheduler->busy++;
    pthread_mutex_unlock(&monitor->lock);
    double start = now_ms();
    enum outcome outcome = attempt(shift->worker, &piece->unit, bytes, unit_join);
    double ms = now_ms() - start;
    pthread_mutex_lock(&monitor->lock);
    scheduler->busy--;
    if (outcome == DONE) {
        scheduler->speed -= speed_of(shift);
        shift->share_done += piece->unit.share;
        shift->ms_spent += ms;
        scheduler->speed += speed_of(shift);
    } else if (outcome == TOO_LARGE && can_split(piece) &&
               shrink(shift->worker, bytes, &shift->most_bytes)) {
        queue_split(&scheduler->queue, piece, min64(shift->most_bytes, bytes));
    } else {
        give_up(shift->worker, &piece->unit);
    }
}

static void *work(void *argument)
{
    struct shift *shift = argument;
    struct scheduler *scheduler = shift->scheduler;
    struct monitor *monitor = scheduler->queue.monitor;
    pthread_mutex_lock(&monitor->lock);
    while (monitor_ok(monitor) && (scheduler->queue.count || scheduler->busy)) {
        if (scheduler->queue.count == 0) {
            pthread_cond_wait(&scheduler->changed, &monitor->lock);
            shift->worker->device->meter.phase_start = now_ms();
            continue;
        }
        double share = fair_share(shift);
        struct piece piece = take(&scheduler->queue, share);
        u64 bytes = piece_bytes(&piece);
        bool unfair = piece.unit.share > share && bytes > MIN_PIECE_BYTES;
        if (needs_split(&piece, shift->most_bytes) || (unfair && can_split(&piece)))
            queue_split(&scheduler->queue, &piece, min64(shift->most_bytes, bytes + 1));
        else
            run_piece(shift, &piece);
        pthread_cond_broadcast(&scheduler->changed);
    }
    pthread_cond_broadcast(&scheduler->changed);
    pthread_mutex_unlock(&monitor->lock);
    return NULL;
}

static bool run_in_pieces(struct worker *workers, u32 count, u64 first_most)
{
    const struct answer *answer = workers[0].answer;
    if (!workers[0].sizes && !measure_sizes(&workers[0], MEASURING_SHARE))
        return false;
    struct scheduler scheduler = {.queue = {answer->question, answer->source, workers[0].sizes,
                                            answer->store, .monitor = answer->monitor},
                                  .workers = count};
    struct shift *shifts = calloc(max64(count, 1), sizeof *shifts);
    if (!shifts)
        return error_no_memory(&answer->monitor->error);
    if (queue_run(&scheduler.queue, workers[0].device->pool, JOINED_PROGRESS - MEASURING_SHARE)) {
        pthread_cond_init(&scheduler.changed, NULL);
        shifts[0] = (struct shift){.scheduler = &scheduler,
                                   .worker = &workers[0],
                                   .most_bytes = min64(most_bytes(&workers[0]), first_most)};
        for (u32 i = 1; i < count; i++) {
            shifts[i] = (struct shift){.scheduler = &scheduler,
                                       .worker = &workers[i],
                                       .most_bytes = most_bytes(&workers[i])};
            /* A worker that does not start only leaves more for the others. */
            shifts[i].started = !pthread_create(&shifts[i].thread, NULL, work, &shifts[i]);
        }
        work(&shifts[0]);
        for (u32 i = 1; i < count; i++)
            if (shifts[i].started)
                pthread_join(shifts[i].thread, NULL);
        pthread_cond_destroy(&scheduler.changed);
    }
    free(scheduler.queue.pieces);
    free(shifts);
    return monitor_ok(answer->monitor);
}

static bool write_sizes(const struct worker *worker)
{
    const struct answer *answer = worker->answer;
    for (u32 record = 0; record < answer->source->records; record++)
        output_row(answer->output, record, worker->sizes[record], 0);
    return monitor_ok(answer->monitor);
}

bool schedule_run(struct worker *workers, u32 count)
{
    struct worker *first = &workers[0];
    const struct source *source = first->answer->source;
    const ssjoin_options *options = &first->answer->question->options;
    u32 left = left_records(source);
    struct unit whole = {{{NULL, 0, left}, {NULL, left, source->records - left}},
                         JOINED_PROGRESS,
                         pass_count(source) == 1};
    for (u32 i = 0; i < count; i++)
        workers[i].budget = worker_budget(&workers[i], options);
    if (source->records == 0)
        return true;
    if (options->answer == SSJOIN_ANSWER_SIZES)
        return measure_sizes(first, JOINED_PROGRESS) && write_sizes(first);
    /* With an empty input nothing matches, but bad records in the other are still errors. */
    if (options->answer == SSJOIN_ANSWER_FREQUENCIES ||
        (source->two_inputs && !(whole.sides[0].count && whole.sides[1].count)))
        return measure_sizes(first, JOINED_PROGRESS);

    u64 bytes = run_bytes(first->answer, whole.sides[0]) + run_bytes(first->answer, whole.sides[1]);
    if (options->answer == SSJOIN_ANSWER_SETS)
        return attempt(first, &whole, bytes, unit_export) == DONE || give_up(first, &whole);
    u64 most = most_bytes(first);
    if (count == 1 && options->shards == 1 && bytes <= most) {
        struct vocabulary *vocabulary = first->vocabulary;
        /* One corpus has the frequencies of the whole input by itself. */
        if (vocabulary && !first->has_frequencies) {
            whole.share -= source->two_inputs ? MEASURING_SHARE : 0;
            if (!source->two_inputs)
                first->vocabulary = NULL;
            else if (!measure_sizes(first, MEASURING_SHARE))
                return false;
        }
        enum outcome outcome = attempt(first, &whole, bytes, unit_join);
        first->vocabulary = vocabulary;
        if (outcome != TOO_LARGE)
            return outcome == DONE || give_up(first, &whole);
        shrink(first, bytes, &most);
    }
    return run_in_pieces(workers, count, most);
}
