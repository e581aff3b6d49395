/* A match's similarity, exactly: as a fraction to compare, and as binary digits to sort by. */
#ifndef SSJOIN_MEASURE_SCORE_H
#define SSJOIN_MEASURE_SCORE_H

#include "measure/bounds.h"

/* num / den, or for the cosine, its square root. */
struct score {
    u64 num;
    u64 den;
};

/* Of a left set of a tokens and a right one of b, with c in common. */
INLINE struct score score_of(u32 measure, u64 c, u64 a, u64 b)
{
    struct score score = {c, 1};
    if (measure == MEASURE_JACCARD) {
        score.den = a + b - c;
    } else if (measure == MEASURE_COSINE) {
        score.num = c * c;
        score.den = a * b;
    } else if (measure == MEASURE_DICE) {
        score.num = 2 * c;
        score.den = a + b;
    } else if (measure == MEASURE_CONTAINMENT) {
        score.den = a < b ? a : b;
    } else if (measure == MEASURE_COVERS) {
        score.den = b;
    } else if (compares_texts(measure)) {
        score.den = edit_span(measure, (u32)a, (u32)b);
        score.num = score.den + 1 - c;
    }
    return score;
}

INLINE bool score_reaches(struct score x, struct score y)
{
    return product_reaches(x.num, y.den, y.num, x.den);
}

INLINE bool is_match(struct rule rule, u32 c, u32 a, u32 b)
{
    struct score threshold = {rule.num, rule.den};
    return score_reaches(score_of(rule.measure, c, a, b), threshold);
}

/* The overlap of a set with itself. */
INLINE u32 own_overlap(u32 measure, u32 size)
{
    return compares_texts(measure) ? 1 : size;
}

INLINE bool matches_itself(struct rule rule, u32 size)
{
    return rule.measure != MEASURE_OVERLAP || size >= rule.num;
}

/* How many binary digits tell all scores apart, for sets of up to a and b tokens. Two fractions
 * differ by at least one over the product of their denominators. */
INLINE u32 score_digit_count(u32 measure, u64 a, u64 b)
{
    return measure == MEASURE_OVERLAP  ? bit_length(a < b ? a : b)
           : measure == MEASURE_COSINE ? 2 * bit_length(a * b)
                                       : 2 * bit_length(a + b);
}

/* Of those `digits`, the ones from `from` up to `to`, at most 32. A score of 1 has all of them set,
 * and an overlap is its own digits. The denominator is below 2^62. */
INLINE u32 score_digits(u32 measure, struct score score, u32 digits, u32 from, u32 to)
{
    u64 mask = ((u64)1 << (to - from)) - 1;
    if (measure == MEASURE_OVERLAP)
        return (u32)(score.num >> (digits - to) & mask);
    if (score.num == score.den)
        return (u32)mask;
    u64 quotient = 0;
    /* Floats give 16 digits to within one, and the remainder, modulo 2^64, tells which. */
    for (u32 left = to; left > 0;) {
        u32 step = left < 16 ? left : 16;
        u32 digit = (u32)((float)(i64)score.num / (float)(i64)score.den * (float)(1U << step));
        i64 rest = (i64)((score.num << step) - digit * score.den);
        int error = (rest >= (i64)score.den) - (rest < 0);
        score.num = (u64)(rest - error * (i64)score.den);
        quotient = quotient << step | (digit + (u32)error);
        left -= step;
    }
    return (u32)(quotient & mask);
}

#endif
