/* What the host's loops over an index's records run with. */
#ifndef SSJOIN_INDEX_WORK_H
#define SSJOIN_INDEX_WORK_H

#include "base/monitor.h"
#include "base/store.h"
#include "corpus/tokenizer.h"

/* The memory of one index. Its parts have a store each, since any thread may make or free one. */
struct allowance {
    struct store limits; /* only the first members are set */
    _Atomic u64 held;
};

/* A store with what is left. */
static inline struct store allowance_store(const struct allowance *allowance)
{
    return (struct store){.budget = allowance->limits.budget -
                                    min64(allowance->held, allowance->limits.budget),
                          .directory = allowance->limits.directory,
                          .window = allowance->limits.window};
}

struct work {
    struct allowance *allowance;
    struct pool *pool;       /* NULL: a long loop starts threads of its own */
    struct monitor *monitor; /* hears of progress between rounds, and may cancel; or NULL */
    ssjoin_error *error;
};

/* One thread's part in a loop. */
struct work_lane {
    struct tokenizer *tokenizers; /* two */
    size_t number;
    ssjoin_error *error;
};

/* Takes the items from `first` up to `last`. A failure is left in the lane's error. */
typedef bool step_fn(void *context, struct work_lane *lane, u64 first, u64 last);

struct work_loop {
    u64 items;
    u64 step; /* items for a thread at a time */
    step_fn *run;
    void *context;
    void (*rest)(void *context); /* may be NULL; runs between rounds, to drop pages */
    double progress;             /* its share of the call's */
};

/* loop_run, with tokenizers for each thread. */
bool work_run(const struct work *work, struct work_loop loop);

/* The step for items that are `bytes` of text in all. */
u64 step_for(u64 items, u64 bytes);

/* For a failed step: says which record its bad input is. Returns false. */
static inline bool blame(ssjoin_error *error, u32 input, u64 record)
{
    if (error->status == SSJOIN_ERROR_INPUT) {
        error->input = input;
        error->record = record;
    }
    return false;
}

#endif
