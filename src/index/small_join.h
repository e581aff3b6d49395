/* A join of a few rows with a small table takes the path of a few queries, with no launch. */
#ifndef SSJOIN_INDEX_SMALL_JOIN_H
#define SSJOIN_INDEX_SMALL_JOIN_H

#include "index/lookup.h"
#include "index/shortlist.h"

/* Whether the host may be faster than the device, for a lookup whose source has both inputs. */
bool small_join_suits(const struct lookup *lookup);

/* Sketches the right input by `sketched`, and finishes a list whose pairs have its rows. False if
 * the device should join them after all, which also finds and words any bad input. */
bool small_join_list(struct lookup lookup, struct tokenization sketched, struct shortlist *list);

#endif
