/* Picks one of each row's columns at random. Where most of those match, they are enough to tell an
 * answer which sets belong together, in linear time. */
#include "search/layout.h"

/* The keys that order a listing's sets by group. */
KERNEL list_groups(RANGE, struct set_listing listing, GLOBAL u32 *keys)
{
    FOR_EACH (s)
        keys[s] = listing.groups[listing.base + s];
}

KERNEL pick_seeds(RANGE, struct tiles tiles, u32 first_seed, u32 stride, u32 round,
                  GLOBAL uint2 *pairs)
{
    FOR_EACH (k) {
        u32 row = (first_seed + k) * stride;
        uint2 range = tiles.ranges[row];
        u32 column = range.x + scale_bits(mix_bits(mix_bits(row) + round), range.y - range.x);
        pairs[k] = (uint2)(range.x < range.y ? row : NONE, column);
    }
}
