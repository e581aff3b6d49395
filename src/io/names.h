/* Column names among the cells of a header. */
#ifndef IO_NAMES_H
#define IO_NAMES_H

#include "base/names.h"
#include "span.h"

/* The cell's value, which may lie in `buffer`. A name too long for that is left undecoded. */
struct span name_of_cell(const struct cell *cell, char buffer[NAME_MAX_SIZE]);

/* How many of `names` match `name` best. Sets `*column` to the first. */
size_t name_find(const struct cell *names, size_t width, struct span name, size_t *column);

#endif
