/* What the radix sort's kernels share. */
#ifndef SSJOIN_PRIMITIVES_LAYOUT_H
#define SSJOIN_PRIMITIVES_LAYOUT_H

#include "types.h"

#define FEW_KEYS 16 /* that a group of sort_few places at a time */

/* One pass cuts the keys into `chunks` of `chunk_size`, and sorts them by key >> shift & mask. */
struct sort_pass {
    u32 count;
    u32 chunks;
    u32 chunk_size;
    u32 shift;
    u32 mask;
};

#endif
