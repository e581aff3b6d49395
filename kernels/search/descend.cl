/* The steps between the bands of a descent; see src/search/descend.c and best.c. */
#include "measure/estimate.cl"
#include "search/layout.h"

/* Counts the matches by level of score. `best` is the greatest overlap. */
KERNEL count_levels(RANGE, struct matches matches, u32 measure, u32 best, struct candidates x,
                    struct candidates y, GLOBAL u32 *counts)
{
    FOR_EACH (k) {
        if (matches.overlaps[k] == 0)
            continue;
        uint2 sets = matches.pairs[k] - (uint2)(x.base, y.base);
        struct score exact =
            score_of(measure, matches.overlaps[k], x.sets[sets.x].size, y.sets[sets.y].size);
        float score = (float)exact.num / (float)(measure == MEASURE_OVERLAP ? best : exact.den);
        score = measure == MEASURE_TFIDF    ? matches.dots[k].value
                : measure == MEASURE_COSINE ? sqrt(score)
                                            : score;
        atomic_inc(&counts[(u32)(min(score, 1.0F) * SCORE_LEVELS)]);
    }
}

/* Drops the matches that reach `ceiling`, unless its denominator is 0. Adds the others' partner
 * records to their first set's count. */
KERNEL count_partners(RANGE, struct matches matches, struct rule ceiling, struct candidates x,
                      struct candidates y, u32 top, GLOBAL u32 *counts)
{
    struct score least = {ceiling.num, ceiling.den};
    FOR_EACH (k) {
        if (matches.overlaps[k] == 0)
            continue;
        uint2 pair = matches.pairs[k];
        uint2 sets = pair - (uint2)(x.base, y.base);
        bool known = false;
        if (ceiling.den && ceiling.measure == MEASURE_TFIDF) {
            struct weighted_score score = {matches.dots[k], x.squares[sets.x], y.squares[sets.y]};
            known = estimate_reaches(score, least);
        } else if (ceiling.den) {
            known =
                is_match(ceiling, matches.overlaps[k], x.sets[sets.x].size, y.sets[sets.y].size);
        }
        if (known)
            matches.overlaps[k] = 0;
        else if (PEEK(&counts[sets.x]) < top)
            atomic_add(&counts[sets.x], min(y.sets[sets.y].records - (pair.x == pair.y), top));
    }
}

/* Turns the counts that have reached `top` into NONE. Sets *any_left if any has not. */
KERNEL retire_sets(RANGE, u32 top, GLOBAL u32 *counts, GLOBAL u32 *any_left)
{
    FOR_EACH (s) {
        if (counts[s] >= top)
            counts[s] = NONE;
        else
            raise_to(any_left, 1);
    }
}
