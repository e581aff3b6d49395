/* What CSV and JSON Lines share: the columns that are wanted, and collecting their cells. */
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "input.h"

#define TABLE_MAX_LISTED 100 /* names in a message */

struct wanted {
    struct span name; /* no bytes for "the only column" */
    bool optional;
    bool found;
    struct cell cell;      /* in the present row */
    ssjoin_column *result; /* the same for all columns of the joined text */
    struct field *field;
};

struct table_reader {
    struct input *input;
    struct wanted wanted[INPUT_MAX_WANTED];
    size_t wanted_count;
    size_t text_count; /* the first wanted columns make up the joined text */
    size_t since_trim;
    uint64_t empty_rows;
    uint64_t inner_empty_rows; /* those with a record after them */
    const char *first_empty_row;
};

bool table_begin(struct table_reader *table, struct input *input);

/* Finds each wanted column among `count` names, or else by its number within the input's width. */
bool table_bind_columns(struct table_reader *table, const struct cell *names, size_t count,
                        size_t columns[INPUT_MAX_WANTED]);

/* Adds a record from the cells of the wanted columns. The row includes its line break. */
bool table_add_row(struct table_reader *table, const char *start, const char *end);

/* With keep_cells, adds a row to the input's `cells`, cut or filled to its width. */
bool table_keep_cells(struct table_reader *table, const struct cell *cells, size_t count);

void table_skip_empty_row(struct table_reader *table, const char *start, const char *end);

/* Sets the input's results. */
void table_finish(struct table_reader *table);

/* Notes the columns for messages. `names` holds the first TABLE_MAX_LISTED of them, or is NULL. */
void table_list_columns(const struct table_reader *table, const struct cell *names, size_t count);

/* For a column that is not among the input's, or is "the only column" of several. Fails unless the
 * input may do without it. */
bool table_miss_column(const struct table_reader *table, const struct wanted *missing);

/* Fails with a problem at a place in the text. */
bool table_fail_at(const struct table_reader *table, const char *at, const char *problem);

ssjoin_column field_finish(struct io *io, struct field *field);

#endif
