/* What the accumulators search, and how; see accumulate.cl. */
#ifndef SSJOIN_SEARCH_POSTINGS_H
#define SSJOIN_SEARCH_POSTINGS_H

#include "measure/bounds.h"
#include "search/layout.h"

/* A query's commonest tokens are skipped while they make this share of what a match must have in
 * common: on a GPU of its norm, and on a CPU of the dot product. More leaves fewer additions, and
 * more sums to look at. */
#define SKIPPED_SHARE (GROUP > 1 ? 0.65F : 0.55F)

#define TAIL_LEVELS 12
#define FIRST_TAIL 16 /* tokens */
#define TAIL_SCALE 255

#define PROFILE_BITS (8 * TAIL_LEVELS)

/* On a GPU, level i has the share of a vector's norm that the FIRST_TAIL << i commonest tokens
 * make, rounded up. The last is that of all shared tokens. On a CPU they are a bitmap, in which
 * each token from `first_skipped` sets the bit of its number modulo PROFILE_BITS. */
struct profile {
    float norm;
    u8 tails[TAIL_LEVELS];
};

/* For each token, the sets that have it, once for each time that they do. Sets have *positions*, by
 * block and then norm, which are cut into panels, and those into stretches. */
struct postings {
    ARRAY(u32) sets;                /* by position */
    ARRAY(struct profile) profiles; /* likewise */
    ARRAY(float2) stretch_norms;    /* the least and the greatest of each */
    ARRAY(float2) panel_norms;
    ARRAY(u32) starts;    /* of each token's postings */
    ARRAY(u32) positions; /* those, rising */
    ARRAY(u16) places;    /* the same, as the byte offsets of their sums in a panel; padded */
    ARRAY(u32) directory; /* for each token from `first_listed`, where its panels start and end */
    /* On a CPU, a token from `first_masked` has a mask for each stretch: bit j of lane i is clear
     * if sum 16 * j + i has the token. One from `first_split`, as those and the ones that may be
     * skipped are, has the places of its repeats in a panel first, the third and later copies
     * before the second; see repeat_ends. */
    OPTIONAL ARRAY(ushort16) masks;  /* by token, then stretch */
    OPTIONAL ARRAY(u32) repeat_ends; /* by token, then panel */
    u32 count;                       /* of sets */
    u32 first_masked;
    u32 first_skipped;
    u32 first_doubled; /* see skipped_copies */
    u32 first_split;
    u32 tokens;
    u32 first_listed;
    u32 panels;
    u32 wide;    /* sums have 32 bits, not 16, so a stretch has half as many */
    u32 largest; /* no set has more postings */
};

/* A set to search for, and the positions to search. */
struct query_range {
    u32 set;
    u32 low;
    u32 high;
    u32 home; /* the one that is closest to its norm */
};

/* A launch. Step i takes range i * stride mod count, so that any run of steps is a fair sample. */
struct accumulation {
    ARRAY(struct query_range) ranges;
    struct vectors queries;
    struct vectors partners;
    struct postings postings;
    ARRAY(struct set) partner_sets;
    OPTIONAL ARRAY(u32) member_starts; /* of the partners, with `top` */
    OPTIONAL ARRAY(u32) members;
    OPTIONAL ARRAY(float) best_scores; /* twice `top` for each group */
    ARRAY(float) floors;               /* gets the last of each query's set */
    struct skips skips;
    struct matches matches; /* with the count that they have room for */
    ARRAY(u32) counters;
    struct rule rule;
    u32 query_base; /* as in struct verify_side; the two are equal in a self-join */
    u32 partner_base;
    u32 top; /* 0: all that reach the threshold */
    u32 count;
    u32 stride;
    u32 first_step;
    u32 last_step;
};

/* Words of the counters of sample_overlaps. */
enum {
    SAMPLED_ADDITIONS,
    SAMPLED_MATCHES,
    SAMPLED_WORDS
};

#endif
