/* Where a token ends in the folded text. Its bytes show that, so equal bytes mean equal tokens. */
#ifndef SSJOIN_CORPUS_SPELLING_H
#define SSJOIN_CORPUS_SPELLING_H

#include "corpus/layout.h"
#include "corpus/unicode.h"

/* In a token's name: the rest is its length and its one to three bytes, not its position. */
#define SHORT_TOKEN 0x80000000U

/* The bytes in the gram that starts at `at`, or 0 if there is none. A record too short for a gram
 * is one token, with its END_OF_RECORD. */
INLINE u32 gram_length(GLOBAL const u8 *text, u32 at, struct grammar grammar)
{
    bool leads = text[at - 1] == END_OF_RECORD;
    if (leads && grammar.spaces && text[at + grammar.spaces] == END_OF_RECORD)
        return 0;
    u32 end = at;
    ROLLED
    for (u32 i = 0; i < grammar.length; i++) {
        if (text[end] == END_OF_RECORD)
            return leads ? end + 1 - at : 0;
        end += sequence_length(text[end]);
    }
    /* pg_trgm gives a word two spaces before it, but only one after. */
    if (grammar.spaces == 2 && text[end - 1] == ' ' && text[end - 2] == ' ')
        return 0;
    return end - at;
}

/* Eight bytes at any alignment. PoCL takes vload8 apart. */
struct __attribute__((packed, may_alias)) loose_lane {
    u64 lane;
};

/* The first is the lowest. The text must be padded, and start at a multiple of eight. */
INLINE u64 eight_bytes(GLOBAL const u8 *text, u32 at)
{
#if !defined(__OPENCL_VERSION__) || GROUP == 1
    return ((GLOBAL const struct loose_lane *)(text + at))->lane;
#else
    GLOBAL const u64 *words = (GLOBAL const u64 *)text + at / 8;
    return words[0] >> at % 8 * 8 | words[1] << 1 << (63 - at % 8 * 8);
#endif
}

#define EACH_BYTE 0x0101010101010101UL

/* The high bit of each byte that is 0, in a word or a vector of them. */
#define FLAG_ZEROS(x) (~((((x)&0x7F * EACH_BYTE) + 0x7F * EACH_BYTE) | (x)) & 0x80 * EACH_BYTE)

/* A 1 in each of the eight bytes that is `byte`. */
INLINE u64 bytes_equal(u64 bytes, u32 byte)
{
    return FLAG_ZEROS(bytes ^ byte * EACH_BYTE) >> 7;
}

/* How many bytes come before the first that has a 1. */
INLINE u32 bytes_before(u64 ones)
{
    return (u32)(((ones - 1) & ~ones & EACH_BYTE) * EACH_BYTE >> 56);
}

/* As gram_length, for a run of words with the space after each; NONE if it is above `limit`. */
INLINE u32 shingle_length(GLOBAL const u8 *text, u32 at, u32 words, u32 limit)
{
    ROLLED
    for (u32 length = 0; length <= limit; length += 8) {
        u64 bytes = eight_bytes(text, at + length);
        u64 ends = bytes_equal(bytes, END_OF_RECORD);
        u64 counts = (bytes_equal(bytes, ' ') & (ends - 1) & ~ends) * EACH_BYTE; /* running */
        if (counts >> 56 >= words) {
            length += bytes_before(bytes_equal(counts, words)) + 1;
            return length > limit ? NONE : length;
        }
        if (ends) {
            length += bytes_before(ends);
            return length > limit ? NONE : text[at - 2] == END_OF_RECORD ? length + 1 : 0;
        }
        words -= (u32)(counts >> 56);
    }
    return NONE;
}

INLINE u32 spelling_length(GLOBAL const u8 *text, u32 at, struct grammar grammar, u32 limit)
{
    return grammar.split == SPLIT_GRAMS ? gram_length(text, at, grammar)
                                        : shingle_length(text, at, grammar.length, limit);
}

#endif
