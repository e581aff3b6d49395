/* Builds corpora. Failures are left in the device. */
#ifndef SSJOIN_CORPUS_BUILD_H
#define SSJOIN_CORPUS_BUILD_H

#include "corpus/corpus.h"

struct corpus corpus_build(struct device *device, const struct corpus_request *request);

/* Writes each record's set size, and adds its tokens to any vocabulary. */
void corpus_measure(struct device *device, const struct corpus_request *request, u32 *sizes);

/* Writes each record's set size, and the SKETCH_BYTES of its signature. */
void corpus_sketch(struct device *device, const struct corpus_request *request, u32 *sizes,
                   void *signatures);

/* Every record's set, by size alone. Blocks share no token. */
struct sorted_records corpus_export(struct device *device, const struct corpus_request *request,
                                    u32 *quad_count);

#endif
