/* A corpus is some records as distinct sets of token ranks, on a device. It is built once, and no
 * search changes it.
 *
 * A corpus *alone* is joined with itself. A *reference* keeps its dictionary, so that any number of
 * *probes* can be built against it: corpora of other records, with the reference's ranks. */
#ifndef SSJOIN_CORPUS_CORPUS_H
#define SSJOIN_CORPUS_CORPUS_H

#include "corpus/source.h"
#include "corpus/vocabulary.h"
#include "device/device.h"

#define MAX_CORPUS_RECORDS (1U << 27)
#define MAX_CORPUS_BYTES ((1U << 31) - (1U << 27)) /* of text, raw or folded */

struct tokenization {
    struct grammar grammar;
    bool multiset;
    bool weighted; /* by frequency; a multiset is then a bag */
    bool texts;    /* there are no tokens, and the grammar has single characters */
};

static inline bool same_tokenization(struct tokenization x, struct tokenization y)
{
    return x.multiset == y.multiset && x.weighted == y.weighted && x.texts == y.texts &&
           !memcmp(&x.grammar, &y.grammar, sizeof x.grammar);
}

/* Whether most of a corpus's tokens are distinct. */
static inline bool has_many_tokens(struct grammar grammar)
{
    return grammar.length > (grammar.split == SPLIT_GRAMS ? 5 : 1);
}

/* From a token's text to its id, for a multiset on to the id of each repeat, and then to a rank. */
struct dictionary {
    struct spellings spellings;
    struct taggings repeats;
    struct buffer *ranks;
};

struct corpus {
    struct sets sets;
    struct members members; /* if asked for */
    struct vectors vectors; /* if weighted */
    u32 square_bits;        /* in the largest of their sums of squares */
    u32 first_shared;       /* the lowest rank that a partner can have too */
    u32 end_rank;
    u32 largest; /* no set has more tokens */
    u32 mean_size;
    bool has_copies;              /* or empty records */
    struct dictionary dictionary; /* of a reference */
    struct traits traits;         /* by set */
    const struct corpus *columns; /* those that its first traits are sets of */
};

struct corpus_request {
    const struct source *source;
    struct records records; /* at least one */
    struct tokenization tokenization;
    bool with_members;
    bool is_reference;
    const struct corpus *reference; /* for a probe */
    const struct rule *rule;        /* may be NULL; else a probe leaves out what cannot reach it */
    struct vocabulary *vocabulary;  /* for weights; NULL if these records are all there are */
    struct traits traits;           /* by record; the build fills in those of the block keys */
    /* For a required column: another request's traits, of which its sets become this one. */
    struct buffer *trait_values;
    u32 trait;
    u32 optional_traits;    /* a bit for each that a record may lack */
    bool keeps_unmatchable; /* even records that cannot reach the rule keep their sets */
};

/* For launches whose items walk over a set: how many usual ones an item is worth. */
static inline u64 set_weight(const struct corpus *corpus)
{
    return divide_up(max64(corpus->mean_size, 1), 256);
}

/* For a reference that will get no more probes. All other buffers go with device_reset. */
void dictionary_free(struct device *device, struct dictionary *dictionary);

#endif
