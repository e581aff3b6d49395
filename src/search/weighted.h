/* What a prefix index of weighted vectors needs of its own; see kernels/search/weighted.cl. */
#ifndef SSJOIN_SEARCH_WEIGHTED_H
#define SSJOIN_SEARCH_WEIGHTED_H

#include "corpus/corpus.h"
#include "search/layout.h"

/* The squared weight that flips a bit of a signature. Any is exact. */
u32 weight_unit(struct device *device, const struct corpus *corpus);

/* Puts the entries' keys in the order of their blocks and levels, and returns that order. */
struct buffer *order_by_level(struct device *device, const struct set_listing *listing,
                              struct entries *entries, struct buffer *owners, struct buffer *marks);

#endif
