/* The records of a run as the caller gave them. They are numbered through both inputs, left first.
 */
#ifndef SSJOIN_CORPUS_SOURCE_H
#define SSJOIN_CORPUS_SOURCE_H

#include <pthread.h>

#include "base/error.h"
#include "base/util.h"

struct source {
    ssjoin_input inputs[2]; /* the second is empty in a self-join */
    bool two_inputs;
    u32 records;
    u32 *blocks;           /* each record's block, or NONE; NULL without block keys */
    u32 block_count;       /* blocks are numbered below this */
    pthread_mutex_t *lock; /* that the user's callbacks run under; NULL on one thread */
};

/* Records ids[first], ..., or with no ids, the records from `first`. All of one input. */
struct records {
    const u32 *ids;
    u32 first;
    u32 count;
};

static inline u32 record_at(struct records records, u32 i)
{
    return records.ids ? records.ids[records.first + i] : records.first + i;
}

static inline u32 left_records(const struct source *source)
{
    return (u32)source->inputs[0].count;
}

struct excerpt {
    const u8 *bytes;
    u64 length;
};

static inline struct excerpt column_excerpt(const ssjoin_column *column, u64 row)
{
    u64 length = column->offsets[row + 1] - column->offsets[row] - column->gap;
    return (struct excerpt){(const u8 *)(length ? column->bytes + column->offsets[row] : ""),
                            length};
}

static inline const ssjoin_input *input_of(const struct source *source, u32 record)
{
    return &source->inputs[record >= left_records(source)];
}

static inline u32 row_of(const struct source *source, u32 record)
{
    return record >= left_records(source) ? record - left_records(source) : record;
}

static inline struct excerpt record_text(const struct source *source, u32 record)
{
    return column_excerpt(&input_of(source, record)->text, row_of(source, record));
}

static inline bool is_mapped(const struct source *source)
{
    return source->inputs[0].trim || source->inputs[1].trim;
}

/* The bytes of text in a run of records, with the gaps between them. */
u64 run_length(const struct source *source, struct records run);

/* Tells a mapped input that its pages may go. Takes the lock. */
void source_trim(const struct source *source);

/* Records SSJOIN_ERROR_INPUT for `record`, and returns false. */
bool record_error(const struct source *source, u32 record, ssjoin_error *error, const char *what);

#endif
