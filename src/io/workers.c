#include "workers.h"

#include "io.h"

#include <pthread.h>
#include <sched.h>

struct loop {
    workers_step_fn *step;
    void *user;
    size_t count;
    atomic_size_t next_step;
    atomic_size_t next_worker;
};

size_t workers_available(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return WORKERS_MAX; /* more processors than the set can hold */
    return io_min((size_t)CPU_COUNT(&allowed), WORKERS_MAX);
}

static void take_steps(struct loop *loop, size_t worker)
{
    for (size_t step = loop->next_step++; step < loop->count; step = loop->next_step++)
        loop->step(loop->user, step, worker);
}

static void *work(void *user)
{
    struct loop *loop = user;
    take_steps(loop, loop->next_worker++);
    return NULL;
}

void workers_run(size_t workers, size_t count, workers_step_fn *step, void *user)
{
    struct loop loop = {.step = step, .user = user, .count = count, .next_worker = 1};
    pthread_t threads[WORKERS_MAX];
    size_t wanted = io_min(io_min(workers, count), WORKERS_MAX);
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, &loop) == 0)
        started++;
    take_steps(&loop, 0);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
