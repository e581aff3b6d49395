/* Words in scripts that are written without spaces. A run of such a script gives its overlapping
 * n-grams, or if it is shorter than one, itself. These kernels rewrite a folded text with a space
 * after each, so that all later steps take them for words. They keep the segments of fold.cl. */
#include "corpus/segments.cl"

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

INLINE void spell_segment(struct speller *s, GLOBAL const u8 *text, GLOBAL const u64 *offsets,
                          u32 segment, GLOBAL u32 *slot_starts)
{
    u32 at = first_folded_byte(offsets, segment);
    u32 before = unspaced_gram(text + character_start(text, 0, at - 1));
    for (u32 end = first_folded_byte(offsets, segment + 1); at < end; at++) {
        u32 byte = text[at];
        u32 gram = is_continuation(byte) ? before : unspaced_gram(text + at);
        if (byte == END_OF_RECORD) {
            spell_byte(s, byte);
            s->records++;
            if (s->out)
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

/* Writes to `counts` the bytes of each segment, then the slots of each, then its ends of records.
 */
KERNEL measure_unspaced(RANGE, GLOBAL const u8 *text, GLOBAL const u64 *offsets, u32 segments,
                        GLOBAL u64 *counts)
{
    FOR_EACH (segment) {
        struct speller s = {0, 0, 0, 0};
        spell_segment(&s, text, offsets, segment, 0);
        counts[segment] = s.bytes;
        counts[segments + segment] = s.slots;
        counts[2 * segments + segment] = s.records;
    }
}

/* As fold_write, from the scan of those counts. */
KERNEL write_unspaced(RANGE, GLOBAL const u8 *text, GLOBAL const u64 *offsets, u32 segments,
                      GLOBAL const u64 *new_offsets, GLOBAL u8 *spaced, GLOBAL u32 *slot_starts)
{
    FOR_EACH (segment) {
        struct speller s = {spaced, first_folded_byte(new_offsets, segment),
                            first_slot(new_offsets, segments, segment),
                            first_slot(new_offsets, 2 * segments, segment)};
        spell_segment(&s, text, offsets, segment, slot_starts);
        if (segment == segments - 1)
            pad_folded(spaced, s.bytes);
    }
}
