/* The cosine of two vectors of whole weights, exactly.
 *
 * A record has at most 2^29 tokens, and a token weighs less than 2^13, so a dot product or a sum of
 * squares has at most 84 bits. Where they have up to SHORT_BITS, as with all but long records, they
 * are an overlap and two sizes of the plain cosine. */
#ifndef SSJOIN_MEASURE_WEIGHTED_H
#define SSJOIN_MEASURE_WEIGHTED_H

#include "measure/big.h"
#include "measure/score.h"

#define WEIGHT_UNIT 256 /* the least weight of a token */
#define SHORT_BITS 31

struct weighted_score {
    struct amount dot;
    struct amount left; /* the sums of their squares */
    struct amount right;
};

INLINE bool is_short(struct weighted_score score)
{
    return ((score.left.low | score.right.low) >> SHORT_BITS | score.left.high |
            score.right.high) == 0;
}

INLINE struct score short_score(struct weighted_score score)
{
    return score_of(MEASURE_COSINE, score.dot.low, score.left.low, score.right.low);
}

INLINE struct big multiply_amounts(struct amount x, struct amount y)
{
    struct big factors[2] = {big_of(x.low), big_of(y.low)};
    factors[0].limbs[2] = x.high;
    factors[1].limbs[2] = y.high;
    return big_product(factors[0], factors[1], 0);
}

/* Whether the cosine itself, not its square, is at least `least`. */
INLINE bool weighted_reaches(struct weighted_score score, struct score least)
{
    struct big sides[2];
    ROLLED
    for (u32 i = 0; i < 4; i++) {
        if (i < 2)
            sides[i] = multiply_amounts(i ? score.left : score.dot, i ? score.right : score.dot);
        sides[i % 2] = big_product(sides[i % 2], big_of(i % 2 ? least.num : least.den), 0);
    }
    return big_compare(sides[0], sides[1]) >= 0;
}

/* As score_digits, of its square. */
INLINE u32 weighted_digits(struct weighted_score score, u32 from, u32 to)
{
    if (is_short(score))
        return score_digits(MEASURE_COSINE, short_score(score), 0, from, to);
    struct big rest = multiply_amounts(score.dot, score.dot);
    struct big den = multiply_amounts(score.left, score.right);
    u32 digits = 0;
    ROLLED
    for (u32 i = 0; i < to; i++)
        digits = digits << 1 | big_next_digit(&rest, den);
    return digits & NONE >> (32 - (to - from));
}

#endif
