/* Borrowed text, and lists of it. */
#ifndef IO_SPAN_H
#define IO_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INPUT_MAX_NAMES 64 /* uses of one option */

struct span {
    const char *bytes;
    size_t size;
};

struct names {
    const char *items[INPUT_MAX_NAMES];
    size_t count;
};

#endif
