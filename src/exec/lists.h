/* A list is some of an input's records, by block and then size, with the memory that they need. */
#ifndef SSJOIN_EXEC_LISTS_H
#define SSJOIN_EXEC_LISTS_H

#include "exec/worker.h"
#include "measure/threshold.h"

/* The device bytes that `count` records of this mean length and set size are expected to need. With
 * a `size` of 0, it is guessed from the length. */
u64 estimate_bytes(const struct question *question, u64 count, u64 length, u64 size);

/* The bytes that a run of records needs besides, for its traits. */
u64 estimate_values(const struct question *question, const struct source *source,
                    struct records run);

struct inventory {
    const struct question *question;
    const struct source *source;
    const u32 *sizes;  /* each record's; 0 leaves it out */
    const u32 *blocks; /* the source's, or components, or NULL: only records of one can match */
    struct store *store;
    struct monitor *monitor;
};

struct list {
    struct records records;
    const u64 *weights; /* the device bytes that the records before each need */
};

static inline u64 list_bytes(struct list list)
{
    struct records r = list.records;
    return r.count ? list.weights[r.first + r.count] - list.weights[r.first] : 0;
}

/* The records from `first` up to `last` whose group, of `groups`, is one of the `span` from
 * `group`, round the circle. Groups come from a hash, so that any input spreads evenly. */
struct selection {
    u32 first;
    u32 last;
    u64 groups;
    u64 group;
    u64 span;
};

/* Those of a selection that have one of some sizes, rising; or NULL, with a failure in the monitor.
 */
u32 *select_records(const struct inventory *inventory, struct pool *pool,
                    struct selection selection, struct size_range sizes, u32 *count);

/* These leave failures in the monitor, and then give an empty list. */
struct list make_list(const struct inventory *inventory, struct pool *pool,
                      struct selection selection);
struct list weigh_list(const struct inventory *inventory, struct pool *pool, const u32 *ids,
                       u32 count);

/* Takes the first records that need `bytes`: at least one, and at most `most`. */
struct list list_take(struct list *rest, u64 bytes, u32 most);

#endif
