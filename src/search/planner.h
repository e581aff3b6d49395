/* Chooses the plan, the filter kernel and the signature width. Pure functions of a device's limits
 * and of what a sample of the work showed. Any choice gives the same answer. */
#ifndef SSJOIN_SEARCH_PLANNER_H
#define SSJOIN_SEARCH_PLANNER_H

#include "device/tuning.h"
#include "search/layout.h"

#define ENTRY_BYTES 64 /* on the device, about */

struct plan {
    struct shape shape;
    bool tensor;
    u32 width;        /* a signature has 2^width words */
    double ms;        /* expected; 0 if there is no plan */
    double survivors; /* expected */
    bool accumulates; /* and so has no shape, width or tensor */
};

/* The indexes of one search, before they have signatures. */
struct workload {
    struct shape shape;
    u64 entries;
    double tile_tests;              /* rows times columns, over all tiles */
    double range_tests;             /* of those, the ones inside their row's range */
    double survivors[WIDTHS];       /* with 1, 2, 4 and 8 words */
    double survivor_tokens[WIDTHS]; /* the sum of their larger sets' sizes */
};

/* A search by the accumulators. */
struct accumulator_load {
    double postings;
    double queries;
    double sums; /* that are scanned */
    double additions;
    double matches;
    double size; /* of a set */
};

struct planner {
    const struct limits *limits;
    const struct overrides *overrides;
    bool tensor; /* is there to be used */
};

/* The fastest way to run `load` whose signatures fit in `free_bytes`, or else the smallest. */
struct plan plan_filter(const struct planner *planner, const struct workload *load, u64 free_bytes);

/* For signatures that have their width already. */
struct plan plan_at_width(const struct planner *planner, const struct workload *load, u32 width);

/* How many places to sample among `tile_tests`. */
u32 plan_samples(const struct planner *planner, double tile_tests);

/* Whether a dense index of `sets`, with at least so many `tests`, could beat `best` by enough to
 * pay for a look at it. */
bool plan_should_try_dense(const struct planner *planner, const struct plan *best, u64 sets,
                           double tests);

/* Likewise for about `entries` in buckets. */
bool plan_should_try_buckets(const struct planner *planner, const struct plan *best, u64 entries);

/* The ms that drafting so many takes, and whether a dense index is likely to beat any with them. */
double plan_drafting(const struct planner *planner, u64 entries);
bool plan_dense_may_beat(const struct planner *planner, u64 entries, u64 sets, double tests);

/* A search by edits. */
struct text_load {
    struct rule rule;
    u64 sets;
    u32 mean_size;
    u32 largest;
};

/* About how many entries its fragments are, or 0 if they cannot serve; and in how many passes. */
u64 plan_fragments(struct text_load load);
u32 plan_passes(struct text_load load, u64 free_bytes);

/* Whether so many pairs match that to verify a few for each entry, and draft again, costs less. */
bool plan_should_seed(const struct planner *planner, const struct workload *load);

/* The filter on stored sketches. */
struct plan plan_sketch_filter(const struct planner *planner, u64 queries, u64 records);

/* Whether that beats preparing the records' `text` bytes. */
bool plan_should_filter_sketches(const struct planner *planner, u64 queries, u64 records, u64 text);

/* A run that is many units, and what a sample showed of one way to find its components. */
struct component_load {
    double text;  /* bytes */
    double loads; /* how many times it fills the device */
    u32 devices;  /* that share the pass, if the host keeps the fingerprints */
    u32 threads;  /* of the host */
    double fingerprints;
    double tests;
    double largest; /* the share of the records that one component has */
    double
        kept; /* the share whose fingerprints the device keeps: over 1 with strata, else 1 or 0 */
};

/* The expected ms with components, and with pairs of parts. */
double plan_components(const struct planner *planner, const struct component_load *load);
double plan_parts(const struct planner *planner, double text, double loads);

struct plan plan_accumulators(const struct planner *planner, const struct accumulator_load *load);

/* Whether those fit, and are sure enough to take less than the tiles' `ms`. */
bool plan_should_accumulate(const struct planner *planner, const struct accumulator_load *load,
                            double ms, u64 free_bytes);

#endif
