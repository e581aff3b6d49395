/* The search by accumulators; see kernels/search/accumulate.cl. */
#ifndef SSJOIN_SEARCH_ACCUMULATE_H
#define SSJOIN_SEARCH_ACCUMULATE_H

#include "search/batcher.h"

/* Whether the planner expects it to take less than `ms`, for a measure without weights. */
bool accumulators_beat(const struct search *search, double ms);

/* Takes the device's progress from `from` to `to`. */
void search_accumulators(struct batcher *batcher, double from, double to);

#endif
