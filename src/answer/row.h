/* Rows on the host: their scores, their orders, and who takes them. */
#ifndef SSJOIN_ANSWER_ROW_H
#define SSJOIN_ANSWER_ROW_H

#include <math.h>

#include "answer/layout.h"
#include "base/pool.h"

enum row_order {
    AS_FOUND,
    BY_RECORDS,   /* left, then right */
    BY_SCORE,     /* falling, then as BY_RECORDS */
    BY_LEFT_SCORE /* left, falling score, then right */
};

static inline struct score row_score(u32 measure, const struct row *row)
{
    return score_of(measure, row->overlap, row->left_size, row->right_size);
}

/* The similarity, for the user. */
static inline double score_value(u32 measure, struct score score)
{
    double value = (double)(int64_t)score.num / (double)(int64_t)score.den;
    return measure == MEASURE_COSINE ? sqrt(value) : value;
}

static inline bool row_before(enum row_order order, u32 measure, const struct row *x,
                              const struct row *y)
{
    if (order == BY_SCORE || (order == BY_LEFT_SCORE && x->left == y->left)) {
        struct score mine = row_score(measure, x);
        struct score other = row_score(measure, y);
        bool reaches = score_reaches(mine, other);
        if (reaches != score_reaches(other, mine))
            return reaches;
    }
    return x->left != y->left ? x->left < y->left : x->right < y->right;
}

/* Takes rows, some at a time, and may overwrite them. It runs under the monitor's lock if other
 * threads are at work, and may use `pool`. */
struct consumer {
    void (*take)(void *context, struct row *rows, size_t count, struct pool *pool);
    void *context;
};

#endif
