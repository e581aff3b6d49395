/* Column names, compared as people would. */
#ifndef IO_NAMES_H
#define IO_NAMES_H

#include "span.h"

#define NAME_MAX_SIZE 4096

enum name_match {
    NAME_DIFFERENT,
    NAME_ALIKE,      /* but for case and stray spaces */
    NAME_EQUIVALENT, /* but for whether accents are characters of their own */
    NAME_SAME
};

/* The cell's value, which may lie in `buffer`. A name too long for that is left undecoded. */
struct span name_of_cell(const struct cell *cell, char buffer[NAME_MAX_SIZE]);

enum name_match name_compare(struct span a, struct span b);

/* How many of `names` match `name` best. Sets `*column` to the first. */
size_t name_find(const struct cell *names, size_t width, struct span name, size_t *column);

/* The column number, from 1, that a name spells, or 0. */
size_t name_as_number(struct span name);

#endif
