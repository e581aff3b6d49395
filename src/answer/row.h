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

/* A row as the user gets it. */
struct pair {
    u64 left;
    u64 right;
    double similarity;
    double confidence;
};

/* How to read a run's rows. */
struct row_format {
    u32 measure;
    u32 limbs;         /* see struct row */
    u32 column_scores; /* the last of those */
};

static inline struct weighted_score row_weights(struct row_format format, const struct row *row)
{
    return weighted_row(row, format.limbs - format.column_scores);
}

static inline size_t row_bytes(struct row_format format)
{
    return format.limbs * sizeof(struct row);
}

static inline struct score row_score(u32 measure, const struct row *row)
{
    return score_of(measure, row->overlap, row->left_size, row->right_size);
}

static inline double amount_double(struct amount x)
{
    return (double)x.high * 0x1P64 + (double)x.low;
}

static inline double score_value(u32 measure, struct score score)
{
    double value = (double)(int64_t)score.num / (double)(int64_t)score.den;
    return measure == MEASURE_COSINE ? sqrt(value) : value;
}

/* The similarity, for the user. */
static inline double row_similarity(struct row_format format, const struct row *row)
{
    if (format.measure == MEASURE_TFIDF) {
        struct weighted_score score = row_weights(format, row);
        double dot = amount_double(score.dot);
        double square = dot * dot / (amount_double(score.left) * amount_double(score.right));
        return square < 1 ? sqrt(square) : 1;
    }
    return score_value(format.measure, row_score(format.measure, row));
}

/* `least` is as a rule's fraction: for the plain cosine, a square. */
static inline bool row_reaches(struct row_format format, const struct row *row, struct score least)
{
    return format.measure == MEASURE_TFIDF ? weighted_reaches(row_weights(format, row), least)
                                           : score_reaches(row_score(format.measure, row), least);
}

static inline int compare_scores(struct score x, struct score y)
{
    return (int)score_reaches(x, y) - (int)score_reaches(y, x);
}

/* The sign of x - y. */
int compare_weighted(struct weighted_score x, struct weighted_score y);

static inline bool row_before(enum row_order order, struct row_format format, const struct row *x,
                              const struct row *y)
{
    if (order == BY_SCORE || (order == BY_LEFT_SCORE && x->left == y->left)) {
        int sign = format.measure == MEASURE_TFIDF
                       ? compare_weighted(row_weights(format, x), row_weights(format, y))
                       : compare_scores(row_score(format.measure, x), row_score(format.measure, y));
        if (sign)
            return sign > 0;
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
