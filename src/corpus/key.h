/* The form in which block keys are compared: a plain decimal number by its value, and any other key
 * as its folded text. A number has no leading zero, so that 01234 stays a postcode. */
#ifndef SSJOIN_CORPUS_KEY_H
#define SSJOIN_CORPUS_KEY_H

#include "corpus/source.h"

/* Start it zeroed, and free `bytes`. */
struct key {
    u8 *bytes;
    u64 length; /* 0 if any of the record's keys is empty */
    size_t capacity;
};

static inline struct excerpt key_text(const struct source *source, u32 record, u32 k)
{
    const ssjoin_input *input = input_of(source, record);
    return column_excerpt(k < input->key_count ? &input->keys[k] : &input->text,
                          row_of(source, record));
}

#define MAX_EXPANSION 11 /* folded bytes for a byte */

/* Appends the folded text, with single spaces between its words. False if it is not UTF-8. */
bool key_add_folded(struct key *out, struct excerpt text, u32 fold);

struct keying {
    u32 fold;       /* a variant of kernels/corpus/unicode.h */
    bool with_text; /* the record's text is its last key, and is never a number */
};

/* All of a record's keys as one. */
bool key_read(struct key *key, const struct source *source, u32 record, struct keying keying,
              ssjoin_error *error);

/* Any text, folded. False with no error if it is not UTF-8. */
bool key_fold(struct key *key, struct excerpt text, u32 fold, ssjoin_error *error);

#endif
