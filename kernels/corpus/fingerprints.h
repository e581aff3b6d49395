/* What is left of a record to find its partners by, with no dictionary: *fingerprints*, of which
 * any two records that match have one in common, and a *sketch*, by which most others are told
 * apart. Hashes that collide only let more records through. */
#ifndef SSJOIN_CORPUS_FINGERPRINTS_H
#define SSJOIN_CORPUS_FINGERPRINTS_H

#include "measure/bounds.h"

#define FRACTION_BITS 16
#define RATING_BITS 11 /* the rarest elements have the lowest rating */
#define MAX_BIN_BITS 12
#define SAMPLE_BIN_BITS 6
#define PLACES_PER_SLOT 3 /* in the table that tells a record's tokens apart */
#define HINT_SPAN 64
#define HEAD_WORDS 3  /* of 64 bits */
#define HEAD_REACH 48 /* tokens in which sets may differ, up to which a head tells them apart */

/* A record's fingerprints are the rarest of its *elements*: its tokens, or with `by_parts` the
 * parts that those are dealt into. */
struct fingerprint_rule {
    u32 least;  /* a fraction: every match has this Jaccard similarity */
    u32 spread; /* another: (1 - least) / (1 + least), rounded up */
    u32 by_parts;
    u32 bin_bits;
    u64 hash_mask; /* tests cut the tokens' hashes short */
};

/* A wide signature may follow, in the room of `wide_sketches` more. */
struct sketch {
    u32 record;
    u32 size;
    u64 head[HEAD_WORDS]; /* a signature; see search/signature.cl */
};

/* Two records that match have a fingerprint with one bin and one key, which *leads* in at least
 * one. */
struct fingerprint {
    u32 key; /* its lowest bit says whether it leads */
    u32 sketch;
};

/* List i has the elements from starts[i] up to starts[i + 1]. A record has one list of tokens, or
 * two of parts: for its own class of sizes, and as a guest of the next. */
struct lists {
    ARRAY(u32) words; /* two for an element */
    ARRAY(u32) starts;
    ARRAY(u32) hints;   /* the list of every HINT_SPAN-th element, and of one more */
    ARRAY(uint2) needs; /* how many are fingerprints, and how many of those lead */
    u32 count;
    u32 elements;
    u32 length; /* of a work-item's run of elements */
};

/* A table tells how common keys are in a sample: for each, the logarithm of its count in four bits.
 * Each of the sample's bins has its own `span` of the table, a power of two. */
INLINE u32 place_in_span(u32 key, u32 span)
{
    return key >> 1 & (span - 1);
}

INLINE u64 commonness_bytes(u32 span)
{
    return (u64)span / 2 << SAMPLE_BIN_BITS;
}

/* The most tokens that only one of two matching sets has. It grows with both sizes. */
INLINE u32 most_apart(struct fingerprint_rule rule, u32 a, u32 b)
{
    return (u32)(((u64)a + b) * rule.spread >> FRACTION_BITS);
}

/* A power of two, for at least four bits a token that may differ; or none. */
INLINE u32 wide_sketches(struct fingerprint_rule rule, u32 size)
{
    u32 apart = most_apart(rule, size, size);
    return apart <= HEAD_REACH ? 0 : 1U << bit_length((apart - 1) / 64);
}

/* Sketches may match only if this holds, */
INLINE bool heads_agree(struct fingerprint_rule rule, struct sketch x, struct sketch y)
{
    u32 apart = most_apart(rule, x.size, y.size);
    u32 differing = 0;
    for (u32 i = 0; i < HEAD_WORDS; i++)
        differing += bit_count(x.head[i] ^ y.head[i]);
    return differing <= apart && (x.size > y.size ? x.size - y.size : y.size - x.size) <= apart;
}

/* and this. The wider signature is folded to the width of the other. */
INLINE bool wide_agree(struct fingerprint_rule rule, GLOBAL const struct sketch *x,
                       GLOBAL const struct sketch *y)
{
    u32 apart = most_apart(rule, x->size, y->size);
    u32 x_words = wide_sketches(rule, x->size) * (HEAD_WORDS + 1);
    u32 y_words = wide_sketches(rule, y->size) * (HEAD_WORDS + 1);
    u32 width = x_words < y_words ? x_words : y_words;
    u32 differing = 0;
    for (u32 i = 0; i < width && differing <= apart; i++) {
        u64 word = 0;
        for (u32 at = i; at < x_words; at += width)
            word ^= ((GLOBAL const u64 *)(x + 1))[at];
        for (u32 at = i; at < y_words; at += width)
            word ^= ((GLOBAL const u64 *)(y + 1))[at];
        differing += bit_count(word);
    }
    return differing <= apart;
}

#endif
