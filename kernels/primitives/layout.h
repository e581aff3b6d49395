/* What the radix sort's kernels share. */
#ifndef SSJOIN_PRIMITIVES_LAYOUT_H
#define SSJOIN_PRIMITIVES_LAYOUT_H

#include "layout.h"

/* One pass cuts the keys into `chunks` of `chunk_size`, and sorts them by key >> shift & mask. */
struct sort_pass {
    u32 count;
    u32 chunks;
    u32 chunk_size;
    u32 shift;
    u32 mask;
};

#endif
