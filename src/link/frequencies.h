/* How many originals have each trigram, word and value. */
#ifndef SSJOIN_LINK_FREQUENCIES_H
#define SSJOIN_LINK_FREQUENCIES_H

#include "link/arithmetic.h"
#include "link/records.h"

struct link_frequencies {
    double originals; /* of both inputs */
    u32 *trigrams;
    float *weights; /* of the trigrams */
    /* Words and values share counters by their hashes, so a count may be a little high. */
    u32 *hashed;
    u64 hashed_size;
    double present[MAX_COLUMNS]; /* values that are not missing */
};

bool count_link_tokens(const struct link_records *records, struct link_frequencies *frequencies);
void release_frequencies(const struct link_task *task, const struct link_frequencies *frequencies);

static inline u32 *counter_of(const struct link_frequencies *frequencies, u64 hash)
{
    return &frequencies->hashed[high_product(hash, frequencies->hashed_size)];
}

static inline double token_bits(const struct link_frequencies *frequencies, u32 count)
{
    return log_2(greater((1 + frequencies->originals) / (0.5 + count), 1));
}

/* The inverse document frequency, to the power of 2.5 where TF-IDF's cosine has 2. */
static inline float token_weight(const struct link_frequencies *frequencies, u32 count)
{
    double bits = 1 / LN_2 + log_2(greater((1 + frequencies->originals) / (1. + count), 1));
    return (float)(bits * bits * sqrt(bits));
}

/* Of a value without its spaces. */
static inline u64 hash_value(const u8 *at, u32 column)
{
    u64 hash = ~(u64)column;
    for (; *at != SYMBOL_END; at++)
        hash = *at == SYMBOL_SPACE ? hash : add_symbol(hash, *at);
    return hash;
}

#endif
