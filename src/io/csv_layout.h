/* Finds a table's delimiter and header, from its first rows. */
#ifndef IO_CSV_LAYOUT_H
#define IO_CSV_LAYOUT_H

#include "csv_row.h"

struct csv_layout {
    char delimiter;
    const char *first_row; /* the header, or without one the first data; the end if there is none */
    const char *title;     /* the first line with text above the header, or NULL */
    size_t usual_width;
    bool has_names; /* the header was found by the names that are wanted */
};

/* `parser` is at the start of the text; only its cells are written. */
struct csv_layout csv_find_layout(const struct input *input, const struct csv_parser *parser);

#endif
