/* All threshold arithmetic, in integers.
 *
 * `a` is the size of the larger set of a pair and `b` that of the smaller. Both are from 1 to
 * MAX_SET_SIZE. Fractions have at most 30 bits a part, or 58 for the cosine, so no product
 * overflows. */
#ifndef SSJOIN_BOUNDS_H
#define SSJOIN_BOUNDS_H

#include "types.h"

#define MAX_SET_SIZE (1U << 29)

enum {
    MEASURE_JACCARD,
    MEASURE_COSINE,
    MEASURE_DICE,
    MEASURE_CONTAINMENT,
    MEASURE_OVERLAP,
    MEASURE_COVERS, /* has the bounds of containment, which is never lower */
    MEASURE_TFIDF,  /* sizes bound nothing, and any overlap may match; see weighted.h */
    /* For these, a set is a text, and the "overlap" is one more than the edits; see edits.h. Of the
     * bounds here they have only allowed_edits and smallest_partner. */
    MEASURE_LEVENSHTEIN,
    MEASURE_OSA,
    MEASURE_INDEL,
    MEASURE_JARO_WINKLER /* only in a requirement */
};

INLINE bool compares_texts(u32 measure)
{
    return measure >= MEASURE_LEVENSHTEIN;
}

INLINE bool counts_edits(u32 measure)
{
    return compares_texts(measure) && measure != MEASURE_JARO_WINKLER;
}

INLINE bool is_inclusion(u32 measure)
{
    return measure == MEASURE_CONTAINMENT || measure == MEASURE_COVERS;
}

/* Whether the accumulators know the measure: it has tokens, and no direction. */
INLINE bool can_accumulate(u32 measure)
{
    return !compares_texts(measure) && measure != MEASURE_COVERS;
}

INLINE bool is_angular(u32 measure)
{
    return measure == MEASURE_COSINE || measure == MEASURE_TFIDF;
}

/* The threshold is num / den; for the cosine, that is its square. */
struct rule {
    u64 num;
    u64 den;
    u32 measure;
    u32 slope; /* cosine: 16-bit fraction for column_need. Any value is exact; 2t/(1+t) is tight. */
    u32 edit_limit; /* a match has fewer edits; 0 is no limit */
};

/* The edits that leave two texts a score of 0. */
INLINE u32 edit_span(u32 measure, u32 a, u32 b)
{
    return measure == MEASURE_INDEL ? a + b : a > b ? a : b;
}

INLINE u32 allowed_edits(struct rule rule, u32 a, u32 b)
{
    u32 most = (u32)(edit_span(rule.measure, a, b) * (rule.den - rule.num) / rule.den);
    return most < rule.edit_limit - 1 ? most : rule.edit_limit - 1;
}

INLINE u32 shortest_partner(struct rule rule, u32 a)
{
    u32 b = (u32)divide_up(rule.num * a,
                           rule.measure == MEASURE_INDEL ? 2 * rule.den - rule.num : rule.den);
    if (rule.edit_limit && a - b >= rule.edit_limit)
        b = a - (rule.edit_limit - 1);
    return b ? b : 1;
}

/* The least k up to `limit` with k^power >= value * num / den, where power is 1 or 2. */
INLINE u32 least_reaching(struct rule rule, u64 value, u32 power, u32 limit)
{
    u32 low = 0;
    while (low < limit) {
        u64 k = (low + limit) / 2;
        if (product_reaches(power == 2 ? k * k : k, rule.den, value, rule.num))
            limit = (u32)k;
        else
            low = (u32)k + 1;
    }
    return low;
}

/* Two sets match if they share at least this many tokens. It grows with both sizes. */
INLINE u32 required_overlap(struct rule rule, u32 a, u32 b)
{
    switch (rule.measure) {
    case MEASURE_JACCARD:
        return (u32)divide_up(rule.num * (a + b), rule.num + rule.den);
    case MEASURE_COSINE:
        return least_reaching(rule, (u64)a * b, 2, a);
    case MEASURE_DICE:
        return (u32)divide_up(rule.num * (a + b), 2 * rule.den);
    case MEASURE_CONTAINMENT:
    case MEASURE_COVERS:
        return (u32)divide_up(rule.num * b, rule.den);
    case MEASURE_TFIDF:
        return 1;
    default:
        return (u32)rule.num;
    }
}

