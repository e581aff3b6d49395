/* Column names, compared as people would. */
#ifndef SSJOIN_BASE_NAMES_H
#define SSJOIN_BASE_NAMES_H

#include "base/span.h"

#define NAME_MAX_SIZE 4096

enum name_match {
    NAME_DIFFERENT,
    NAME_ALIKE,      /* but for case and stray spaces */
    NAME_EQUIVALENT, /* but for whether accents are characters of their own */
    NAME_SAME
};

enum name_match name_compare(struct span a, struct span b);

/* The column number, from 1, that a name spells, or 0. */
size_t name_as_number(struct span name);

/* Adds name `number`, from 0, to a list for a message, which has room for a few hundred bytes. */
void name_list(char *out, size_t size, struct span name, size_t number);

#endif
