/* UTF-8 decoding and the fold table's format.
 *
 * The table is an array of words. It starts with FOLD_VARIANT_WORDS for each variant: the byte
 * that each ASCII character becomes, or NONE if it goes, as only happens with FOLD_NAMES; then
 * where each page of 256 code points has its entries; then its *edges*. An entry is 0 for a code
 * point that stays, or else the byte offset in the table of what it becomes, times FOLD_LENGTHS,
 * plus the length of that.
 *
 * An edge is where a run of ASCII characters starts or ends: first those that become lower case,
 * then those that become a space. Each of its bytes is what takes that character to 0x80. */
#ifndef SSJOIN_UNICODE_H
#define SSJOIN_UNICODE_H

#include "types.h"

enum {
    /* Variants 0 to 7 are the default folding, numbered by their SSJOIN_KEEP_* bits. */
    FOLD_NAMES = 8, /* added to those for SSJOIN_FOLD_NAMES */
    FOLD_PG_TRGM = 2 * FOLD_NAMES,
    FOLD_BLANKS,
    FOLD_NOTHING,
    FOLD_VARIANTS
};

#define FOLD_PAGES 0x1100U
#define FOLD_EDGES (128U + FOLD_PAGES) /* where they start */
#define CASE_EDGES 2U
#define SPACE_EDGES 19U
#define FOLD_VARIANT_WORDS (FOLD_EDGES + CASE_EDGES + SPACE_EDGES)
#define FOLD_LENGTHS 64U

INLINE bool folds_names(u32 variant)
{
    return variant / FOLD_NAMES == 1;
}

INLINE bool is_continuation(u32 byte)
{
    return (byte & 0xC0) == 0x80;
}

INLINE u32 sequence_length(u32 lead)
{
    return 1U + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
}

/* The code point that starts with the non-ASCII byte at `text`, or NONE if it is ill-formed. */
INLINE u32 decode_utf8(GLOBAL const u8 *text, u32 available)
{
    u32 length = sequence_length(text[0]);
    if (length == 1 || length > available || text[0] > 0xF4)
        return NONE;
    u32 code = text[0] & (0x7FU >> length);
    for (u32 i = 1; i < length; i++) {
        if (!is_continuation(text[i]))
            return NONE;
        code = code << 6 | (text[i] & 0x3FU);
    }
    u32 least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
    return code < least || code > 0x10FFFF || code >> 11 == 0xD800 >> 11 ? NONE : code;
}

/* The characters in a word of the script that the one at `text` is of, if that is written without
 * spaces; else 0. It must be whole, or END_OF_RECORD. */
INLINE u32 unspaced_gram(GLOBAL const u8 *text)
{
    u32 code = text[0] < 0xE0 ? 0 : decode_utf8(text, 4);
    bool han_or_kana = (code >= 0x3040 && code <= 0x30FF) || (code >= 0x3400 && code <= 0x9FFF) ||
                       (code >= 0x20000 && code <= 0x3FFFF);
    bool thai_or_lao = code >= 0x0E00 && code <= 0x0EFF;
    bool myanmar_or_khmer =
        (code >= 0x1000 && code <= 0x109F) || (code >= 0x1780 && code <= 0x17FF);
    return han_or_kana ? 2 : thai_or_lao || myanmar_or_khmer ? 4 : 0;
}

INLINE u32 fold_ascii(GLOBAL const u32 *table, u32 variant, u32 byte)
{
    return table[variant * FOLD_VARIANT_WORDS + byte];
}

/* What the non-ASCII `code`, whose bytes are at `text`, becomes: *length bytes, perhaps none. */
INLINE GLOBAL const u8 *fold_code(GLOBAL const u32 *table, u32 variant, u32 code,
                                  GLOBAL const u8 *text, u32 *length)
{
    u32 entry = table[table[variant * FOLD_VARIANT_WORDS + 128 + code / 256] + code % 256];
    *length = entry ? entry % FOLD_LENGTHS : sequence_length(text[0]);
    return entry ? (GLOBAL const u8 *)table + entry / FOLD_LENGTHS : text;
}

#endif
