/* Builds corpora. Failures are left in the device. */
#ifndef SSJOIN_CORPUS_BUILD_H
#define SSJOIN_CORPUS_BUILD_H

#include "corpus/corpus.h"
#include "corpus/fingerprints.h"

struct corpus corpus_build(struct device *device, const struct corpus_request *request);

/* Writes each record's set size, and adds its tokens to any vocabulary. */
void corpus_measure(struct device *device, const struct corpus_request *request, u32 *sizes);

struct fingerprint_request {
    struct fingerprint_rule rule;
    const u8 *commonness; /* if NULL, every element is a fingerprint */
    u32 span;
    u32 first_sketch;
};

/* Sketches are numbered from the request's first, and their records from `records.first`. */
struct fingerprints {
    struct buffer *sizes; /* by record */
    struct buffer *sketches;
    struct buffer *fingerprints; /* by bin */
    struct buffer *bin_starts;
    u32 sketch_count;
    u32 count;
};

struct fingerprints corpus_fingerprints(struct device *device, const struct corpus_request *corpus,
                                        const struct fingerprint_request *request);

/* Every record's set, by size alone. Blocks share no token. */
struct sorted_records corpus_export(struct device *device, const struct corpus_request *request,
                                    u32 *quad_count);

#endif
