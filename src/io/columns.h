/* The columns of an input, as Arrow's large strings in areas of the io's store. */
#ifndef IO_COLUMNS_H
#define IO_COLUMNS_H

#include "cell.h"
#include "io.h"

struct text_column {
    struct area bytes;
    struct area offsets;
    struct area validity; /* reaches only to the last null, until the column is finished */
    uint64_t nulls;
    ssjoin_column strings; /* once finished; plain lines may lie in the text instead */
    bool is_needed;
    bool is_found; /* otherwise it is all nulls */

    /* For the parser: the cell in the present row, and where in a row of CSV that is. */
    struct cell cell;
    size_t position;

    char own_name[256]; /* in the header, if it is wanted by number and that is unique */
    char name[];
};

#define COLUMN_NOWHERE SIZE_MAX /* as a position: the cell is the same in every row */

/* Starts zeroed. */
struct text_columns {
    struct text_column **items;
    size_t count;
    size_t capacity;
};

/* Adds a column that starts with `rows` nulls. NULL on failure. */
struct text_column *columns_add(struct text_columns *list, struct io *io, struct span name,
                                uint64_t rows);

/* The first column from `first` on whose name is at least as close as `least`, or the count. */
size_t columns_find(const struct text_columns *list, size_t first, struct span name,
                    enum name_match least);

void columns_remove(struct text_columns *list, struct io *io, size_t index);

/* Makes the list one of the model's columns without their rows, in the memory that it has. */
bool columns_imitate(struct text_columns *list, struct io *io, const struct text_columns *model);

/* Sets each column's `strings`, unless they are set. */
bool columns_seal(struct text_columns *list, struct io *io, uint64_t rows);

/* The same, after giving spare memory back. */
bool columns_finish(struct text_columns *list, struct io *io, uint64_t rows);

void columns_free(struct text_columns *list, struct io *io);

/* Rows must come in rising order. */
bool column_set_null(struct text_column *column, struct io *io, uint64_t row);

static inline bool column_append(struct text_column *column, struct io *io, const struct cell *cell,
                                 uint64_t row)
{
    struct area *bytes = &column->bytes;
    if (!cell->bytes && !column_set_null(column, io, row))
        return false;
    if (cell->bytes && cell->size > 0) {
        if (!area_reserve(&io->store, bytes, cell->size, &io->error))
            return false;
        bytes->size = (size_t)(cell_write(cell, bytes->bytes + bytes->size) - bytes->bytes);
    }
    return area_push(&io->store, &column->offsets, bytes->size, &io->error);
}

/* ---- Appending finished columns, so that several threads can copy at once ---- */

/* Makes room for the `rows` of `part`, or for nulls if that is NULL, from row `first` on. */
bool column_extend(struct text_column *whole, struct io *io, const struct text_column *part,
                   uint64_t first, uint64_t rows);

/* Fills that room. It must not be extended meanwhile. Trims both stores. */
void column_copy(struct text_column *whole, struct io *io, const struct text_column *part,
                 struct io *part_io, uint64_t first, uint64_t rows);

#endif
