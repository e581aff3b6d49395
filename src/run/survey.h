/* Chooses the clues by which a run's families are found, from samples of its records. */
#ifndef SSJOIN_RUN_SURVEY_H
#define SSJOIN_RUN_SURVEY_H

#include "run/strata.h"
#include "run/worker.h"

/* A way to find the families. Start it zeroed, but for the pile's store. */
struct way {
    struct pile pile;
    u16 *counts; /* the request's, if they are in that store */
    double ms;
    u64 cards; /* that the run is expected to have */
    u64 clues;
    struct strata strata; /* whose piles fit the device; with none, the one pile is on the host */
};

/* The run, of which the worker's source may be only a sample. */
struct extent {
    double loads;   /* how many times it fills the device */
    u32 scale;      /* its records for each of the source's */
    bool is_spread; /* over machines, between whose hosts the clues travel */
};

/* The fastest of two ways, or NULL if pairs of parts would be. Leaves failures in the monitor. */
struct way *survey(struct worker *worker, struct extent extent, struct way ways[2]);

/* What to be ready for, where a sample promises `count`. */
static inline u64 with_margin(u64 count)
{
    return count + count / 8 + 64;
}

void way_free(struct way *way);

/* The share of the records that the largest of some blocks has. */
double largest_share(struct answer *answer, const u32 *blocks, u32 records, u32 count);

#endif
