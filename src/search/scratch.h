/* Room for the work-items that compare pairs of texts. */
#ifndef SSJOIN_SEARCH_SCRATCH_H
#define SSJOIN_SEARCH_SCRATCH_H

#include "corpus/corpus.h"
#include "search/layout.h"

struct workspace {
    struct scratch scratch; /* to be freed */
    u32 pairs;              /* that one FOR_RANGE may take; at least 1 */
    u64 weight;             /* of one of those */
};

/* For `count` pairs of x's and y's sets. */
struct workspace workspace_new(struct device *device, u32 measure, const struct corpus *x,
                               const struct corpus *y, u32 count);

#endif
