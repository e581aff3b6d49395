/* Turns a corpus's vectors into postings; see kernels/search/postings.h. They are only read, and
 * serve any queries with the same ranks, under any threshold. */
#ifndef SSJOIN_SEARCH_INVERT_H
#define SSJOIN_SEARCH_INVERT_H

#include "corpus/corpus.h"

/* The corpus has at least one set. */
struct postings postings_make(struct device *device, const struct corpus *corpus,
                              struct vectors vectors);
void postings_free(struct device *device, struct postings *postings);

#endif
