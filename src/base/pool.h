/* A few threads that wait for loops to share. One caller at a time. */
#ifndef SSJOIN_BASE_POOL_H
#define SSJOIN_BASE_POOL_H

#include <stddef.h>

#define POOL_MAX_THREADS 8

struct pool;

typedef void pool_fn(void *context, size_t item);

/* With the caller, has a thread for each core, up to `most`, or those that it can start. NULL if
 * out of memory. */
struct pool *pool_create(unsigned most);
void pool_destroy(struct pool *pool);

/* Calls `fn` for each item below `count`, and returns when all are done. With a NULL pool, does so
 * in order on this thread. */
void pool_run(struct pool *pool, size_t count, pool_fn *fn, void *context);

#endif
