/* A run that fits one device is one unit. Otherwise a first pass finds the sets' sizes, and if it
 * can their components. Each device then takes pieces from a shared queue, splitting those that are
 * too large for it. */
#include "exec/schedule.h"

#include <stdlib.h>

#include "exec/attempt.h"
#include "exec/components.h"
#include "exec/crowd.h"
#include "platform/thread.h"

#define MEASURING_SHARE 0.05
#define FIRST_SHARE (1.0 / 128) /* for a device whose speed is not known yet */
#define SHORT_UNIT_MS 100.0     /* never worth splitting for balance */

struct scheduler {
    struct piece_queue queue;
    struct condition changed;
    u32 workers;
    u32 busy;
    double speed; /* all workers' shares a millisecond */
};

struct runner {
    struct scheduler *scheduler;
    struct worker *worker;
    struct thread thread;
    bool started;
    u64 most_bytes;
    double share_done;
    double ms_spent;
};

static double speed_of(const struct runner *runner)
{
    return runner->ms_spent > 0 ? runner->share_done / runner->ms_spent : 0;
}

/* The largest share that the worker should take at once, so that the devices end together: half of
 * its part, by speed, of what is left. */
static double fair_share(const struct runner *runner)
{
    const struct scheduler *scheduler = runner->scheduler;
    if (scheduler->workers == 1)
        return 2;
    double speed = speed_of(runner);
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
static void run_piece(struct runner *runner, const struct piece *piece)
{
    struct scheduler *scheduler = runner->scheduler;
    struct monitor *monitor = scheduler->queue.of.monitor;
    u64 bytes = piece_bytes(piece);
    scheduler->busy++;
    mutex_unlock(&monitor->lock);
    double start = now_ms();
    enum outcome outcome =
        attempt(runner->worker, &piece->unit, bytes, (struct step){.run = unit_join});
    double ms = now_ms() - start;
    mutex_lock(&monitor->lock);
    scheduler->busy--;
    if (outcome == DONE) {
        scheduler->speed -= speed_of(runner);
        runner->share_done += piece->unit.share;
        runner->ms_spent += ms;
        scheduler->speed += speed_of(runner);
    } else if (outcome == TOO_LARGE && can_split(piece) &&
               shrink(runner->worker, bytes, &runner->most_bytes)) {
        queue_split(&scheduler->queue, piece, min64(runner->most_bytes, bytes));
    } else {
        give_up(runner->worker, &piece->unit);
    }
}

/* Likewise. Splitting a piece that is many times too large costs the square of that. */
static void divide(struct runner *runner, const struct piece *piece, u64 bytes)
{
    struct scheduler *scheduler = runner->scheduler;
    struct piece_queue *queue = &scheduler->queue;
    scheduler->busy++;
    if (!set_crowd_aside(queue, piece, runner->worker, runner->most_bytes) &&
        monitor_ok(queue->of.monitor))
        queue_split(queue, piece, min64(runner->most_bytes, bytes + 1));
    scheduler->busy--;
}

static void *work(void *argument)
{
    struct runner *runner = argument;
    struct scheduler *scheduler = runner->scheduler;
    struct monitor *monitor = scheduler->queue.of.monitor;
    mutex_lock(&monitor->lock);
    while (monitor_ok(monitor) && (scheduler->queue.count || scheduler->busy)) {
        if (scheduler->queue.count == 0) {
            condition_wait(&scheduler->changed, &monitor->lock);
            runner->worker->device->meter.phase_start = now_ms();
            continue;
        }
        double share = fair_share(runner);
        struct piece piece = take(&scheduler->queue, share);
        u64 bytes = piece_bytes(&piece);
        bool unfair = piece.unit.share > share && bytes > MIN_PIECE_BYTES;
        if (needs_split(&piece, runner->most_bytes) || (unfair && can_split(&piece)))
            divide(runner, &piece, bytes);
        else
            run_piece(runner, &piece);
        condition_broadcast(&scheduler->changed);
    }
    condition_broadcast(&scheduler->changed);
    mutex_unlock(&monitor->lock);
    return NULL;
}

/* The workers that share a pass. Beside a GPU, a CPU's last turn would cost more than it saves. */
static struct team alike(struct worker *workers, u32 count)
{
    struct team team = {workers, 1};
    while (team.count < count &&
           workers[team.count].device->limits.type == workers->device->limits.type)
        team.count++;
    return team;
}

static bool run_in_pieces(struct worker *workers, u32 count, struct measures *measures,
                          u64 first_most, const u32 *components)
{
    const struct answer *answer = workers[0].answer;
    if (!measures->sizes && !measure_sizes(alike(workers, count), measures, MEASURING_SHARE))
        return false;
    struct scheduler scheduler = {.queue = {{answer->question, answer->source, measures->sizes,
                                             components ? components : answer->source->blocks,
                                             answer->store, answer->monitor},
                                            .preferred_bytes = preferred_bytes(&workers[0])},
                                  .workers = count};
    struct runner *runners = calloc(max64(count, 1), sizeof *runners);
    if (!runners)
        return error_no_memory(&answer->monitor->error);
    if (queue_run(&scheduler.queue, workers[0].device->pool,
                  JOINED_PROGRESS - (components ? COMPONENT_SHARE : MEASURING_SHARE))) {
        condition_init(&scheduler.changed);
        runners[0] = (struct runner){.scheduler = &scheduler,
                                     .worker = &workers[0],
                                     .most_bytes = min64(most_bytes(&workers[0]), first_most)};
        for (u32 i = 1; i < count; i++) {
            runners[i] = (struct runner){.scheduler = &scheduler,
                                         .worker = &workers[i],
                                         .most_bytes = most_bytes(&workers[i])};
            /* A worker that does not start only leaves more for the others. */
            runners[i].started = thread_start(&runners[i].thread, work, &runners[i]);
        }
        work(&runners[0]);
        for (u32 i = 1; i < count; i++)
            if (runners[i].started)
                thread_join(&runners[i].thread);
        condition_destroy(&scheduler.changed);
    }
    free(scheduler.queue.pieces);
    free(runners);
    return monitor_ok(answer->monitor);
}

static bool write_sizes(const struct answer *answer, const u32 *sizes)
{
    for (u32 record = 0; record < answer->source->records; record++)
        output_row(answer->output, record, sizes[record], 0);
    return monitor_ok(answer->monitor);
}

bool schedule_run(struct worker *workers, u32 count, struct measures *measures)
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
        return measure_sizes((struct team){first, 1}, measures, JOINED_PROGRESS) &&
               write_sizes(first->answer, measures->sizes);
    /* With an empty input nothing matches, but bad records in the other are still errors. */
    if (options->answer == SSJOIN_ANSWER_FREQUENCIES ||
        (source->two_inputs && !(whole.sides[0].count && whole.sides[1].count)))
        return measure_sizes((struct team){first, 1}, measures, JOINED_PROGRESS);

    u64 bytes = run_bytes(first, whole.sides[0]) + run_bytes(first, whole.sides[1]);
    if (options->answer == SSJOIN_ANSWER_SETS)
        return attempt(first, &whole, bytes, (struct step){.run = unit_export}) == DONE ||
               give_up(first, &whole);
    u64 most = most_bytes(first);
    u32 *components = find_components(alike(workers, count), measures);
    if (!monitor_ok(first->answer->monitor))
        return false;
    if (count == 1 && options->shards == 1 && bytes <= most && !components) {
        struct vocabulary *vocabulary = first->vocabulary;
        /* One corpus has the frequencies of the whole input by itself. */
        if (measures->vocabulary) {
            whole.share -= source->two_inputs ? MEASURING_SHARE : 0;
            if (!source->two_inputs)
                first->vocabulary = NULL;
            else if (!measure_sizes((struct team){first, 1}, measures, MEASURING_SHARE))
                return false;
        }
        enum outcome outcome = attempt(first, &whole, bytes, (struct step){.run = unit_join});
        first->vocabulary = vocabulary;
        if (outcome != TOO_LARGE)
            return outcome == DONE || give_up(first, &whole);
        shrink(first, bytes, &most);
    }
    bool ran = run_in_pieces(workers, count, measures, most, components);
    store_release(first->answer->store, components);
    return ran;
}
