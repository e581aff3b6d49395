/* Borrowed text: as it is, as a cell that may need decoding, and in lists. */
#ifndef IO_SPAN_H
#define IO_SPAN_H

#include "base/span.h"

#define INPUT_MAX_NAMES 64 /* uses of one option */

/* A cell as it stands in the text. */
struct cell {
    const char *bytes;
    size_t size;
    /* Writes its value, which is no longer, and returns the end. NULL if it is its own value. */
    char *(*decode)(struct span cell, char *out);
};

struct names {
    const char *items[INPUT_MAX_NAMES];
    size_t count;
};

#endif
