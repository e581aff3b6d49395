#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_came;
    pthread_cond_t work_done;
    pthread_t threads[POOL_MAX_THREADS];
    unsigned started;
    unsigned numbered;
    bool closing;

    pool_fn *fn;
    void *context;
    size_t count;
    size_t taken;
    size_t finished;
};

/* Called and returns with the lock held. */
static void take_items(struct pool *pool, unsigned thread)
{
    while (pool->taken < pool->count) {
        size_t item = pool->taken++;
        pthread_mutex_unlock(&pool->lock);
        pool->fn(pool->context, item, thread);
        pthread_mutex_lock(&pool->lock);
        if (++pool->finished == pool->count)
            pthread_cond_signal(&pool->work_done);
    }
}

static void *serve(void *argument)
{
    struct pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    unsigned thread = ++pool->numbered;
    while (!pool->closing) {
        if (pool->taken < pool->count)
            take_items(pool, thread);
        else
            pthread_cond_wait(&pool->work_came, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

struct pool *pool_create(unsigned most)
{
    struct pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_came, NULL);
    pthread_cond_init(&pool->work_done, NULL);
    cpu_set_t allowed;
    unsigned cores = sched_getaffinity(0, sizeof allowed, &allowed) ? POOL_MAX_THREADS
                                                                    : (unsigned)CPU_COUNT(&allowed);
    while (pool_threads(pool) < cores && pool_threads(pool) < most &&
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
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_came);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

unsigned pool_threads(const struct pool *pool)
{
    return pool->started + 1;
}

void pool_run(struct pool *pool, size_t count, pool_fn *fn, void *context)
{
    if (!pool || count < 2) {
        for (size_t item = 0; item < count; item++)
            fn(context, item, 0);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->fn = fn;
    pool->context = context;
    pool->count = count;
    pool->taken = 0;
    pool->finished = 0;
    pthread_cond_broadcast(&pool->work_came);
    take_items(pool, 0);
    while (pool->finished < count)
        pthread_cond_wait(&pool->work_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
