/* Splits delimited text into rows of cells, after RFC 4180. */
#ifndef IO_CSV_ROW_H
#define IO_CSV_ROW_H

#include "input.h"

struct csv_parser {
    const char *at; /* the next row, or after a failure the place of the problem */
    const char *end;
    char delimiter;
    bool no_quotes;
    bool backslash_quotes;
    bool lf_rows;       /* the file's rows end in LF, so a CR alone is text */
    size_t table_width; /* 0 while it is not known */
    struct cell *cells; /* room for the widest row that the text and the limit allow */
    size_t width;       /* cells in the last row */
    const char *problem;
    bool check_quotes; /* the last row has a quoted cell that another dialect may split otherwise */
};

/* Starts at the input's text, with what is known of its layout. Free `cells`. */
bool csv_parser_open(struct csv_parser *parser, const struct input *input);

/* Whether the rows from `at` on end in LF: the first one is outside quotes, and is not the file's
 * last byte, which editors add. */
bool csv_rows_end_in_lf(const struct csv_parser *parser);

/* Reads the row at `at`, which is before `end`. */
bool csv_next_row(struct csv_parser *parser);

bool csv_cell_is_blank(const struct cell *cell);

/* Whether the last row holds nothing. A lone "" is not that, but a record with an empty value. */
bool csv_row_is_empty(const struct csv_parser *parser, const char *start);

#endif
