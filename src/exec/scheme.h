/* Chooses the fingerprints by which a run's components are found, from samples of its records. */
#ifndef SSJOIN_EXEC_SCHEME_H
#define SSJOIN_EXEC_SCHEME_H

#include "exec/strata.h"
#include "exec/worker.h"
#include "partition/spool.h"

/* A scheme to find the components. Start it zeroed, but for the spool's store. */
struct scheme {
    struct spool spool;
    u8 *commonness; /* the request's, if it is in that store */
    double ms;
    u64 sketches; /* that the run is expected to have */
    u64 fingerprints;
    struct strata strata; /* whose spools fit the device; with none, the one spool is on the host */
};

/* The run, of which the worker's source may be only a sample. */
struct extent {
    double loads;   /* how many times it fills the device */
    u32 scale;      /* its records for each of the source's */
    u32 devices;    /* that could share the pass */
    bool is_spread; /* over machines, between whose hosts the fingerprints travel */
};

/* The fastest of two schemes, or NULL if pairs of parts would be. Leaves failures in the monitor.
 */
struct scheme *choose_scheme(struct worker *worker, struct extent extent, struct scheme schemes[2]);

/* What to be ready for, where a sample promises `count`. */
static inline u64 with_margin(u64 count)
{
    return count + count / 8 + 64;
}

void scheme_free(struct scheme *scheme);

/* The share of the records that the largest of some blocks has. */
double largest_share(struct answer *answer, const u32 *blocks, u32 records, u32 count);

#endif
