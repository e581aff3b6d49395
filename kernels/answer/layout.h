/* What turns matches of sets into answers about records. */
#ifndef SSJOIN_ANSWER_LAYOUT_H
#define SSJOIN_ANSWER_LAYOUT_H

#include "measure/weighted.h"
#include "search/layout.h"

/* The sets of a search, numbered as in its matches, with their records as the run numbers them. */
struct set_table {
    ARRAY(struct set) sets;
    OPTIONAL ARRAY(struct amount) squares; /* under TF-IDF */
    struct members members;
    u32 count;
    u32 left_records; /* of the run; its other records are of the right input */
};

/* Two records that match. Under TF-IDF it has their dot product and their sums of squares, and is
 * followed by as many more of these as those have higher words: a row has one to MAX_LIMBS of
 * them. One more follows with each requirement's column score. */
struct row {
    u32 left;
    u32 right;
    u32 overlap;
    u32 left_size;
    u32 right_size;
};

#define MAX_LIMBS 3

INLINE u32 amount_limb(struct amount x, u32 limb)
{
    return limb < 2 ? (u32)(x.low >> 32 * limb) : x.high;
}

INLINE struct weighted_score weighted_row(GLOBAL const struct row *row, u32 limbs)
{
    struct weighted_score score = {
        {row->overlap, 0, 0}, {row->left_size, 0, 0}, {row->right_size, 0, 0}};
    if (limbs > 1) {
        score.dot.low |= (u64)row[1].overlap << 32;
        score.left.low |= (u64)row[1].left_size << 32;
        score.right.low |= (u64)row[1].right_size << 32;
    }
    if (limbs > 2) {
        score.dot.high = row[2].overlap;
        score.left.high = row[2].left_size;
        score.right.high = row[2].right_size;
    }
    return score;
}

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

/* The `depth` highest keys so far of each of some owners; see top_k.cl. */
struct top_k {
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
struct top_lists {
    ARRAY(struct row) rows;
    ARRAY(u32) spans;   /* where each set's start and end */
    ARRAY(u32) records; /* the set table's members, rising */
    ARRAY(u32) sets;    /* of each of those */
    ARRAY(u32) selves;  /* where each is in its set's list, or past its end */
    ARRAY(u64) places;  /* of each one's rows */
    u32 count;          /* of members */
    u32 limbs;
};

#define MAX_BANDS 42
#define EXAMPLES 3 /* of each band */

#endif
