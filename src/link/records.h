/* The records of both inputs, prepared once.
 *
 * Records of one input whose folded values, blocks and required values are the same are *copies*.
 * The first, their *original*, is searched and weighed for all of them, so that a repeated row is
 * not its own rival. In a crowd (crowds.h), an original stands for its *variants* too. */
#ifndef SSJOIN_LINK_RECORDS_H
#define SSJOIN_LINK_RECORDS_H

#include "link/columns.h"

/* What a comparison needs to know of a value besides its symbols. */
struct figures {
    float weight; /* of its distinct tokens */
    u16 rarity;   /* -log2 of its share of its column's values, in RARITY_STEPS */
    u16 length;   /* in symbols other than spaces, up to 65535 */
};

#define RARITY_STEPS 256.

struct link_records {
    const struct link_task *task;
    struct link_columns columns;
    u32 count;
    u32 left;        /* the records that ask for partners are those before this */
    u32 first_right; /* and their partners those from this, which is 0 for one input */
    u32 distinct[2]; /* the originals of those two */
    u8 *bytes;       /* for each record, its figures and then its values */
    u64 *starts;
    u32 *originals; /* NONE for a record that can match nothing */
    u32 *next_copy; /* from the original on, with its variants last; then NONE */
    u32 *doubts;    /* NULL, or for a variant the millionths by which it may not be its original */
};

/* The memory that the records and their frequencies take, at most. */
u64 records_memory(const struct source *source);

bool prepare_records(const struct link_task *task, struct link_records *records);

static inline struct figures *figures_of(const struct link_records *records, u32 record)
{
    return (struct figures *)(void *)(records->bytes + records->starts[record]);
}

static inline u8 *values_of(const struct link_records *records, u32 record)
{
    return (u8 *)(figures_of(records, record) + records->columns.count);
}

static inline bool is_original(const struct link_records *records, u32 record)
{
    return records->originals[record] == record;
}

static inline bool is_variant(const struct link_records *records, u32 record)
{
    return records->doubts && records->doubts[record];
}

/* The number of records that each original stands for, in a new array. */
u32 *count_copies(const struct link_records *records);

/* The same without the exact copies of an original that lacks a value: they may be so by chance. */
u32 *count_sure_copies(const struct link_records *records);

/* A hash of the record's blocks and required values, or 0 if it is in no block. */
u64 hash_rules(const struct link_records *records, u32 record);

static inline bool is_self_link(const struct link_records *records)
{
    return !records->task->source->two_inputs;
}

/* A label's records. */
static inline u32 label_record(const struct link_records *records, const ssjoin_label *label,
                               u32 side)
{
    return side ? records->first_right + (u32)label->right : (u32)label->left;
}

/* Under any-key there is a pass for each key. Without keys, all are in block 0. */
static inline u32 block_in_pass(const struct source *source, u32 pass, u32 record)
{
    return source->any_keys ? source->key_blocks[pass][record]
           : source->blocks ? source->blocks[record]
                            : 0;
}

static inline bool may_meet(const struct source *source, u32 x, u32 y)
{
    for (u32 pass = 0; pass < pass_count(source); pass++)
        if (block_in_pass(source, pass, x) == block_in_pass(source, pass, y) &&
            block_in_pass(source, pass, x) != NONE)
            return x != y;
    return false;
}

#endif
