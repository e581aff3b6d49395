/* A value as it stands in a file's text. */
#ifndef IO_CELL_H
#define IO_CELL_H

#include "base/names.h"

struct cell {
    const char *bytes; /* NULL for a null */
    size_t size;
    /* Writes its value, which is no longer, and returns the end. NULL if it is its own value. */
    char *(*decode)(struct span cell, char *out);
};

/* Writes the value of a cell that is not null, and returns its end. */
static inline char *cell_write(const struct cell *cell, char *out)
{
    return cell->decode ? cell->decode((struct span){cell->bytes, cell->size}, out)
                        : (char *)memcpy(out, cell->bytes, cell->size) + cell->size;
}

/* The cell's value, which may lie in `buffer`. A name too long for that is left undecoded. */
struct span name_of_cell(const struct cell *cell, char buffer[NAME_MAX_SIZE]);

/* How many of `names` match `name` best. Sets `*column` to the first. */
size_t name_find(const struct cell *names, size_t width, struct span name, size_t *column);

#endif
