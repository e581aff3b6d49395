/* One search of an index. Its steps leave failures in the monitor, unless they say otherwise. */
#ifndef SSJOIN_INDEX_LOOKUP_H
#define SSJOIN_INDEX_LOOKUP_H

#include "exec/worker.h"
#include "index/version.h"

#define FEW_QUERIES 16 /* are taken one by one, and more as a batch */

struct lookup {
    struct version *version; /* prepared */
    struct worker *worker;
    struct answer base; /* with the question, and the queries as the only input */
    struct work work;
    struct vocabulary *vocabulary; /* under weights: the version's frequencies */
};

static inline u32 query_count(const struct lookup *lookup)
{
    return lookup->base.source->records;
}

static inline const struct overrides *overrides_of(const struct lookup *lookup)
{
    return &lookup->worker->device->overrides;
}

static inline bool on_cpu(const struct lookup *lookup)
{
    return lookup->worker->device->limits.type == DEVICE_CPU;
}

/* What to find for each query. */
struct wish {
    struct rule rule;
    u32 top; /* 0: all that reach the threshold */
};

#endif
