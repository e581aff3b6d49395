/* What the host and the kernels of this folder share. */
#ifndef SSJOIN_PARTITION_LAYOUT_H
#define SSJOIN_PARTITION_LAYOUT_H

#include "corpus/fingerprints.h"

#define ROUND_WIDTH 1 /* the filter gets the sketches' signatures in 2^width words */

/* The fingerprints of some bins, as the rows and the columns of tiles. They are sorted by key, and
 * within that the leads come first. */
struct round {
    struct fingerprint_rule rule;
    ARRAY(struct sketch) sketches;
    ARRAY(u32) parents; /* by record */
    ARRAY(u32) keys;    /* the lowest bit is clear for a lead */
    ARRAY(u32) places;  /* of the fingerprints' sketches */
    /* If there are these, the roots that their records had when they were sorted by those too. */
    OPTIONAL ARRAY(u32) groups;
    u32 count;
    u32 most_leads; /* as in struct connecting */
};

#endif
