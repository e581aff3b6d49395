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

/* All of a record's keys as one. `fold` is a variant of kernels/corpus/unicode.h. */
bool key_read(struct key *key, const struct source *source, u32 record, u32 fold,
              ssjoin_error *error);

#endif
