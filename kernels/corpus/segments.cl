/* Finding one's way in the segments of fold.cl. */
#include "corpus/layout.h"
#include "corpus/unicode.h"

/* Bytes that one work-item walks over at the most, in one token or among dropped characters. */
#define LONG_WALK (LONG_WALK_RECORDS * LONG_RECORD)

INLINE u32 record_end(struct raw_text raw, u32 r)
{
    return raw.starts[r + 1] - raw.gap;
}

/* The record that owns a position. */
INLINE u32 record_at(struct raw_text raw, u32 position)
{
    u32 r = 0;
    for (u32 count = raw.records; count > 1; count -= count / 2) {
        u32 middle = r + count / 2;
        r = raw.starts[middle] + middle <= position ? middle : r;
    }
    return r;
}

/* The start of the character that covers text[at]. */
INLINE u32 character_start(GLOBAL const u8 *text, u32 start, u32 at)
{
    u32 lead = at;
    while (lead > start && at - lead < 3 && is_continuation(text[lead]))
        lead--;
    return lead + sequence_length(text[lead]) > at ? lead : at;
}

/* The last byte that the character at text[at] becomes, or NONE. */
INLINE u32 last_folded(GLOBAL const u8 *text, u32 at, u32 end, GLOBAL const u32 *table, u32 variant)
{
    if (text[at] < 0x80)
        return fold_ascii(table, variant, text[at]);
    u32 code = decode_utf8(text + at, end - at);
    if (code == NONE)
        return 0;
    u32 length;
    GLOBAL const u8 *bytes = fold_code(table, variant, code, text + at, &length);
    return length ? bytes[length - 1] : NONE;
}

/* For a text whose last record ends before `end`. */
INLINE void pad_folded(GLOBAL u8 *text, u32 end)
{
    text[0] = END_OF_RECORD;
#pragma unroll 1
    for (u32 i = 0; i < TEXT_PADDING; i++)
        text[end + i] = END_OF_RECORD;
}

INLINE u32 first_folded_byte(GLOBAL const u64 *offsets, u32 segment)
{
    return (u32)offsets[segment] + 1;
}

INLINE u32 first_slot(GLOBAL const u64 *offsets, u32 segments, u32 segment)
{
    return (u32)(offsets[segments + segment] - offsets[segments]);
}
