/* What turns matches of sets into answers about records. */
#ifndef SSJOIN_ANSWER_LAYOUT_H
#define SSJOIN_ANSWER_LAYOUT_H

#include "measure/score.h"
#include "search/layout.h"

/* The sets of a search, numbered as in its matches, with their records as the run numbers them. */
struct roster {
    ARRAY(struct set) sets;
    struct members members;
    u32 count;
    u32 left_records; /* of the run; its other records are of the right input */
};

/* Two records that match. */
struct row {
    u32 left;
    u32 right;
    u32 overlap;
    u32 left_size;
    u32 right_size;
};

/* Which pairs of records a match of two sets becomes. */
struct expansion {
    u32 most;     /* only the first records of each set take part; NONE for all */
    u32 directed; /* a match stands for two, with either set on the left; else the lower record is
                   */
};

enum {
    KEY_LEFT,
    KEY_RIGHT,
    KEY_SCORE
};

/* Up to 32 bits of the order of rows. */
struct sort_key {
    u32 field; /* KEY_* */
    u32 measure;
    u32 digits; /* with `from` and `to`, as for score_digits */
    u32 from;
    u32 to;
};

/* The `depth` highest keys so far of each of some owners; see podium.cl. */
struct podium {
    ARRAY(u32) floors; /* each owner's lowest */
    ARRAY(u32) higher; /* and its depth - 1 others, highest first */
    u32 depth;
};

/* How a set's partners are ranked; see top.cl. */
struct ranking {
    u32 measure;
    u32 reach;       /* no partner that matters is more than this many times as large as the set */
    u32 record_bits; /* in a record's number */
    u32 top;
};

#define MAX_BANDS 42
#define EXAMPLES 3 /* of each band */

#endif
