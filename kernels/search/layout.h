/* Indexes, and the way from their tiles to matches. */
#ifndef SSJOIN_SEARCH_LAYOUT_H
#define SSJOIN_SEARCH_LAYOUT_H

#include "corpus/layout.h"
#include "measure/bounds.h"

#define WIDTHS 4                /* signatures have 1, 2, 4 or 8 words of 64 bits */
#define SKETCH_WIDTH 2          /* that of an index's signatures */
#define SCAN_ROOM 1024          /* see scan_sketches.cl */
#define COMMON_QUADS 4          /* of a bitmap; see verify.cl */
#define TILE_COST 32            /* the work of starting a tile, in columns */
#define MAX_FRAGMENTS 32        /* see fragments.cl */
#define MARK_BITS 10            /* of a fragment's mark, below the size of its longest partner */
#define GRAM_WORDS 16           /* of a text's full signature; see grams.cl */
#define LEAST_SIZE_FOR_GRAMS 32 /* a shorter text is as quick to read as that */
#define WEIGHT_LEVELS 64        /* see weighted.cl */

#define COMMON_BYTES ((size_t)16 * COMMON_QUADS)
#define COMMON_TOKENS (128 * COMMON_QUADS - 32)

/* Words of a search's `counters`. */
enum {
    COUNT_PAIRS,                    /* 64 bits */
    COUNT_PASSED = COUNT_PAIRS + 2, /* likewise; see require.cl */
    COUNT_SURVIVORS = COUNT_PASSED + 2,
    COUNT_OVERFLOW, /* the survivors did not fit */
    COUNT_WORDS
};

/* Words of what a sample of the tests finds. */
enum {
    SAMPLED_TESTS,
    SAMPLED_SURVIVORS,                           /* one for each width */
    SAMPLED_TOKENS = SAMPLED_SURVIVORS + WIDTHS, /* theirs, for each width */
    SAMPLE_WORDS = SAMPLED_TOKENS + WIDTHS
};

/* What the threshold means for sets of one size; see measure/bounds.h. */
struct size_rule {
    u32 smallest_partner;
    u32 probe_prefix;
    u32 index_prefix;
    int row_need;
    int column_need;
    int either_need; /* for a pair of which either set may be the larger */
};

/* How texts of one size are cut; see fragments.cl. */
struct cut {
    u32 pitch; /* 0: they have one empty fragment */
    u32 count;
    u32 first; /* the sizes that have this pitch */
    u32 last;
    u32 shortest; /* that its edits can leave of it */
    u32 longest_partner;
};

/* What an answer lets the search skip. The first two are by set, with the first corpus's sets
 * before the second's, and may change between two batches of matches. */
struct skips {
    /* Pairs within a group, and all pairs of a set whose group is NONE. */
    OPTIONAL ARRAY(u32) groups;
    /* Pairs that score below both their floors: FLOOR_SCALE times a score, or an overlap. */
    OPTIONAL ARRAY(u32) floors;
    /* All pairs of those of the first corpus's sets that have NONE here. Not with `groups`. */
    OPTIONAL ARRAY(u32) pending;
};
#define FLOOR_SCALE 65536
#define SCORE_LEVELS 1024 /* that the floors of a descent are chosen from */

#ifdef __OPENCL_VERSION__
INLINE bool is_skipped(struct skips skips, uint2 pair)
{
    if (!skips.groups)
        return false;
    u32 x = skips.groups[pair.x];
    u32 y = skips.groups[pair.y];
    return x == y || max(x, y) == NONE;
}

/* What a score is to exceed: the threshold, or both sets' floors. */
INLINE float wanted_score(struct rule rule, float threshold, struct skips skips, uint2 pair)
{
    if (!skips.floors)
        return threshold;
    float floor = (float)min(skips.floors[pair.x], skips.floors[pair.y]);
    return max(threshold, rule.measure == MEASURE_OVERLAP ? floor : floor / FLOOR_SCALE);
}
#endif

/* Which entries a prefix index has, and their order; see prefix_index.cl. */
struct shape {
    u32 dense;
    u32 grouped;
    u32 buckets; /* of fragments; a power of two */
    u32 unit;    /* see weighted.cl */
    u32 passes;  /* it has the fragments whose numbers leave `pass` when divided by this */
    u32 pass;
};

