/* Runs tiles through the filter and the verification, and hands the matches to the search's answer.
 */
#ifndef SSJOIN_SEARCH_SWEEP_H
#define SSJOIN_SEARCH_SWEEP_H

#include "search/batcher.h"
#include "search/prefix_index.h"

struct sweep {
    const struct prefix_index *rows;
    const struct prefix_index *columns;
    struct tiles tiles;
    u32 side; /* of the rows */
};

/* What the sweeps of one search share. Set the first member, and zero the rest. */
struct sweeper {
    struct batcher *batcher;
    struct buffer *commons[2];
    u32 first_common;
};

/* Makes room for the survivors that the plan expects of tiles with this much work. */
void sweeper_prepare(struct sweeper *sweeper, const struct plan *plan, u64 work);

/* Needs signed indexes. Takes the device's progress from `from` to `to`. */
void sweep_tiles(struct sweeper *sweeper, struct sweep sweep, const struct plan *plan, double from,
                 double to);

/* Verifies one column of every `stride`-th row; see kernels/search/seed.cl. */
void sweep_seeds(struct sweeper *sweeper, struct sweep sweep, u32 stride, u32 round);

/* The matches of a self-join's sets with themselves. */
void sweep_copies(struct sweeper *sweeper);

void sweeper_free(struct sweeper *sweeper);

#endif
