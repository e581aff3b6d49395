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
    struct plan plan; /* of the search with most work */
};

/* May overwrite the overlaps. Returns whether the search should go on. */
typedef bool take_fn(void *user, struct matches matches);

struct search {
    struct device *device;
    const struct corpus *sides[2]; /* the same twice in a self-join */
    struct rule rule;
    struct tally *tally;
    double share; /* of what is left of the device's progress */

    take_fn *take; /* NULL: only count */
    void *user;
    struct skips skips;
    /* Hearing of a match twice does no harm, and each one tends to merge or drop groups. */
    bool seedable;
    /* Groups merge, and any two sets of the two sides could be compared as well as those across. */
    bool groupable;
};

static inline bool is_self_join(const struct search *search)
{
    return search->sides[0] == search->sides[1];
}

/* Where a side's sets start in the matches. */
static inline u32 side_base(const struct search *search, u32 side)
{
    return side && !is_self_join(search) ? search->sides[0]->sets.count : 0;
}

#endif
