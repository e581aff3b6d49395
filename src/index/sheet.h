/* Columns of strings that grow together. */
#ifndef SSJOIN_INDEX_SHEET_H
#define SSJOIN_INDEX_SHEET_H

#include "base/store.h"
#include "corpus/source.h"

struct stored_strings {
    struct area bytes;
    struct area offsets; /* one more than strings */
};

struct sheet {
    struct store *store;
    u32 width;
    u32 count;
    struct stored_strings *strings;
    ssjoin_column *columns; /* the same, as the first `count` of them lie now */
};

/* Close it even after a failure. */
bool sheet_open(struct sheet *sheet, struct store *store, u32 width, ssjoin_error *error);
void sheet_close(struct sheet *sheet);

/* Copies `rows` of `width` columns, whose source is told when its pages may go. Settle after it. */
bool sheet_copy(struct sheet *sheet, const ssjoin_column *from, struct records rows,
                const struct source *source, ssjoin_error *error);

/* Makes `count` the number of rows, and drops any strings after those. */
void sheet_settle(struct sheet *sheet, u32 count);

/* Columns that are a text, its keys and then any values, as an input. `store` has them. */
ssjoin_input columns_as_input(const ssjoin_column *columns, u32 count, u32 keys,
                              struct store *store);

#endif
