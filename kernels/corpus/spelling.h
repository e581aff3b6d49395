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

/* Likewise for a run of words, with the space after each; NONE if it is above `limit`. */
INLINE u32 shingle_length(GLOBAL const u8 *text, u32 at, u32 words, u32 limit)
{
    u32 end = at;
    for (u32 i = 0; i < words; i++) {
        if (text[end] == END_OF_RECORD)
            return text[at - 2] == END_OF_RECORD ? end + 1 - at : 0;
        while (text[end] != ' ' && end - at < limit)
            end++;
        if (++end - at > limit)
            return NONE;
    }
    return end - at;
}

INLINE u32 spelling_length(GLOBAL const u8 *text, u32 at, struct grammar grammar, u32 limit)
{
    return grammar.split == SPLIT_GRAMS ? gram_length(text, at, grammar)
                                        : shingle_length(text, at, grammar.length, limit);
}

#endif
