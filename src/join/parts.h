/* Cuts a job into units.
 *
 * A list is some of an input's records, by block and then size. A piece of work is a stretch of one
 * list joined with itself, or with a stretch of another; records that sizes and blocks rule out are
 * trimmed from it. Any piece can be split into smaller ones that have the same pairs between them,
 * which is all that small devices, several devices and retries need. */
#ifndef SSJOIN_JOIN_PARTS_H
#define SSJOIN_JOIN_PARTS_H

#include "join/job.h"

struct piece {
    struct unit unit;
    const u64
        *weights[2]; /* for each side's list: the device bytes that records before each need */
};

struct piece_queue {
    struct piece *pieces;
    size_t count;
    size_t capacity;
};

/* The device bytes that `count` records of this mean length and set size are expected to need. With
 * a `size` of 0, it is guessed from the length. */
u64 estimate_bytes(const struct job *job, u64 count, u64 length, u64 size);

u64 piece_bytes(const struct piece *piece);

static inline bool can_split(const struct piece *piece)
{
    return unit_records(&piece->unit) > 2;
}

/* Whether to split a piece before trying it on a device that takes `bytes`. */
bool needs_split(const struct piece *piece, u64 bytes);

/* Needs job->sizes. Queues the whole job, or its shard, with shares that sum to `share`. */
bool queue_job(struct job *job, struct pool *pool, struct piece_queue *queue, double share);

/* Queues the parts of `piece`, of at most about `bytes` each, and at least two. */
bool queue_split(struct job *job, struct piece_queue *queue, const struct piece *piece, u64 bytes);

#endif
