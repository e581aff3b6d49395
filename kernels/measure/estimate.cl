/* Scores and bounds in floats. They only rule out what misses by more than ROUNDING_MARGIN, and
 * integers decide the rest. */
#include "measure/weighted.h"

#define ROUNDING_MARGIN 0.99997F /* OpenCL keeps the steps before it within a tenth of this */

/* The overlap at which sets of a and b tokens reach `score`, which for the cosine is a square. */
INLINE float overlap_for(u32 measure, float score, float a, float b)
{
    return measure == MEASURE_JACCARD  ? score * (a + b) / (1 + score)
           : measure == MEASURE_COSINE ? sqrt(score * a * b)
           : measure == MEASURE_DICE   ? score * (a + b) / 2
           : is_inclusion(measure)     ? score * min(a, b)
                                       : score;
}

/* The rest is for vectors with the norms x and y, and takes a cosine as it is. A set's norm is the
 * root of its size. */
INLINE float dot_for(u32 measure, float score, float x, float y)
{
    return is_angular(measure) ? score * x * y : overlap_for(measure, score, x * x, y * y);
}

INLINE float estimate_score(u32 measure, float dot, float x, float y)
{
    if (measure == MEASURE_JACCARD)
        return dot / (x * x + y * y - dot);
    return dot / dot_for(measure, 1, x, y);
}

/* The least share of its squares that a vector has in common with any match. */
INLINE float least_share(u32 measure, float score, float x)
{
    return is_angular(measure)          ? score * score
           : measure == MEASURE_JACCARD ? score
           : measure == MEASURE_DICE    ? score / (2 - score)
                                        : score / (x * x);
}

INLINE float estimate_threshold(struct rule rule)
{
    float value = (float)rule.num / (float)rule.den;
    return rule.measure == MEASURE_COSINE ? sqrt(value) : value;
}

/* As weighted_reaches, for a dot product that carries its estimated score. */
INLINE bool estimate_reaches(struct weighted_score score, struct score least)
{
    float value = (float)least.num / (float)least.den;
    return score.dot.value * ROUNDING_MARGIN > value ||
           (score.dot.value >= value * ROUNDING_MARGIN && weighted_reaches(score, least));
}
