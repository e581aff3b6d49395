/* A job that fits one device is one unit. Otherwise the sets' sizes are measured first, and each
 * device takes pieces from a shared queue, splitting those that are too large for it. */
#include "join/schedule.h"

#include <stdio.h>
#include <stdlib.h>

#include "join/keys.h"
#include "join/parts.h"
#include "join/phases.h"
#include "sinks/sink.h"

#define MEASURING_SHARE 0.05
#define MAX_PIECE_BYTES (16 * GIB) /* keeps a unit's text within 32-bit offsets */
#define MIN_PIECE_BYTES (64 * KIB) /* failures below this are not about the piece's size */
#define MIN_BUDGET MIB
#define FIRST_SHARE (1.0 / 128) /* for a device whose speed is not known yet */
#define SHORT_UNIT_MS 100.0     /* never worth splitting for balance */

struct scheduler {
    struct job *job;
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

static void poll_job(void *user)
{
    struct worker *worker = user;
    worker_progress(worker, worker->unit_done);
}

enum outcome {
    DONE,
    TOO_LARGE, /* and nothing of it was delivered */
    FAILED
};

/* Runs a unit without the job's lock. On TOO_LARGE the device keeps its error, for `give_up`. */
static enum outcome attempt(struct worker *worker, const struct unit *unit, u64 bytes,
                            bool (*run)(struct worker *, const struct unit *))
{
    struct device *device = worker->device;
    device_recover(device);
    device_begin(device, worker->budget, bytes + bytes / 4);
    worker->unit_share = unit->share;
    worker->unit_done = 0;
    bool ok = run(worker, unit);
    worker_progress(worker, ok);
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
    struct job *job = worker->job;
    const struct device *device = worker->device;
    if (!device->too_large || device->overcommitted || unit_records(unit) > 2)
        return error_copy(&job->error, &device->error);
    u32 first = unit_record(unit, 0);
    u32 last = unit_record(unit, unit_records(unit) - 1);
    char what[sizeof job->error.message + 64];
    (void)snprintf(what, sizeof what, "the record is too long for %s", device->error.message);
    return record_error(
        job, record_text(job, first).length > record_text(job, last).length ? first : last,
        &job->error, what);
}

static u64 run_bytes(const struct job *job, struct records run)
{
    if (run.count == 0)
        return 0;
    const u64 *offsets = input_of(job, run.first)->text.offsets + row_of(job, run.first);
    return estimate_bytes(job, run.count, (offsets[run.count] - offsets[0]) / run.count, 0);
}

/* Fills job->sizes, from runs of records that fit the device. */
static bool measure_sizes(struct worker *worker, double share)
{
    struct job *job = worker->job;
    job->sizes = store_allocate(&job->store, job->records, sizeof(u32), &job->error);
    u64 most = most_bytes(worker);
    for (u32 first = 0; job->sizes && first < job->records;) {
        u32 end = first < left_records(job) ? left_records(job) : job->records;
        struct unit unit = {.sides[0] = {NULL, first, end - first}};
        struct records *run = &unit.sides[0];
        while (run->count > 1 && run_bytes(job, *run) > most)
            run->count -= (run->count + 7) / 8;
        u64 bytes = run_bytes(job, *run);
        unit.share = share * run->count / job->records;
        enum outcome outcome = attempt(worker, &unit, bytes, unit_measure);
        if (outcome == DONE)
            first += run->count;
        else if (outcome != TOO_LARGE || run->count == 1 || !shrink(worker, bytes, &most))
            return give_up(worker, &unit);
    }
    return job->sizes != NULL;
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
    struct job *job = scheduler->job;
    u64 bytes = piece_bytes(piece);
    scheduler->busy++;
    pthread_mutex_unlock(&job->lock);
    double start = now_ms();
    enum outcome outcome = attempt(shift->worker, &piece->unit, bytes, unit_join);
    double ms = now_ms() - start;
    pthread_mutex_lock(&job->lock);
    scheduler->busy--;
    if (outcome == DONE) {
        scheduler->speed -= speed_of(shift);
        shift->share_done += piece->unit.share;
        shift->ms_spent += ms;
        scheduler->speed += speed_of(shift);
    } else if (outcome == TOO_LARGE && can_split(piece) &&
               shrink(shift->worker, bytes, &shift->most_bytes)) {
        queue_split(job, &scheduler->queue, piece, min64(shift->most_bytes, bytes));
    } else {
        give_up(shift->worker, &piece->unit);
    }
}

static void *work(void *argument)
{
    struct shift *shift = argument;
    struct scheduler *scheduler = shift->scheduler;
    struct job *job = scheduler->job;
    pthread_mutex_lock(&job->lock);
    while (job->error.status == SSJOIN_OK && (scheduler->queue.count || scheduler->busy)) {
        if (scheduler->queue.count == 0) {
            pthread_cond_wait(&scheduler->changed, &job->lock);
            shift->worker->phase_start = now_ms();
            continue;
        }
        double share = fair_share(shift);
        struct piece piece = take(&scheduler->queue, share);
        u64 bytes = piece_bytes(&piece);
        bool unfair = piece.unit.share > share && bytes > MIN_PIECE_BYTES;
        if (needs_split(&piece, shift->most_bytes) || (unfair && can_split(&piece)))
            queue_split(job, &scheduler->queue, &piece, min64(shift->most_bytes, bytes + 1));
        else
            run_piece(shift, &piece);
        pthread_cond_broadcast(&scheduler->changed);
    }
    pthread_cond_broadcast(&scheduler->changed);
    pthread_mutex_unlock(&job->lock);
    return NULL;
}

static bool run_in_pieces(struct job *job, struct worker *workers, u32 count, u64 first_most)
{
    struct scheduler scheduler = {.job = job, .workers = count};
    struct shift *shifts = calloc(max64(count, 1), sizeof *shifts);
    if (!shifts)
        return error_no_memory(&job->error);
    if (measure_sizes(&workers[0], MEASURING_SHARE) &&
        queue_job(job, workers[0].device->pool, &scheduler.queue,
                  JOINED_PROGRESS - MEASURING_SHARE)) {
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
    return job->error.status == SSJOIN_OK;
}

static bool run(struct job *job, struct worker *workers, u32 count)
{
    struct worker *first = &workers[0];
    struct unit whole = {
        {{NULL, 0, left_records(job)}, {NULL, left_records(job), job->records - left_records(job)}},
        JOINED_PROGRESS};
    if (job->records == 0)
        return true;
    /* With an empty input nothing matches, but bad records in the other are still errors. */
    bool one_empty = job->two_inputs && !(whole.sides[0].count && whole.sides[1].count);
    if (job->options.answer == SSJOIN_ANSWER_SIZES || one_empty)
        return measure_sizes(first, JOINED_PROGRESS);

    u64 bytes = run_bytes(job, whole.sides[0]) + run_bytes(job, whole.sides[1]);
    if (job->options.answer == SSJOIN_ANSWER_SETS)
        return attempt(first, &whole, bytes, unit_export) == DONE || give_up(first, &whole);
    u64 most = most_bytes(first);
    if (count == 1 && job->options.shards == 1 && bytes <= most) {
        enum outcome outcome = attempt(first, &whole, bytes, unit_join);
        if (outcome != TOO_LARGE)
            return outcome == DONE || give_up(first, &whole);
        shrink(first, bytes, &most);
    }
    return run_in_pieces(job, workers, count, most);
}

bool schedule_job(struct job *job, struct worker *workers, u32 count)
{
    for (u32 i = 0; i < count; i++) {
        struct device *device = workers[i].device;
        workers[i].budget = memory_budget(&device->limits, job->options.max_device_memory);
        workers[i].phase = PHASE_PARTITION;
        workers[i].phase_start = now_ms();
        device->poll = poll_job;
        device->poll_user = &workers[i];
        memset(device->kernel_ms, 0, sizeof device->kernel_ms);
    }
    bool ok = number_keys(job) && run(job, workers, count);
    for (u32 i = 0; i < count; i++)
        workers[i].device->poll = NULL;
    return ok;
}
