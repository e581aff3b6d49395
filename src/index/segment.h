/* A segment is one change to an index, or several merged: records that were added, with their
 * sketches and a hash table of their ids; earlier records that were removed; and the batches that
 * were taken. It never changes, so any threads and versions can share it.
 *
 * It has the same bytes in memory as in the file; docs/index.md has their layout. One from a file
 * starts as untouched memory, and each block is read and checked when it is first needed. */
#ifndef SSJOIN_INDEX_SEGMENT_H
#define SSJOIN_INDEX_SEGMENT_H

#include "index/format.h"
#include "index/sketch.h"
#include "platform/thread.h"

#define MAX_INDEX_COLUMNS (1 + 2 * SSJOIN_MAX_NAMES)

/* What all segments of an index have in common. */
struct record_shape {
    u32 width;     /* columns: the text, the keys and the values */
    u32 id_column; /* 0 without ids */
    struct tokenization tokenization;
};

/* Where the parts of a segment start. The columns' offsets come first. */
struct segment_parts {
    u64 signatures;
    u64 order;
    u64 id_starts;
    u64 id_order;
    u64 removed;
    u64 batches;
    u64 strings;
    u64 classes;
    u64 size;
};

struct segment {
    atomic_uint users;
    struct segment_entry entry; /* with an offset and a seed only if it has a file */
    struct record_shape shape;
    struct segment_parts parts;
    struct allowance *allowance;
    struct store store;
    struct area area;

    /* These point into the area, whose bytes the functions below must fetch first. */
    ssjoin_column *columns;
    struct sketches sketches;
    u32 *removed; /* rising */

    struct index_file *file; /* NULL if it was made in memory */
    struct mutex reading;
    atomic_bool *fetched; /* by block */
    atomic_uint sound;    /* SEGMENT_* bits of the parts that are fetched whole, and make sense */
    _Atomic u64 scanned;  /* signatures that the host has tested */
};

/* With `classes` of 0 it has only columns, for a join. */
struct segment_parts segment_lay_out(struct segment_entry entry, struct record_shape shape);

/* Takes a use of `file`, which may be NULL. NULL on failure. */
struct segment *segment_new(struct segment_entry entry, struct record_shape shape,
                            struct index_file *file, struct allowance *allowance,
                            ssjoin_error *error);

static inline struct segment *segment_share(struct segment *segment)
{
    segment->users++;
    return segment;
}

/* Frees it with its last use. `segment` may be NULL. */
void segment_release(struct segment *segment);

/* Returns these bytes of it, or NULL. */
const void *segment_fetch(struct segment *segment, u64 at, u64 size, ssjoin_error *error);

enum {
    SEGMENT_COLUMNS = 1,
    SEGMENT_CLASSES = 2, /* the `starts` of its sketches */
    SEGMENT_REMOVED = 4,
    SEGMENT_WHOLE = 15
};

bool segment_fetch_parts(struct segment *segment, u32 parts, ssjoin_error *error);

bool segment_string(struct segment *segment, u32 column, u32 row, struct excerpt *string,
                    ssjoin_error *error);

/* The row whose sketch is at `position`, or NONE on failure. */
u32 segment_sketched_row(struct segment *segment, u32 position, ssjoin_error *error);

static inline u32 id_bucket(struct excerpt id, u32 buckets)
{
    return (u32)((hash_bytes(id.bytes, id.length, 0) >> 32) * buckets >> 32);
}

/* Rows that include all those with this id. */
bool segment_id_rows(struct segment *segment, struct excerpt id, struct records *rows,
                     ssjoin_error *error);

/* For bytes that passed their check, and still make no sense. Returns false. */
bool segment_fail(const struct segment *segment, ssjoin_error *error);

/* Its columns as an input with so many keys. */
ssjoin_input segment_input(struct segment *segment, u32 keys);

#endif
