/* Words in scripts that are written without spaces. A run of such a script gives its overlapping
 * n-grams, or if it is shorter than one, itself. A folded text is rewritten with a space after
 * each, so that all later steps take them for words. */
#ifndef SSJOIN_CORPUS_UNSPACED_H
#define SSJOIN_CORPUS_UNSPACED_H

#include "corpus/layout.h"
#include "corpus/spelling.h"
#include "corpus/unicode.h"

#define MAX_UNSPACED_GROWTH 5 /* bytes for a byte */

struct speller {
    GLOBAL u8 *out; /* NULL to count */
    u32 bytes;
    u32 slots;
    u32 records;
};

INLINE void spell_byte(struct speller *s, u32 byte)
{
    if (s->out)
        s->out[s->bytes] = (u8)byte;
    s->bytes++;
}

/* Writes the n-gram that starts at `at`, if there is one or the run `begins` there. */
INLINE void spell_gram(struct speller *s, GLOBAL const u8 *text, u32 at, u32 gram, bool begins)
{
    u32 end = at;
    u32 count = 0;
    ROLLED
    for (; count < gram && unspaced_gram(text + end) == gram; count++)
        end += sequence_length(text[end]);
    if (count < gram && !begins)
        return;
    ROLLED
    for (; at < end; at++)
        spell_byte(s, text[at]);
    spell_byte(s, ' ');
    s->slots++;
}

/* Copies ASCII eight bytes at a time, for as long as more than that is left. Returns where it
 * ended. */
INLINE u32 spell_ascii(struct speller *s, GLOBAL const u8 *text, u32 at, u32 end)
{
    ROLLED
    for (; at + 8 < end; at += 8) {
        u64 bytes = eight_bytes(text, at);
        GLOBAL u8 *out = s->out ? s->out + s->bytes : 0;
        if (bytes & 0x80 * EACH_BYTE)
            break;
        for (u32 i = 0; out && i < 8; i++)
            out[i] = (u8)(bytes >> 8 * i);
        s->slots += bit_count(bytes_equal(eight_bytes(text, at - 1), ' '));
        s->bytes += 8;
    }
    return at;
}

/* Rewrites the text from `at` up to `end`. `before` is unspaced_gram of the character before. */
INLINE void spell_unspaced(struct speller *s, GLOBAL const u8 *text, u32 at, u32 end, u32 before,
                           GLOBAL u32 *slot_starts)
{
    for (; at < end; at++) {
        at = before ? at : spell_ascii(s, text, at, end);
        u32 byte = text[at];
        u32 gram = is_continuation(byte) ? before : unspaced_gram(text + at);
        if (byte == END_OF_RECORD) {
            spell_byte(s, byte);
            s->records++;
            if (slot_starts)
                slot_starts[s->records] = s->slots;
        } else if (!gram && !(before && byte == ' ')) {
            s->slots += before || text[at - 1] == ' ';
            spell_byte(s, byte);
        } else if (gram && !is_continuation(byte)) {
            if (!before && text[at - 1] != ' ')
                spell_byte(s, ' ');
            spell_gram(s, text, at, gram, gram != before);
        }
        before = gram;
    }
}

#endif
