/* Words that programs write for a missing value, such as R's NA. They are text unless the user
 * names them, since NA is also Namibia. */
#ifndef IO_MISSING_H
#define IO_MISSING_H

#include "span.h"

#include <stdatomic.h>

#define MISSING_MARKERS 13
#define MISSING_LONGEST 12 /* the bytes of a value that may be a marker with spaces around it */

extern const char *const missing_markers[MISSING_MARKERS];

/* How many values were each marker. */
struct missing_counts {
    _Atomic uint64_t of[MISSING_MARKERS];
};

/* The index of the word that `value` is, but for spaces around it, or `count`. */
size_t missing_find(const char *const *words, size_t count, struct span value);

static inline bool missing_is_named(const struct names *named, struct span value)
{
    return named->count > 0 && missing_find(named->items, named->count, value) < named->count;
}

static inline void missing_count(struct missing_counts *counts, struct span value)
{
    /* No marker starts with a digit, and most short values do. */
    if (value.size == 0 || value.size > MISSING_LONGEST ||
        (value.bytes[0] >= '0' && value.bytes[0] <= '9'))
        return;
    size_t marker = missing_find(missing_markers, MISSING_MARKERS, value);
    if (marker < MISSING_MARKERS)
        counts->of[marker]++;
}

#endif
