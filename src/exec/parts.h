/* Cuts a run into units.
 *
 * A piece of work is a stretch of one
 * list joined with itself, or with a stretch of another; records that sizes and blocks rule out are
 * trimmed from it. Any piece can be split into smaller ones that have the same pairs between them,
 * which is all that small devices, several devices and retries need. */
#ifndef SSJOIN_EXEC_PARTS_H
#define SSJOIN_EXEC_PARTS_H

#include "exec/lists.h"

struct piece {
    struct unit unit;
    const u64 *weights[2]; /* of each side's list */
    bool is_seeded;        /* see crowd.h */
};

/* Set the first members, and zero the rest. */
struct piece_queue {
    struct inventory of;
    u64 preferred_bytes; /* of the pieces that blocks are packed into */

    struct piece *pieces;
    size_t count;
    size_t capacity;
};

u64 piece_bytes(const struct piece *piece);

static inline bool can_split(const struct piece *piece)
{
    return unit_records(&piece->unit) > 2;
}

/* Whether to split a piece before trying it on a device that takes `bytes`. */
bool needs_split(const struct piece *piece, u64 bytes);

/* Queues the whole run, or its shard, with shares that sum to `share`. */
bool queue_run(struct piece_queue *queue, struct pool *pool, double share);

/* Queues the parts of `piece`, of at most about `bytes` each, and at least two. */
bool queue_split(struct piece_queue *queue, const struct piece *piece, u64 bytes);

/* Queues the pairs of a list that are not within `crowd`, whose other records are `rest`. */
bool queue_around(struct piece_queue *queue, struct list crowd, struct list rest, double share);

#endif
