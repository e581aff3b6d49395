/* One query against a range of an index's signatures, in one launch with nothing to upload. */
#include "search/layout.h"

/* Counts those that differ in at most `most` bits in found[0].x, and lists them after it, each with
 * the `query`, as far as there is room. */
KERNEL scan_sketches(RANGE, GLOBAL const ulong4 *signatures, u64 word0, u64 word1, u64 word2,
                     u64 word3, u32 most, u32 query, GLOBAL uint2 *found)
{
    FOR_EACH (i) {
        ulong4 bits = popcount(signatures[i] ^ (ulong4)(word0, word1, word2, word3));
        if (bits.x + bits.y + bits.z + bits.w > most || PEEK((GLOBAL u32 *)found) >= SCAN_ROOM)
            continue;
        u32 place = atomic_inc((GLOBAL u32 *)found) + 1;
        if (place < SCAN_ROOM)
            found[place] = (uint2)(query, i);
    }
}
