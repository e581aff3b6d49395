/* What is asked of an input: how to read it, and which columns. */
#ifndef IO_SPEC_H
#define IO_SPEC_H

#include "base/error.h"
#include "base/span.h"
#include "format.h"

enum input_side {
    INPUT_ONLY,
    INPUT_LEFT,
    INPUT_RIGHT
};

struct input_spec {
    const char *path;        /* "-" is standard input */
    enum input_side side;    /* for messages, which name the options of that side */
    enum file_format format; /* FORMAT_UNKNOWN: by extension */
    const char *encoding;    /* NULL: UTF-8. A byte-order mark wins. */
    const char *sheet;       /* of a workbook; NULL is the first */
    char delimiter;          /* 0: by content */
    bool no_header;
    bool no_quotes;
    bool backslash_quotes; /* within quotes, \" is a quote and \\ a backslash */
    bool needs_columns;    /* every shard must have the needed columns */
    bool keep_rows;        /* some of its rows will be written again */

    ssjoin_columns columns;
    const char *shard_name; /* as in struct shard; a shard may lack columns. Else NULL. */
    bool skip_values;       /* only find the rows */
    bool whole_objects;     /* JSON gives one column, with each object as it is written */
    bool no_gap;            /* plain lines are copied, to make a valid Arrow array */
};

/* Gives the last value of an option of the library's table, or NULL if it is not set. */
typedef const char *input_option_fn(void *user, const char *name);

/* Fills all but the columns, from the options of a query that `asks` for so much. */
bool input_spec_init(struct input_spec *spec, const char *path, enum input_side side, uint32_t asks,
                     input_option_fn *get, void *user, ssjoin_error *error);

/* Whether the columns are the file's own, and not just the named ones. */
static inline bool spec_takes_all(const struct input_spec *spec)
{
    return spec->columns.needs_all || spec->columns.needs_only;
}

#endif
