/* Splits delimited text into rows of cells, after RFC 4180. */
#ifndef IO_CSV_ROW_H
#define IO_CSV_ROW_H

#include "table.h"

struct csv_parser {
    const char *at; /* the next row, or after a failure the place of the problem */
    const char *end;
    char delimiter;
    struct cell *cells; /* room for the widest row that the text and the limit allow */
    size_t width;       /* cells in the last row */
    const char *problem;
};

/* Reads the row at `at`, which is before `end`. LF, CRLF and CR all end a row. */
bool csv_next_row(struct csv_parser *parser);

bool csv_cell_is_blank(const struct cell *cell);

/* Whether the last row holds nothing. A lone "" is not that, but a record with an empty value. */
bool csv_row_is_empty(const struct csv_parser *parser, const char *start);

#endif
