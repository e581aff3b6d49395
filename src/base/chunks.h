/* A long loop of light steps, cut into *chunks* for a pool's threads. */
#ifndef SSJOIN_BASE_CHUNKS_H
#define SSJOIN_BASE_CHUNKS_H

#include "base/pool.h"
#include "base/util.h"

#define MAX_CHUNKS (4 * POOL_MAX_THREADS)
#define CHUNK_RECORDS (1U << 15) /* the least that are worth a thread, at a few steps each */

struct chunk {
    u64 first;
    u64 last;
    u64 before; /* the sum of what the earlier chunks returned in the previous run */
    u32 number;
};

typedef u64 chunk_fn(void *context, struct chunk chunk);

struct chunks {
    struct pool *pool; /* or NULL */
    u64 items;
    u32 count;
    u64 before[MAX_CHUNKS];
};

/* Each has at least `least` items, unless there is only one. */
struct chunks chunks_of(struct pool *pool, u64 items, u64 least);

/* Returns the sum of what `fn` returns. */
u64 chunks_run(struct chunks *chunks, chunk_fn *fn, void *context);

/* Both at once. */
u64 chunks_once(struct pool *pool, u64 items, u64 least, chunk_fn *fn, void *context);

#endif
