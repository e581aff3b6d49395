/* The bounds of the edit measures, and the score of Jaro-Winkler. Sizes are as in bounds.h, and
 * count code points. */
#ifndef SSJOIN_MEASURE_EDITS_H
#define SSJOIN_MEASURE_EDITS_H

#include "measure/score.h"

#define MAX_TEXT_SIZE 20000 /* one work-item compares two such texts in under a second */

/* A signature holds a text's characters, or its pairs of neighbours. Pairs tell texts apart better,
 * unless the edits can change most of them. */
INLINE u32 signed_gram(struct rule rule)
{
    bool strict = rule.edit_limit || rule.num * 20 >= rule.den * 13;
    return strict && rule.measure != MEASURE_INDEL ? 2 : 1;
}

/* The tokens of a signature that one edit can change. A substitution or a swap changes twice the
 * grams' length, and an insertion one less. */
INLINE u32 edit_change(struct rule rule)
{
    return rule.measure == MEASURE_INDEL ? 1 : 2 * signed_gram(rule);
}

/* The greatest size that can shrink to `size`, by the edits that it may have with a text of up to
 * `other`. */
INLINE u32 longest_partner(struct rule rule, u32 size, u32 other)
{
    u32 low = size;
    for (u32 high = MAX_TEXT_SIZE; low < high;) {
        u32 middle = (low + high + 1) / 2;
        if (middle <= size + allowed_edits(rule, middle, middle < other ? middle : other))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* The "overlap" of a Jaro-Winkler match packs its three counts. */
INLINE u32 winkler_counts(u32 common, u32 swaps, u32 prefix)
{
    return common << 17 | swaps << 3 | prefix;
}

/* As score_of, for any measure that a requirement can have. A prefix counts above 0.7. */
INLINE struct score required_score(u32 measure, u32 c, u64 a, u64 b)
{
    if (measure != MEASURE_JARO_WINKLER)
        return score_of(measure, c, a, b);
    u64 common = c >> 17;
    u64 num = common * common * (a + b) + (common - (c >> 3 & 0x3FFF)) * a * b;
    u64 den = 3 * a * b * common;
    struct score score = {10 * num + (10 * num > 7 * den ? (c & 7) * (den - num) : 0), 10 * den};
    return score;
}

#endif
