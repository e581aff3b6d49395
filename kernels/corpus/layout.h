/* Records on their way from text to distinct sets. */
#ifndef SSJOIN_CORPUS_LAYOUT_H
#define SSJOIN_CORPUS_LAYOUT_H

#include "types.h"

#define END_OF_RECORD 0xFF /* closes a folded record; never occurs in UTF-8 */
#define TEXT_PADDING 96    /* more of those, which a kernel may read past the last */

/* The rarest token's rank. Lower numbers are tokens that the reference lacks. */
#define FIRST_RANK (1U << 30)

#define SHORT_NAMES (1U << 26) /* three bytes and their count; see spellings.cl */

#define LONG_WALK_RECORDS 8 /* see segments.cl */
#define WINDOW_QUARTERS 11  /* of LONG_RECORD; see windows.cl */
#define HISTOGRAM_RUN 64    /* see rank.cl */
#define FREQUENCY_LEVELS 256

/* Words of the zeroed `status` array, where kernels leave numbers for the host. */
enum {
    STATUS_BAD_TEXT,    /* the complement of the first record that is not UTF-8 */
    STATUS_BAD_INTEGER, /* likewise, of the first with a bad integer */
    STATUS_TOO_LONG,    /* likewise, of the first that is too long to compare as a text */
    STATUS_FAR_RESUME,  /* a segment follows a long run of dropped characters */
    STATUS_UNSPACED,    /* words of a script without spaces occur */
    STATUS_TABLE_FULL,
    STATUS_LONG_TOKENS,
    STATUS_SINGLES, /* tokens that one record alone has; they take the lowest ranks */
    STATUS_RANKS,   /* tokens in all */
    STATUS_LONGEST, /* the most token slots of a record */
    STATUS_LARGEST, /* the largest set size */
    STATUS_FILLED,  /* records that have a token */
    STATUS_WORDS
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

/* UTF-8 records, cut into segments; see fold.cl. */
struct raw_text {
    ARRAY(u8) bytes;
    ARRAY(u32) starts; /* a record ends `gap` before the next one's, which the last has too */
    OPTIONAL ARRAY(u32) kept; /* the scan of flag_kept */
    u32 records;
    u32 segments;
    u32 size;
    u32 gap;
};

/* An open-addressed table of mask + 1 zeroed places. A search gives up after `probes` of them. A
 * place ends up holding the same number, its token's *name*, whatever the order of insertion. */
struct table {
    ARRAY(u32) places;
    u32 mask;
    u32 probes;
};

/* Gives tokens ids, which are their places in the table; see tokenize.cl. */
struct spellings {
    struct table table;
    ARRAY(u8) text; /* folded, and padded */
    u32 size;
};

/* Gives ids to the pairs of a token and a tag; see tags.cl. */
struct taggings {
    struct table table;
    ARRAY(u32) tokens; /* by slot */
    ARRAY(u32) tags;
};

/* Record r has the slots from starts[r] up to starts[r + 1]. */
struct slots {
    ARRAY(u32) tokens; /* padded; ids, and NONE */
    ARRAY(u32) starts;
    u32 count;
    u32 records;
};

#ifdef __OPENCL_VERSION__
INLINE u32 rank_of(GLOBAL const u32 *ranks, u32 id)
{
    return ranks[id == NONE ? 0 : id] | (id == NONE ? NONE : 0);
}
#endif

/* What records must have in common to be one set, besides their tokens: their set in each column
 * that a requirement is on, and where any block key may agree, their block under each. */
struct traits {
    OPTIONAL ARRAY(u32) values;
    u32 count;
    u32 stride; /* the number of records, or of sets */
};

#ifdef __OPENCL_VERSION__
INLINE u32 trait_of(struct traits traits, u32 which, u32 holder)
{
    return traits.values[(size_t)which * traits.stride + holder];
}
#endif

/* Records by block and size. The k-th is order[k], with sizes[k] rising ranks from quad_starts[k].
 */
struct sorted_records {
    ARRAY(uint4) quads;
    ARRAY(u32) quad_starts;
    ARRAY(u32) sizes;
    OPTIONAL ARRAY(u32) blocks;
    ARRAY(u32) order;
    struct traits traits; /* by record, not by k */
    u32 count;
};

/* A distinct set. Under TF-IDF it is a *bag*, which has a token as often as its records do.
 * Under an edit measure it is a *text*, whose tokens are its code points, in their order. */
struct set {
    u32 start; /* of its rising tokens, in quads; NONE fills the last quad */
    u32 size;
    u32 unshared; /* leading tokens that no partner can have */
    u32 records;  /* how many have this set */
};

/* The distinct sets of a corpus, numbered by block and then by size. */
struct sets {
    ARRAY(struct set) at;
    ARRAY(uint4) quads;
    OPTIONAL ARRAY(u32) blocks;
    u32 count;
};

/* Sets as vectors. Those of set s have their distinct shared tokens, rising and less FIRST_RANK,
 * from starts[s] up to starts[s + 1]. */
struct vectors {
    ARRAY(u32) starts;
    ARRAY(u32) tokens;
    ARRAY(u32) counts;
    ARRAY(float) tails;           /* the norm of the part from each token on */
    ARRAY(struct amount) squares; /* by set: their sum, with its root, the norm */
    /* By token, and after those by the id of one that the reference lacks. NULL: all are 1. */
    OPTIONAL ARRAY(u32) weights;
};

INLINE u32 weight_index(u32 rank_or_id, u32 ranked)
{
    return rank_or_id < FIRST_RANK ? ranked + rank_or_id : rank_or_id - FIRST_RANK;
}

/* The records of set s, rising, are from starts[s] up to starts[s + 1]. */
struct members {
    ARRAY(u32) starts;
    ARRAY(u32) records;
    u32 count;
};

#endif
