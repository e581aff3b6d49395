/* Makes a segment in memory, from records of the caller's or of other segments. */
#ifndef SSJOIN_INDEX_BUILD_H
#define SSJOIN_INDEX_BUILD_H

#include "index/segment.h"

/* Some rows of the index's columns, which have been fetched. */
struct row_source {
    const ssjoin_column *columns;
    struct records rows;
    u32 first; /* what `rows` calls the columns' row 0 */
    void (*trim)(void *user);
    void *user;
};

static inline struct excerpt source_string(const struct row_source *source, u32 column, u64 i)
{
    return column_excerpt(&source->columns[column],
                          record_at(source->rows, (u32)i) - source->first);
}

static inline void row_source_trim(const struct row_source *source)
{
    if (source->trim)
        source->trim(source->user);
}

struct segment_content {
    const struct row_source *sources;
    u32 source_count;
    struct records removed; /* rising */
    struct excerpt batches;
    bool only_columns; /* for a join */
};

/* NULL on failure. A bad text is blamed on input 0, with its row in the new segment. */
struct segment *segment_build(struct segment_content content, struct record_shape shape,
                              const struct work *work);

#endif
