/* Counts pairs by score, and keeps a few of each bin. Which it keeps depends on their records
 * alone, not on the order in which they come. */
#ifndef SSJOIN_LINK_REVIEW_H
#define SSJOIN_LINK_REVIEW_H

#include "answer/row.h"
#include "base/util.h"
#include "ssjoin.h"

#define BIN_EXAMPLES 10U
#define REVIEW_EXAMPLES (SSJOIN_REVIEW_BINS * BIN_EXAMPLES)

/* Start it zeroed. Once finished, it points into itself. */
struct review {
    ssjoin_review result;
    u8 counts[SSJOIN_REVIEW_BINS];
    struct pair kept[SSJOIN_REVIEW_BINS][BIN_EXAMPLES + 1];
    u64 left[REVIEW_EXAMPLES];
    u64 right[REVIEW_EXAMPLES];
    double similarity[REVIEW_EXAMPLES];
    double confidence[REVIEW_EXAMPLES];
};

/* The pair's confidence, from 0 to 1, chooses its bin. It stands for `count` pairs. */
void review_add(struct review *review, struct pair pair, u64 count);
void review_finish(struct review *review);

#endif
