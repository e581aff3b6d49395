/* What the host and the kernels of this folder share. */
#ifndef SSJOIN_PARTITION_LAYOUT_H
#define SSJOIN_PARTITION_LAYOUT_H

#include "corpus/fingerprints.h"

#define BLOCK_ROWS 32U
#define MARKS_AHEAD 32U /* that meet_tensor.cl loads at once, also past the last */

struct round {
    struct fingerprint_rule rule;
    ARRAY(struct sketch) sketches;
    ARRAY(u32) parents; /* by record */
    ARRAY(u32) tests;   /* a wide counter */
    ARRAY(u32) keys;
    ARRAY(u32) places; /* of the fingerprints' sketches */
    ARRAY(uint4) folds;
    ARRAY(uint2) columns; /* from, and up to */
    u32 count;
    u32 near; /* columns that a row meets first */
    u32 span; /* of the others, those that it meets in one item */
};

/* The far columns of a round, cut into spans for each block of rows. */
struct spans {
    ARRAY(u32) starts; /* by block */
    ARRAY(u32) chains; /* by column: the number of its chain */
    u32 first;         /* the span of item 0 */
};

#endif
