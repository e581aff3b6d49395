/* The encodings that text can be in, by name or by byte-order mark. */
#ifndef IO_ENCODING_H
#define IO_ENCODING_H

#include "base/error.h"
#include "base/span.h"
#include "platform/charset.h"

/* How it writes a line feed, by which rows are found again in the raw bytes. */
struct encoding {
    const char *name;
    size_t unit_size;
    bool big_endian;
};

bool encoding_find(const char *name, struct encoding *encoding, ssjoin_error *error);

/* Fails unless that would find the name, which may be NULL. */
bool encoding_check(const char *name, ssjoin_error *error);

/* The size of the byte-order mark that starts `bytes`, or 0. Sets the encoding if there is one. */
size_t encoding_of_mark(struct span bytes, struct encoding *encoding);

bool encoding_is_utf8(const char *name);

/* As charset_open, but it knows more names. */
struct charset *encoding_open(const char *name);

#endif
