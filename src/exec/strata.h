/* Cuts a run into *strata*: overlapping ranges of sizes, of which one has both sets of any match.
 * The components of each can then be found alone. */
#ifndef SSJOIN_EXEC_STRATA_H
#define SSJOIN_EXEC_STRATA_H

#include "measure/threshold.h"

#define MAX_STRATA 64

struct stratum {
    struct size_range sizes;
    double share; /* of the run's tokens */
};

struct strata {
    struct stratum each[MAX_STRATA];
    u32 count;
    double total; /* of the shares */
};

/* From the sizes of a sample, which it sorts. None has more than `share` of the tokens, nor all
 * together more than twice the tokens and a half; else there are none. */
struct strata cut_strata(struct rule rule, u32 *sizes, u32 count, double share);

#endif
