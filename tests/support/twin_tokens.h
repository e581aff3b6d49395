/* Tokenization in plain C, straight from utf8proc. It shares no table or code with the kernels. */
#ifndef TESTS_TWIN_TOKENS_H
#define TESTS_TWIN_TOKENS_H

#include "support/texts.h"

/* Gives equal ids, from 0, to equal strings. Start it zeroed. */
struct twin_dictionary {
    void *tree;
    u32 count;
};

void twin_dictionary_free(struct twin_dictionary *dictionary);

struct ids {
    u32 *at; /* to be freed */
    u32 count;
};

/* The record's tokens as they occur, repeats included. */
struct ids twin_tokens(struct twin_dictionary *dictionary, const ssjoin_options *options,
                       const struct strings *records, u32 record);

/* Its set, sorted. */
struct ids twin_set(struct twin_dictionary *dictionary, const ssjoin_options *options,
                    const struct strings *records, u32 record);

/* Its folded code points. */
struct ids twin_text(u32 keep, const struct strings *records, u32 record);

/* The id of its key, or NONE if that is empty. */
u32 twin_key(struct twin_dictionary *dictionary, u32 keep, const struct strings *keys, u32 record);

#endif
