/* One record's tokens on the host, spelled as the kernels spell them. It serves an index, whose
 * queries and changes are often too small to be worth a launch. */
#ifndef SSJOIN_CORPUS_TOKENIZER_H
#define SSJOIN_CORPUS_TOKENIZER_H

#include "corpus/bag.h"
#include "corpus/key.h"
#include "corpus/layout.h"

/* For one thread. Start it zeroed. */
struct tokenizer {
    struct bag bag;  /* the last record's tokens */
    u64 occurrences; /* their counts' sum */
    u32 *codes;      /* or its characters */
    size_t code_capacity;
    u32 code_count;
    struct key folded;
    struct key spare;
} __attribute__((aligned(64)));

/* A bad text gives SSJOIN_ERROR_INPUT, and the caller names the record. */
bool tokenizer_split(struct tokenizer *tokenizer, struct grammar grammar, struct excerpt text,
                     ssjoin_error *error);

/* As the edit measures read it, under a variant of the folding. */
bool tokenizer_decode(struct tokenizer *tokenizer, u32 fold, struct excerpt text,
                      ssjoin_error *error);

static inline u64 tokenizer_size(const struct tokenizer *tokenizer, bool multiset)
{
    return multiset ? tokenizer->occurrences : tokenizer->bag.count;
}

void tokenizer_free(struct tokenizer *tokenizer);

#define BAD_INTEGER_SIZE 128

/* Writes the message for a text that has a word that is no integer. */
void describe_bad_integer(struct excerpt text, char message[BAD_INTEGER_SIZE]);

#endif
