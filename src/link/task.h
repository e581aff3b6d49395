/* What every step of a link works with. Steps leave failures in the monitor, and their arrays
 * belong to the run's store. */
#ifndef SSJOIN_LINK_TASK_H
#define SSJOIN_LINK_TASK_H

#include "base/monitor.h"
#include "base/store.h"
#include "corpus/source.h"

#define LINK_LANES POOL_MAX_THREADS

struct link_task {
    const ssjoin_options *options; /* for their labels, requirements and missing words */
    const struct source *source;
    struct store *store;
    struct pool *pool;
    struct monitor *monitor;
    double share; /* of the run's progress */
    u64 need;     /* the memory that it is expected to take */
    u32 budget;   /* postings for each record, in place of those that the input's size gives */
};

/* A link reads its arrays at random, so they cannot go to temporary files. This fails if `need`
 * is more than the limit leaves, and else gives the store all of that. */
bool reserve_memory(struct link_task *task, u64 need);

/* Zeroed, or NULL once the run has failed, as it does if the array would exceed the limit. */
void *link_array(const struct link_task *task, u64 count, size_t size);

/* Some items of a loop. No two threads are in one lane at the same time. */
struct link_range {
    u32 first;
    u32 last;
    u32 lane;
};

typedef void link_range_fn(void *context, struct link_range range);

struct link_loop {
    u32 items;
    u32 grain;       /* items in a range, which starts at a multiple of this */
    double progress; /* the loop's share of the task */
};

/* Runs a loop on the pool, and lets the user cancel it. False once the run has failed. */
bool link_for(const struct link_task *task, struct link_loop loop, link_range_fn *fn,
              void *context);

#endif
