#include "base/pool.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/util.h"
#include "platform/thread.h"

/* Loops come in bursts, with a launch or two between, and waking a sleeping thread takes longer
 * than most of them. */
#define SPIN_MS 2.5

/* Items are numbered through all loops, and taken without the lock, which is only for sleeping. */
struct pool {
    struct mutex lock;
    struct condition work_came;
    struct condition work_ended;
    unsigned started;
    atomic_bool closing;
    atomic_uint sleepers;
    atomic_bool caller_sleeps;

    /* The loop at hand. Set before `end` moves, and left alone until its items are finished. */
    pool_fn *fn;
    void *context;
    size_t first;

    atomic_size_t end;
    atomic_size_t taken;
    atomic_size_t finished;

    struct thread threads[];
};

static bool has_work(const struct pool *pool)
{
    return pool->taken < pool->end;
}

static void wake(struct pool *pool, struct condition *condition)
{
    mutex_lock(&pool->lock);
    mutex_unlock(&pool->lock);
    condition_signal(condition);
}

static void take_items(struct pool *pool)
{
    for (size_t item = pool->taken; item < pool->end;) {
        if (!atomic_compare_exchange_weak(&pool->taken, &item, item + 1))
            continue;
        pool->fn(pool->context, item - pool->first);
        if (++pool->finished == pool->end && pool->caller_sleeps)
            wake(pool, &pool->work_ended);
        item = pool->taken;
    }
}

static void *serve(void *argument)
{
    struct pool *pool = argument;
    while (!pool->closing) {
        take_items(pool);
        for (double start = now_ms(); !has_work(pool) && now_ms() - start < SPIN_MS;)
            thread_yield();
        if (has_work(pool))
            continue;
        mutex_lock(&pool->lock);
        pool->sleepers++;
        bool sleeps = !has_work(pool) && !pool->closing;
        if (sleeps)
            condition_wait(&pool->work_came, &pool->lock);
        pool->sleepers--;
        mutex_unlock(&pool->lock);
        /* Each thread wakes two more, so that the caller pays for only one. */
        for (int i = 0; sleeps && i < 2; i++)
            condition_signal(&pool->work_came);
    }
    return NULL;
}

struct pool *pool_create(unsigned most)
{
    u64 wanted = min64(system_cores(), most);
    struct pool *pool = calloc(1, sizeof *pool + wanted * sizeof(struct thread));
    if (!pool)
        return NULL;
    mutex_init(&pool->lock);
    condition_init(&pool->work_came);
    condition_init(&pool->work_ended);
    while (pool->started + 1 < wanted && thread_start(&pool->threads[pool->started], serve, pool))
        pool->started++;
    return pool;
}

void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    mutex_lock(&pool->lock);
    pool->closing = true;
    condition_broadcast(&pool->work_came);
    mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->started; i++)
        thread_join(&pool->threads[i]);
    condition_destroy(&pool->work_came);
    condition_destroy(&pool->work_ended);
    mutex_destroy(&pool->lock);
    free(pool);
}

void pool_run(struct pool *pool, size_t count, pool_fn *fn, void *context)
{
    if (!pool || count < 2) {
        for (size_t item = 0; item < count; item++)
            fn(context, item);
        return;
    }
    pool->fn = fn;
    pool->context = context;
    pool->first = pool->end;
    pool->end += count;
    if (pool->sleepers)
        wake(pool, &pool->work_came);
    take_items(pool);
    for (double start = now_ms(); pool->finished < pool->end && now_ms() - start < SPIN_MS;)
        thread_yield();
    if (pool->finished == pool->end)
        return;
    /* An item can take long, as when it writes to a pipe that nobody reads for a while. */
    mutex_lock(&pool->lock);
    pool->caller_sleeps = true;
    while (pool->finished < pool->end)
        condition_wait(&pool->work_ended, &pool->lock);
    pool->caller_sleeps = false;
    mutex_unlock(&pool->lock);
}

unsigned pool_size(const struct pool *pool)
{
    return pool ? pool->started + 1 : 1;
}

struct lanes {
    pool_lane_fn *fn;
    void *context;
    size_t count;
    atomic_size_t next;
};

static void run_lane(void *context, size_t lane)
{
    struct lanes *lanes = context;
    for (size_t item = lanes->next++; item < lanes->count; item = lanes->next++)
        lanes->fn(lanes->context, item, lane);
}

void pool_run_lanes(struct pool *pool, size_t lanes, size_t count, pool_lane_fn *fn, void *context)
{
    struct lanes shared = {.fn = fn, .context = context, .count = count};
    pool_run(pool, min64(lanes, count), run_lane, &shared);
}
