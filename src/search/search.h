/* A search finds the matching sets of one corpus, or between a reference and a probe, and hands
 * them to an answer in batches, on the device. */
#ifndef SSJOIN_SEARCH_SEARCH_H
#define SSJOIN_SEARCH_SEARCH_H

#include "search/terms.h"

/* Returns the matching pairs of records, less any that it skipped. */
u64 search_run(const struct search *search);

#endif
