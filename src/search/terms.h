/* What a search is to find, and who hears of it. */
#ifndef SSJOIN_SEARCH_TERMS_H
#define SSJOIN_SEARCH_TERMS_H

#include "corpus/corpus.h"
#include "search/planner.h"

/* For the statistics. */
struct tally {
    u64 units;
    u64 retries; /* of units and launches that did not fit */
    u64 pairs;
    u64 sets;
    u64 entries;
    u64 tests;
    u64 survivors;
    u64 peak_bytes;
    u64 text_bytes; /* that units have read */
    u64 fingerprints;
    u64 connected; /* records in a component with others */
    u64 strata;    /* that were planned for the device; 0 for a spool on the host */
    bool by_parts;
    struct plan plan; /* of the search with most work */
};

/* What a match must reach in another column. */
struct requirement {
    struct rule rule;
    struct tokenization tokenization;
    bool may_be_missing;
};

/* May overwrite the overlaps. Returns whether the search should go on. */
typedef bool take_fn(void *user, struct matches matches);

struct search {
    struct device *device;
    const struct corpus *sides[2]; /* the same twice in a self-join */
    u32 bases[2];                  /* where their sets start in the matches */
    struct rule rule;
    struct tally *tally;
    double share; /* of what is left of the device's progress */
    const struct requirement *requirements;
    u32 requirement_count;
    u32 earlier_keys; /* a pair that agrees on one of these is not wanted again */

    take_fn *take; /* NULL: only count */
    void *user;
    struct skips skips;
    /* If not 0, only each set's best matches are wanted: those of the first side's sets, and with
     * `both_ways` the second's, up to this many records. The corpora have members. */
    u32 top;
    bool both_ways;
    /* May be NULL; else those of the second side, which then has vectors too. */
    const struct postings *postings;
    /* Hearing of a match twice does no harm, and each one tends to merge or drop groups. */
    bool seedable;
    /* Groups merge, and any two sets of the two sides could be compared as well as those across. */
    bool groupable;
};

static inline struct planner planner_of(const struct device *device)
{
    return (struct planner){&device->limits, &device->overrides, device->tensor};
}

static inline bool is_self_join(const struct search *search)
{
    return search->sides[0] == search->sides[1];
}

static inline double set_pairs(const struct search *search)
{
    return (double)search->sides[0]->sets.count * search->sides[1]->sets.count /
           (is_self_join(search) ? 2 : 1);
}

/* Under TF-IDF, the bits in the largest sum of squares. */
static inline u32 square_bits(const struct search *search)
{
    return (u32)max64(search->sides[0]->square_bits, search->sides[1]->square_bits);
}

static inline u64 set_count(const struct search *search)
{
    return search->sides[0]->sets.count +
           (is_self_join(search) ? 0 : (u64)search->sides[1]->sets.count);
}

/* Whether verified pairs may still be dropped for their traits. */
static inline bool checks_traits(const struct search *search)
{
    return search->requirement_count || search->earlier_keys;
}

/* Whether matches are written down, and not only counted. */
static inline bool keeps_matches(const struct search *search)
{
    return search->take || checks_traits(search);
}

static inline struct candidates candidates_of(const struct search *search, u32 side)
{
    const struct corpus *corpus = search->sides[side];
    return (struct candidates){corpus->sets.at, corpus->vectors.squares, corpus->traits,
                               search->bases[side]};
}

#endif
