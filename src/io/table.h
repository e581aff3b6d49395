/* What CSV and JSON share: adding the wanted columns, and collecting their cells. */
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "input.h"

/* Set `input`, and zero the rest. */
struct table_reader {
    struct input *input;
    size_t since_trim;
    uint64_t empty_rows;
    uint64_t inner_empty_rows; /* those with a record after them */
    const char *first_empty_row;
};

/* Notes the file's own columns, for messages and since they go before its folders' keys. `names` is
 * NULL for a table without a header. */
void table_note_names(const struct table_reader *table, const struct cell *names, size_t count);

/* Adds the column for wanted name `number`. Its cell is that of the folder's key, if there is one.
 * NULL on failure. */
struct text_column *table_add_wanted(const struct table_reader *table, size_t number);

/* Adds a column that the file has. NULL on failure. */
struct text_column *table_add_own(const struct table_reader *table, struct span name);

/* If all columns are wanted, adds those of the folders that are not there yet. Fails if a needed
 * column was not found, unless the file is a shard. */
bool table_complete_columns(const struct table_reader *table);

/* Adds a record from the columns' cells. The row includes its line break. */
bool table_add_row(struct table_reader *table, const char *start, const char *end);

void table_skip_empty_row(struct table_reader *table, const char *start, const char *end);

void table_finish(const struct table_reader *table);

/* Fails with a problem at a place in the text. */
bool table_fail_at(const struct table_reader *table, const char *at, const char *problem);

#endif
