/* Threads that each read or write whole shards, each with an io that has a share of the memory. */
#ifndef IO_SHARD_POOL_H
#define IO_SHARD_POOL_H

#include "input.h"
#include "listing.h"
#include "outfile.h"

/* Shards that are open at once. More than the threads, so that small ones fill in beside large. */
#define SHARD_SLOTS (4 * IO_MAX_THREADS)

struct shard_slot {
    struct input_spec spec;
    struct input input;
};

/* Starts zeroed. */
struct shard_pool {
    size_t threads;
    bool needs_all_memory; /* an archive needed more than a share, so there is only one thread */
    struct io ios[IO_MAX_THREADS];
    struct outfile outputs[IO_MAX_THREADS];
    struct shard_slot slots[SHARD_SLOTS];
};

/* Shares half of `io`'s memory among at most `most` threads. They drop their warnings. */
void shard_pool_open(struct shard_pool *pool, const struct io *io, const struct listing *listing,
                     size_t most);
void shard_pool_close(struct shard_pool *pool);

/* Reads a shard into a free slot, and fails if it is no longer as it was listed. Whether or not
 * this succeeds, input_free makes the slot free again. */
bool shard_slot_read(struct shard_slot *slot, struct io *io, const struct input_spec *spec,
                     const struct shard *shard);

#endif
