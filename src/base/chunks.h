/* The host's parallel loop: items are cut into *chunks* for a pool's threads. */
#ifndef SSJOIN_BASE_CHUNKS_H
#define SSJOIN_BASE_CHUNKS_H

#include "base/monitor.h"
#include "base/pool.h"
#include "base/util.h"

struct chunk {
    u64 first; /* a multiple of the loop's grain */
    u64 last;
    u64 before; /* of `struct chunks`: what the earlier chunks returned in the previous run */
    u32 number;
    u32 lane;            /* below POOL_MAX_THREADS; no two threads are in one at the same time */
    ssjoin_error *error; /* a failure left here stops the loop */
};

typedef u64 chunk_fn(void *context, struct chunk chunk);

/* Only `items` and `grain` must be set. */
struct loop {
    struct pool *pool;
    u64 items;
    u64 grain; /* items in a chunk */
    u64 *sums; /* for each chunk: gives its `before`, and takes what it returns */

    /* A long loop goes in rounds, after each of which the calling thread does the rest. */
    u64 round;                   /* its chunks */
    void (*rest)(void *context); /* such as dropping pages */
    struct monitor *monitor;     /* hears of progress, and may cancel */
    const char *phase;
    double progress; /* the loop's share of the run's */
};

/* False if it was cancelled, or a chunk failed. `error` then has the earliest chunk's failure, as
 * with one thread. */
bool loop_run(struct loop loop, chunk_fn *fn, void *context, ssjoin_error *error);

/* ---- A loop of light steps that cannot fail, with the prefix sums of its chunks ---- */

#define MAX_CHUNKS (4 * POOL_MAX_THREADS)
#define CHUNK_RECORDS (1U << 15) /* the least that are worth a thread, at a few steps each */

struct chunks {
    struct pool *pool; /* or NULL */
    u64 items;
    u64 grain;
    u32 count;
    u64 before[MAX_CHUNKS];
};

/* There are at most `items / least`, or one. */
struct chunks chunks_of(struct pool *pool, u64 items, u64 least);

/* Returns the sum of what `fn` returns. */
u64 chunks_run(struct chunks *chunks, chunk_fn *fn, void *context);

/* Both at once. */
u64 chunks_once(struct pool *pool, u64 items, u64 least, chunk_fn *fn, void *context);

#endif