/* The least b that can match a. Above a if there is none. */
INLINE u32 smallest_partner(struct rule rule, u32 a)
{
    if (compares_texts(rule.measure))
        return shortest_partner(rule, a);
    switch (rule.measure) {
    case MEASURE_JACCARD:
        return (u32)divide_up(rule.num * a, rule.den);
    case MEASURE_COSINE:
        return least_reaching(rule, a, 1, a);
    case MEASURE_DICE:
        return (u32)divide_up(rule.num * a, 2 * rule.den - rule.num);
    case MEASURE_CONTAINMENT:
    case MEASURE_COVERS:
    case MEASURE_TFIDF:
        return 1;
    default:
        return (u32)rule.num;
    }
}

/* The greatest b up to a whose required overlap is at most `overlap`, or 0. */
INLINE u32 largest_partner(struct rule rule, u32 a, u32 overlap)
{
    if (rule.measure == MEASURE_OVERLAP)
        return overlap >= rule.num ? a : 0;
    if (rule.measure == MEASURE_COSINE) {
        u32 low = 0;
        for (u32 high = a; low < high;) {
            u32 b = (low + high + 1) / 2;
            if (product_reaches((u64)overlap * overlap, rule.den, (u64)a * b, rule.num))
                low = b;
            else
                high = b - 1;
        }
        return low;
    }
    u64 factor = rule.measure == MEASURE_JACCARD ? rule.num + rule.den
                 : rule.measure == MEASURE_DICE  ? 2 * rule.den
                                                 : rule.den;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a threshold is above 0 */
    u64 b = overlap * factor / rule.num;
    if (!is_inclusion(rule.measure))
        b = b > a ? b - a : 0;
    return b < a ? (u32)b : a;
}

/* The first token that a matching pair shares lies in this prefix of its larger set... */
INLINE u32 probe_prefix(struct rule rule, u32 a)
{
    u32 b = smallest_partner(rule, a);
    return b > a ? 0 : a - required_overlap(rule, a, b) + 1;
}

/* ...and in this prefix, which is no longer, of its smaller set. */
INLINE u32 index_prefix(struct rule rule, u32 b)
{
    u32 need = required_overlap(rule, b, b);
    return need > b ? 0 : b - need + 1;
}

/* row_need(a) + column_need(b) <= 2 * required_overlap(a, b) for every b from smallest_partner(a)
 * to a. A bound in two such halves lets a filter test a pair with one addition. */
INLINE int column_need(struct rule rule, u32 b)
{
    switch (rule.measure) {
    case MEASURE_JACCARD:
        return (int)divide_up(2 * rule.num * b, rule.num + rule.den);
    case MEASURE_COSINE:
        return (int)divide_up((u64)rule.slope * b, 1U << 16);
    case MEASURE_DICE:
        return (int)divide_up(rule.num * b, rule.den);
    default: {
        u32 need = required_overlap(rule, b, b);
        return (int)(2 * (need < b ? need : b));
    }
    }
}

/* Rounded down, 2t * sqrt(a * b) less the column's half. */
INLINE int cosine_remainder(struct rule rule, u32 a, u32 b)
{
    return (int)least_reaching(rule, 4 * (u64)a * b, 2, 2 * a) - 1 - column_need(rule, b);
}

INLINE int row_need(struct rule rule, u32 a)
{
    switch (rule.measure) {
    case MEASURE_JACCARD:
        return (int)(2 * rule.num * a / (rule.num + rule.den));
    case MEASURE_COSINE: {
        /* Before rounding, the remainder is concave in b, so it is least at an end. */
        int low = cosine_remainder(rule, a, smallest_partner(rule, a));
        int high = cosine_remainder(rule, a, a);
        return low < high ? low : high;
    }
    case MEASURE_DICE:
        return (int)(rule.num * a / rule.den);
    default:
        return 0;
    }
}

#endif
