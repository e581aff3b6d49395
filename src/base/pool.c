#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/system.h"
#include "base/util.h"

/* Loops come in bursts, and waking a sleeping thread takes longer than most of them. */
#define SPIN_MS 1.0

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_came;
    pthread_cond_t work_ended;
    unsigned started;
    bool closing;
    atomic_uint loops; /* so far; a change calls the threads */

    pool_fn *fn;
    void *context;
    size_t count;
    size_t taken;
    atomic_size_t finished;

    pthread_t threads[];
};

/* Called and returns with the lock held. */
static void take_items(struct pool *pool)
{
    while (pool->taken < pool->count) {
        size_t item = pool->taken++;
        pthread_mutex_unlock(&pool->lock);
        pool->fn(pool->context, item);
        pthread_mutex_lock(&pool->lock);
        if (atomic_fetch_add(&pool->finished, 1) + 1 == pool->count)
            pthread_cond_signal(&pool->work_ended);
    }
}

static void *serve(void *argument)
{
    struct pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        take_items(pool);
        unsigned seen = atomic_load(&pool->loops);
        pthread_mutex_unlock(&pool->lock);
        for (double start = now_ms();
             atomic_load(&pool->loops) == seen && now_ms() - start < SPIN_MS;)
            sched_yield();
        pthread_mutex_lock(&pool->lock);
        if (atomic_load(&pool->loops) != seen || pool->closing)
            continue;
        pthread_cond_wait(&pool->work_came, &pool->lock);
        /* Each thread wakes two more, so that the caller pays for only one. */
        pthread_mutex_unlock(&pool->lock);
        pthread_cond_signal(&pool->work_came);
        pthread_cond_signal(&pool->work_came);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

struct pool *pool_create(unsigned most)
{
    u64 wanted = min64(system_cores(), most);
    struct pool *pool = calloc(1, sizeof *pool + wanted * sizeof(pthread_t));
    if (!pool)
        return NULL;
    system_make_brief_mutex(&pool->lock);
    pthread_cond_init(&pool->work_came, NULL);
    pthread_cond_init(&pool->work_ended, NULL);
    while (pool->started + 1 < wanted &&
           pthread_create(&pool->threads[pool->started], NULL, serve, pool) == 0)
        pool->started++;
    return pool;
}

void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_came);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->work_came);
    pthread_cond_destroy(&pool->work_ended);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void pool_run(struct pool *pool, size_t count, pool_fn *fn, void *context)
{
    if (!pool || count < 2) {
        for (size_t item = 0; item < count; item++)
            fn(context, item);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->fn = fn;
    pool->context = context;
    pool->count = count;
    pool->taken = 0;
    atomic_store(&pool->finished, 0);
    atomic_fetch_add(&pool->loops, 1);
    pthread_cond_signal(&pool->work_came);
    take_items(pool);
    pthread_mutex_unlock(&pool->lock);
    for (double start = now_ms();
         atomic_load(&pool->finished) < count && now_ms() - start < SPIN_MS;)
        sched_yield();
    /* An item can take long, as when it writes to a pipe that nobody reads for a while. */
    pthread_mutex_lock(&pool->lock);
    while (atomic_load(&pool->finished) < count)
        pthread_cond_wait(&pool->work_ended, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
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
