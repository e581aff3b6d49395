/* Records whose answers are known. They are seeded strings over a tiny alphabet, so that a set fits
 * a bitmap and each answer comes from plain counting, which shares nothing with the kernels. */
#ifndef SSJOIN_API_KNOWN_SAMPLE_H
#define SSJOIN_API_KNOWN_SAMPLE_H

#include "base/text.h"
#include "base/util.h"

#define SAMPLE_TOP 2

struct sample {
    u32 count;
    struct sample_record *records;
    u64 *offsets;
    u64 *key_offsets;
    char *keys; /* a letter for each record */
    struct text text;
};

/* With `long_record`, one takes the path for those. Free it even after a failure. */
bool sample_make(struct sample *sample, u32 count, bool long_record, ssjoin_error *error);
void sample_free(struct sample *sample);

/* Answers that rank pairs are known only for Jaccard and TF-IDF. */
struct sample_join {
    ssjoin_measure measure;
    u32 percent;
    u32 split; /* where the right input starts; 0 for a self-join */
    bool blocked;
    ssjoin_answer answer;
};

/* The pairs, and a hash of the rows that depends on their order. A histogram's rows are each band's
 * low end in hundredths, and its count. */
struct digest {
    u64 pairs;
    u64 hash;
};

static inline void digest_row(struct digest *digest, u64 left, u64 right)
{
    digest->hash = mix64(digest->hash + 1) ^ (left << 32 | right);
}

bool sample_answer(const struct sample *sample, struct sample_join join, struct digest *digest,
                   ssjoin_error *error);

#endif
