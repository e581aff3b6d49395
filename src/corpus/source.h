/* The records of a run as the caller gave them. They are numbered through both inputs, left first.
 */
#ifndef SSJOIN_CORPUS_SOURCE_H
#define SSJOIN_CORPUS_SOURCE_H

#include "base/strings.h"
#include "platform/thread.h"

#define RECORDS_AHEAD ((u64)12)

struct source {
    ssjoin_input inputs[2]; /* the second is empty in a self-join */
    bool two_inputs;
    u32 records;
    u32 *blocks;     /* each record's block, or NONE; NULL without block keys */
    u32 block_count; /* blocks are numbered below this */
    /* Where any of several keys may agree, the run takes a pass for each, with its blocks. */
    u32 any_keys;
    u32 pass;
    u32 **key_blocks;
    bool indexed;          /* the right input is of an index */
    const u32 *right_rows; /* if it is only a shortlist: its records' rows there, rising */
    u64 untrimmed;         /* bytes of a mapped input that may be read between two trims */
    struct store *copies;  /* if some of its columns are paged copies: their store */
    struct mutex *lock;    /* that the user's callbacks run under; NULL on one thread */
};

/* Records ids[first], ..., or with no ids, the records from `first`. All of one input. */
struct records {
    const u32 *ids;
    u32 first;
    u32 count;
};

static inline void source_lock(const struct source *source)
{
    if (source->lock)
        mutex_lock(source->lock);
}

static inline void source_unlock(const struct source *source)
{
    if (source->lock)
        mutex_unlock(source->lock);
}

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

/* Takes `size` bytes off the front, if there are so many. */
static inline bool excerpt_take(struct excerpt *from, u64 size, struct excerpt *taken)
{
    if (size > from->length)
        return false;
    *taken = (struct excerpt){from->bytes, size};
    *from = (struct excerpt){from->bytes + size, from->length - size};
    return true;
}

static inline bool same_excerpt(struct excerpt x, struct excerpt y)
{
    return x.length == y.length && !memcmp(x.bytes, y.bytes, x.length);
}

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

/* A row of the right input as the user numbers it. */
static inline u32 right_row(const struct source *source, u32 row)
{
    return source->right_rows ? source->right_rows[row] : row;
}

static inline struct excerpt record_text(const struct source *source, u32 record)
{
    return column_excerpt(&input_of(source, record)->text, row_of(source, record));
}

/* In a loop over listed records, asks the memory for the offsets of one that is soon to come. */
static inline void fetch_offsets(const struct source *source, struct records records, u32 i)
{
    u32 record = record_at(records, (u32)min64(i + 2 * RECORDS_AHEAD, records.count - 1));
    __builtin_prefetch(&input_of(source, record)->text.offsets[row_of(source, record)]);
}

/* And for the text of one that is nearer. */
static inline void fetch_text(const struct source *source, struct records records, u32 i)
{
    fetch_offsets(source, records, i);
    struct excerpt text =
        record_text(source, record_at(records, (u32)min64(i + RECORDS_AHEAD, records.count - 1)));
    __builtin_prefetch(text.bytes);
    __builtin_prefetch(text.bytes + text.length);
}

static inline bool is_mapped(const struct source *source)
{
    return source->inputs[0].trim || source->inputs[1].trim || source->copies;
}

static inline u32 pass_count(const struct source *source)
{
    return source->any_keys ? source->any_keys : 1;
}

/* With a requirement's values as its text, and no blocks. */
static inline struct source column_source(const struct source *source, u32 column)
{
    struct source values = {{source->inputs[0], source->inputs[1]},
                            source->two_inputs,
                            source->records,
                            .right_rows = source->right_rows,
                            .untrimmed = source->untrimmed,
                            .copies = source->copies,
                            .lock = source->lock};
    for (u32 side = 0; side < (source->two_inputs ? 2U : 1U); side++)
        values.inputs[side].text = source->inputs[side].values[column];
    return values;
}

/* The bytes of text in records without ids, with the gaps between them. */
u64 run_length(const struct source *source, struct records run);

/* The same for any records. Those with ids have no gaps. */
u64 records_length(const struct source *source, struct records records, struct pool *pool);

/* Writes where each would start if they lay end to end, and then their length, which it returns. */
u64 lay_out_records(const struct source *source, struct records records, struct pool *pool,
                    u32 *starts);

/* Tells a mapped input that its pages may go. Takes the lock. */
void source_trim(const struct source *source);

/* For a pass over its strings on the host. */
struct paging source_paging(const struct source *source, bool is_scattered);

/* Records SSJOIN_ERROR_INPUT for `record`, and returns false. */
bool record_error(const struct source *source, u32 record, ssjoin_error *error, const char *what);

#endif
