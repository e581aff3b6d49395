/* The search by accumulators; see kernels/search/accumulate.cl. */
#ifndef SSJOIN_SEARCH_ACCUMULATE_H
#define SSJOIN_SEARCH_ACCUMULATE_H

#include "search/batcher.h"

/* Whether the planner expects it to take less than the tiles, which expect `most_matches`. */
bool accumulators_beat(const struct search *search, const struct plan *tiles, double most_matches);

/* Takes the device's progress from `from` to `to`. */
void search_accumulators(struct batcher *batcher, double from, double to);

#endif
