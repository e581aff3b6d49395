/* A search finds the matching sets of one corpus, or between a reference and a probe, and hands
 * them to an answer in batches, on the device. */
#ifndef SSJOIN_SEARCH_SEARCH_H
#define SSJOIN_SEARCH_SEARCH_H

#include "search/terms.h"

/* Returns the matching pairs of records, less any that it skipped. */
u64 search_run(const struct search *search);

/* Gives the answer the matches among random pairs, one for every `stride` sets. Before each batch
 * it sets *weight to the number of pairs that one stands for. */
void search_sample(const struct search *search, u32 stride, double *weight);

#endif
