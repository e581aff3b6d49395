/* A corpus's sets as vectors; see kernels/corpus/vectors.cl. */
#ifndef SSJOIN_CORPUS_VECTORS_H
#define SSJOIN_CORPUS_VECTORS_H

#include "corpus/corpus.h"

/* With the corpus's weights, if it has any. Writes its `square_bits` to *bits. */
struct vectors vectors_make(struct device *device, const struct corpus *corpus, u32 *bits);

void vectors_free(struct device *device, struct vectors *vectors);

#endif
