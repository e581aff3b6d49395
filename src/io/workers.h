/* A loop whose steps run on several threads. */
#ifndef IO_WORKERS_H
#define IO_WORKERS_H

#include <stddef.h>

#define WORKERS_MAX 16

/* `worker` is below the number of workers, and no two threads have the same. */
typedef void workers_step_fn(void *user, size_t step, size_t worker);

/* How many threads this process can run at once, from 1 to WORKERS_MAX. */
size_t workers_available(void);

/* Runs steps 0 to count - 1, which begin in that order. It cannot fail: the caller is worker 0,
 * and does the share of any thread that does not start. */
void workers_run(size_t workers, size_t count, workers_step_fn *step, void *user);

#endif
