/* A few threads that wait for loops to share. One caller at a time. */
#ifndef SSJOIN_BASE_POOL_H
#define SSJOIN_BASE_POOL_H

#include <stddef.h>

#define POOL_MAX_THREADS 16 /* what a device's pool asks for */

struct pool;

typedef void pool_fn(void *context, size_t item);

/* With the caller, has a thread for each core, up to `most`, or those that it can start. NULL if
 * out of memory. */
struct pool *pool_create(unsigned most);
void pool_destroy(struct pool *pool);

/* Calls `fn` for each item below `count`, and returns when all are done. With a NULL pool, does so
 * in order on this thread. */
void pool_run(struct pool *pool, size_t count, pool_fn *fn, void *context);

/* The pool's threads with the caller; 1 for a NULL pool. */
unsigned pool_size(const struct pool *pool);

/* `lane` is below the number of lanes, and no two threads are in one at the same time. */
typedef void pool_lane_fn(void *context, size_t item, size_t lane);

/* The same on at most `lanes` threads. Items begin in order, so one may wait for those before. */
void pool_run_lanes(struct pool *pool, size_t lanes, size_t count, pool_lane_fn *fn, void *context);

#endif
