/* Chooses the cut. The more of the smaller input is linked, the likelier its other records are to
 * have a partner too, and the less it takes to believe one: the cut falls from BELIEVED with the
 * square of the share that is still unlinked. */
#include "link/steps.h"

#define CAUTION 10.0 /* unlinked rows are imagined besides, since a few rows prove little */

static u32 count_originals(const struct linking *linking, u32 side)
{
    u32 count = 0;
    for (u32 row = 0; row < linking->rows[side]; row++)
        count += is_original(linking, side, row);
    return count;
}

/* Counts the originals of `side` by the confidence of their best link, up to BELIEVED. Both arrays
 * are zeroed. */
static void count_by_confidence(const struct linking *linking, u32 side, u32 *best, u32 *counts)
{
    for (u32 left = 0; left < linking->rows[0]; left++) {
        const struct candidate *partner = &linking->partners[left];
        if (partner->confidence == 0)
            continue;
        u32 *held = &best[linking->originals[record_of(linking, side, side ? partner->row : left)]];
        *held = (u32)clamp64(partner->confidence, *held, BELIEVED);
    }
    for (u32 row = 0; row < linking->rows[side]; row++)
        counts[best[row]]++;
}

u32 choose_cut(struct linking *linking)
{
    u32 originals[2] = {count_originals(linking, 0), count_originals(linking, 1)};
    /* A shortlist stands for more originals than the left has. */
    u32 side = originals[1] < originals[0] && !linking->base.source->right_rows;
    u32 *best = answer_array(&linking->base, linking->rows[side], sizeof(u32));
    u32 *counts = answer_array(&linking->base, BELIEVED + 1, sizeof(u32));
    if (!best || !counts)
        return CERTAIN;
    count_by_confidence(linking, side, best, counts);
    u32 cut = BELIEVED;
    for (u32 unlinked = originals[side]; cut > 1; cut--) {
        unlinked -= counts[cut];
        double share = (unlinked + CAUTION) / (originals[side] + CAUTION);
        if (cut - 1 < BELIEVED * share * share)
            break;
    }
    return cut;
}
