/* A match's similarity: exact for comparing, and as a double for the user. */
#ifndef SSJOIN_SINKS_SIMILARITY_H
#define SSJOIN_SINKS_SIMILARITY_H

#include <math.h>

#include "base/util.h"

/* num / den, or for the cosine, its square root. */
struct score {
    u64 num;
    u64 den;
};

static inline struct score score_of(u32 measure, const struct match *match)
{
    u64 c = match->overlap;
    u64 a = match->left_size;
    u64 b = match->right_size;
    switch (measure) {
    case MEASURE_JACCARD:
        return (struct score){c, a + b - c};
    case MEASURE_COSINE:
        return (struct score){c * c, a * b};
    case MEASURE_DICE:
        return (struct score){2 * c, a + b};
    case MEASURE_CONTAINMENT:
        return (struct score){c, min64(a, b)};
    default:
        return (struct score){c, 1};
    }
}

/* The sign of x - y. */
static inline int compare_scores(struct score x, struct score y)
{
    return (int)product_reaches(x.num, y.den, y.num, x.den) -
           (int)product_reaches(y.num, x.den, x.num, y.den);
}

static inline double score_value(u32 measure, struct score score)
{
    double value = (double)(int64_t)score.num / (double)(int64_t)score.den;
    return measure == MEASURE_COSINE ? sqrt(value) : value;
}

#endif
