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
    u32 most; /* only the first records of each set take part; NONE for all */
    /* A match stands for two, with either set on the left. A row's `left` is then that set, and its
     * `right` each of the other's records. Otherwise `left` is the lower of two records. */
    u32 directed;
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

/* Directed rows, sorted and cut, on their way to each record of their left set; see top.cl. */
struct shortlists {
    ARRAY(struct row) rows;
    ARRAY(u32) spans;   /* where each set's start and end */
    ARRAY(u32) records; /* the roster's members, rising */
    ARRAY(u32) sets;    /* of each of those */
    ARRAY(u32) selves;  /* where each is in its set's list, or past its end */
    ARRAY(u64) places;  /* of each one's rows */
    u32 count;          /* of members */
};

#define MAX_BANDS 42
#define EXAMPLES 3 /* of each band */

#endif
