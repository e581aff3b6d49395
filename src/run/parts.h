/* Cuts a run into units.
 *
 * A list is some of an input's records, by block and then size. A piece of work is a stretch of one
 * list joined with itself, or with a stretch of another; records that sizes and blocks rule out are
 * trimmed from it. Any piece can be split into smaller ones that have the same pairs between them,
 * which is all that small devices, several devices and retries need. */
#ifndef SSJOIN_RUN_PARTS_H
#define SSJOIN_RUN_PARTS_H

#include "run/worker.h"

struct piece {
    struct unit unit;
    const u64
        *weights[2]; /* for each side's list: the device bytes that records before each need */
};

/* Set the first members, and zero the rest. */
struct piece_queue {
    const struct question *question;
    const struct source *source;
    const u32 *sizes; /* each record's */
    struct store *store;
    struct monitor *monitor;

    struct piece *pieces;
    size_t count;
    size_t capacity;
};

/* The device bytes that `count` records of this mean length and set size are expected to need. With
 * a `size` of 0, it is guessed from the length. */
u64 estimate_bytes(const struct question *question, u64 count, u64 length, u64 size);

/* The bytes that a run of records needs besides, for its traits. */
u64 estimate_values(const struct question *question, const struct source *source,
                    struct records run);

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

#endif
