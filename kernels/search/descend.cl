/* Tracks which sets still ask for matches; see src/search/descend.c. */
#include "measure/estimate.cl"
#include "search/layout.h"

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

/* Turns the counts that have reached `top` into NONE. Sets *asking if any has not. */
KERNEL retire_sets(RANGE, u32 top, GLOBAL u32 *counts, GLOBAL u32 *asking)
{
    FOR_EACH (s) {
        if (counts[s] >= top)
            counts[s] = NONE;
        else
            raise_to(asking, 1);
    }
}
