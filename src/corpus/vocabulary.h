/* How many records have each token, by its spelling, on the host. It carries frequencies between
 * corpora, and as bytes between runs. */
#ifndef SSJOIN_CORPUS_VOCABULARY_H
#define SSJOIN_CORPUS_VOCABULARY_H

#include "base/store.h"
#include "base/text.h"
#include "corpus/layout.h"
#include "corpus/source.h"

/* Set the first member, and zero the rest. Several threads may read it while none adds. */
struct vocabulary {
    struct store *store;
    u64 records; /* that have a token */
    u64 tokens;
    struct area entries; /* for each token, its frequency, length and bytes */
    u64 *places;         /* a hash table of where those end */
    u64 size;
};

/* A frequency that has wrapped round below 0 takes away. */
bool vocabulary_add(struct vocabulary *vocabulary, struct excerpt token, u64 frequency,
                    ssjoin_error *error);

u64 vocabulary_frequency(const struct vocabulary *vocabulary, struct excerpt token);

/* TF-IDF's factor for a token that `frequency` of so many records have. */
u32 weight_for(u64 frequency, u64 records);

void vocabulary_write(const struct vocabulary *vocabulary, struct grammar grammar,
                      struct text *out);

/* Adds what any number of those calls wrote, end to end. */
bool vocabulary_read(struct vocabulary *vocabulary, struct grammar grammar, struct excerpt bytes,
                     ssjoin_error *error);

void vocabulary_free(struct vocabulary *vocabulary);

#endif