/* The sets of a prefix index, before they have entries. */
struct set_listing {
    struct sets sets;
    OPTIONAL ARRAY(struct size_rule) rules; /* NULL for vectors */
    OPTIONAL ARRAY(struct cut) cuts;        /* by size, if the entries are fragments */
    OPTIONAL ARRAY(u32) groups;             /* as in struct skips */
    u32 base;                               /* where these sets start in `groups` */
    OPTIONAL ARRAY(u32) order;              /* of the sets, by block and group */
    ARRAY(u32) starts;                      /* of each one's entries, in that order */
    struct shape shape;
};

#ifdef __OPENCL_VERSION__
INLINE u32 listed_set(struct set_listing listing, u32 i)
{
    return listing.order ? listing.order[i] : i;
}

INLINE bool is_listed(struct set_listing listing, u32 s)
{
    return !listing.groups || listing.groups[listing.base + s] != NONE;
}
#endif

struct entries {
    ARRAY(u32) keys; /* the bucket, plus `rest` beyond the index prefix */
    OPTIONAL ARRAY(u32) blocks;
    ARRAY(u32) levels; /* the set's size, or a vector's level; in a grouped index its group */
    ARRAY(u32) sets;
    ARRAY(u32)
    remaining; /* tokens, from the entry's own on; a fragment's mark; a vector's position */
    ARRAY(int2) slacks; /* as a row and as a column; padded */
    ARRAY(u32) bucket_starts;
    u32 count;
    u32 first_token; /* that of bucket 0; 0 in a dense index */
    u32 rest;        /* a power of two, above every bucket */
};

/* One index's entries as rows, against another's, or its own, as columns. */
struct tiles {
    ARRAY(uint2) ranges; /* each row's columns */
    ARRAY(u32) columns;  /* each tile's first */
    ARRAY(u64) starts;   /* the scan of each tile's TILE_COST and columns */
    u64 work;            /* their sum */
    u32 rows;
    u32 count;
};

/* A launch of a filter. A task is `task_size` of the tiles' work. Step i runs task i * stride mod
 * tasks, so that any run of steps is a fair sample of the whole. */
struct filtering {
    struct tiles tiles;
    ARRAY(u64) row_signatures; /* padded */
    ARRAY(int2) row_slacks;
    ARRAY(u64) column_signatures;
    ARRAY(int2) column_slacks;
    ARRAY(uint2) survivors;
    ARRAY(u32) counters;
    u32 capacity; /* of the survivors */
    u32 tasks;
    u32 task_size;
    u32 stride;
    u32 first_step;
    u32 last_step;
};

/* One side of the pairs that are verified. */
struct verify_side {
    ARRAY(struct set) sets;
    ARRAY(uint4) quads;
    OPTIONAL ARRAY(ulong4) commons; /* see verify.cl; of texts, their full signatures */
    ARRAY(u32) entry_sets;
    u32 base; /* where its sets start in struct skips and struct matches */
};

/* One side's sets, once they are in matches. */
struct candidates {
    ARRAY(struct set) sets;
    OPTIONAL ARRAY(struct amount) squares; /* under TF-IDF */
    struct traits traits;
    u32 base;
};

/* Each work-item has `stride` of the words. */
struct scratch {
    ARRAY(u64) words;
    u32 stride;
};

/* What a match's two values of a required column score by. */
struct column_score {
    u32 overlap;
    u32 left_size;
    u32 right_size;
};

/* Pairs of sets, numbered as in struct skips. Those with an overlap of 0 are no match. A pair with
 * one set twice means that the records of that set match each other. */
struct matches {
    ARRAY(uint2) pairs;
    OPTIONAL ARRAY(u32) overlaps;       /* NULL while they are only counted; under TF-IDF, flags */
    OPTIONAL ARRAY(struct amount) dots; /* from the accumulators, each with its score */
    OPTIONAL
    ARRAY(struct column_score) column_scores; /* for each match, one for each requirement */
    u32 requirements;
    u32 count;
    u32 one_way; /* the second set is among the first's best; the other way round comes by itself */
};

#endif
