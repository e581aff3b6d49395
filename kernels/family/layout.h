/* What the host and family/relate.cl share. */
#ifndef SSJOIN_FAMILY_LAYOUT_H
#define SSJOIN_FAMILY_LAYOUT_H

#include "corpus/clues.h"

#define BLOCK_ROWS 32U

struct round {
    struct clue_rule rule;
    ARRAY(struct card) cards;
    ARRAY(u32) parents; /* by record */
    ARRAY(u32) tests;   /* a wide counter */
    ARRAY(u32) keys;
    ARRAY(u32) places; /* of the clues' cards */
    ARRAY(uint4) folds;
    ARRAY(uint2) columns; /* from, and up to */
    u32 count;
    u32 near; /* columns that a row meets first */
    u32 span; /* of the others, those that it meets in one item */
};

#endif
