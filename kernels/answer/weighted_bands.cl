/* The step of histogram.cl that needs a TF-IDF score. */
#include "answer/layout.h"
#include "measure/estimate.cl"

/* Replaces the flag of each match by its band, counted from 1. */
KERNEL find_weighted_bands(RANGE, struct matches matches, struct set_table set_table,
                           GLOBAL const struct score *floors, u32 bands)
{
    FOR_EACH (k) {
        if (matches.overlaps[k] == 0)
            continue;
        uint2 pair = matches.pairs[k];
        struct weighted_score score = {matches.dots[k], set_table.squares[pair.x],
                                       set_table.squares[pair.y]};
        u32 band = 0;
        ROLLED
        for (u32 count = bands; count > 1; count -= count / 2)
            band += estimate_reaches(score, floors[band + count / 2]) ? count / 2 : 0;
        matches.overlaps[k] = band + 1;
    }
}
