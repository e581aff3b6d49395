/* Types and constants that the host and the kernels share. Valid as C11 and as OpenCL C. */
#ifndef SSJOIN_LAYOUT_H
#define SSJOIN_LAYOUT_H

#ifdef __OPENCL_VERSION__
typedef uchar u8;
typedef uint u32;
typedef ulong u64;
#define GLOBAL __global
#ifdef SIMULATED
#define INLINE static /* Oclgrind 21.10 cannot run what its inliner emits */
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#else
#include <stdbool.h>
#include <stdint.h>
typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;
#define GLOBAL
#define INLINE static inline
#endif

#define NONE 0xFFFFFFFFU   /* no token, record or key; sorts last */
#define END_OF_RECORD 0xFF /* closes a folded record; never occurs in UTF-8 */
#define PADDING 32         /* elements past its end that a kernel may read of a padded array */
#define WIDTHS 4           /* signatures have 1, 2, 4 or 8 words of 64 bits */
#define TILE_COST 32       /* the work of starting a tile, in columns */

/* The byte offset of each of a kernel's arrays in its buffer. */
struct locations {
    u64 at[9];
};

/* Words of the `status` array, where kernels leave numbers for the host and for each other. */
enum {
    STATUS_BAD_TEXT,    /* the first record that is not UTF-8, or NONE */
    STATUS_BAD_INTEGER, /* the first record with a bad integer, or NONE */
    STATUS_TABLE_FULL,
    STATUS_UNSHARED, /* tokens that one record alone has; they take the lowest ranks */
    STATUS_LONGEST,  /* the most token slots of a record */
    STATUS_LARGEST,  /* the largest set size */
    STATUS_EMPTY,    /* records without tokens */
    STATUS_SURVIVORS,
    STATUS_OVERFLOW, /* the survivors did not fit */
    STATUS_SAMPLE_TESTS,
    STATUS_SAMPLE_SURVIVORS,                                 /* one for each width */
    STATUS_SAMPLE_TOKENS = STATUS_SAMPLE_SURVIVORS + WIDTHS, /* theirs, for each width */
    STATUS_WORDS = STATUS_SAMPLE_TOKENS + WIDTHS
};

enum {
    SPLIT_GRAMS,
    SPLIT_WORDS,
    SPLIT_INTS
};

/* How text becomes tokens. */
struct grammar {
    u32 fold;   /* a FOLD_* variant */
    u32 split;  /* SPLIT_* */
    u32 length; /* characters in a gram, or words in a shingle */
    u32 spaces; /* a run of blanks, and each end, becomes this many spaces; 0 keeps the text */
    u32 pad;    /* with no spaces: this many '#' before the text and '$' after it */
};

/* A distinct set. Sets are numbered by rising size. */
struct set {
    u32 start; /* of its rising tokens, in quads; NONE fills the last quad */
    u32 size;
    u32 unshared; /* leading tokens that no other record has */
    u32 records;  /* how many have this set; SET_SIDE marks the second side of a unit */
};
#define SET_SIDE 0x80000000U

/* What the threshold means for sets of one size; see bounds.h. */
struct size_rule {
    u32 first_set; /* the first set that is at least this large */
    u32 smallest_partner;
    u32 probe_prefix;
    u32 index_prefix;
    int row_need;
    int column_need;
};

/* A launch of a filter kernel. The work is every tile's TILE_COST and columns, end to end, and a
 * task is `task_size` of it. Step i runs task i * stride mod tasks, so that any run of steps is a
 * fair sample of the whole. */
struct schedule {
    u64 work;
    u32 entries;
    u32 tiles;
    u32 tasks;
    u32 task_size;
    u32 stride;
    u32 first_step;
    u32 last_step;
    u32 capacity; /* of the survivor array */
};

/* What verification keeps of a match, besides counting it. */
enum {
    KEEP_NOTHING,
    KEEP_SETS,
    KEEP_RECORDS
};

/* Two records, or two sets, that match. */
struct match {
    u32 left;
    u32 right;
    u32 overlap;
    u32 left_size;
    u32 right_size;
};

#endif
