/* Turns each record's token slots into a sorted set. The two long steps are written for either kind
 * of device, in sets_cpu.cl and sets_gpu.cl. Each of their groups takes a window, and leaves its
 * records of over LONG_RECORD slots to long_sets.cl and the radix sort.
 *
 * find_repeats writes NONE over each token that its record has had before, or for a multiset, how
 * often that was to `repeats`. It writes the sizes, which start zeroed.
 *
 * sort_sets writes the ranks of each record, rising, to its place among the sorted ones. They are
 * distinct, or else it has their `repeats`. */
#include "corpus/layout.h"

/* Empties the records that have no block, and writes STATUS_LARGEST. */
KERNEL find_largest(RANGE, OPTIONAL GLOBAL const u32 *blocks, GLOBAL u32 *sizes, GLOBAL u32 *status)
{
    u32 largest = 0;
    FOR_EACH (r) {
        if (blocks && blocks[r] == NONE)
            sizes[r] = 0;
        largest = max(largest, sizes[r]);
    }
    raise_to(&status[STATUS_LARGEST], largest);
}

/* Takes the sorted records. Writes the quads that each needs, and each record's place among them.
 */
KERNEL count_quads(RANGE, GLOBAL const u32 *sizes, GLOBAL const u32 *order, GLOBAL u32 *quads,
                   GLOBAL u32 *places)
{
    FOR_EACH (k) {
        quads[k] = (sizes[k] + 3) / 4;
        places[order[k]] = k;
    }
}
