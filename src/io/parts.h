/* Reads the rows of a large table on several threads.
 *
 * The text is cut at line breaks, and each part is parsed as if a row started there. A part counts
 * only if the one before ended exactly at its start. Whatever fails is read again in order, which
 * also words any error. */
#ifndef IO_PARTS_H
#define IO_PARTS_H

#include "table.h"

/* Adds the rows that start from `*at` up to `until`, and moves `*at` past them. `reader` is NULL
 * for a part, whose input is a copy with no rows yet. */
typedef bool table_rows_fn(void *reader, struct table_reader *table, const char **at,
                           const char *until);

/* Reads from the row at `at` to the end of the text. */
bool table_read_rows(struct table_reader *table, const char *at, table_rows_fn *read, void *reader);

#endif
