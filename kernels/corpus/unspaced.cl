/* Rewrites a folded text as unspaced.h says, in the segments of fold.cl. */
#include "corpus/segments.cl"
#include "corpus/unspaced.h"

INLINE void spell_segment(struct speller *s, GLOBAL const u8 *text, GLOBAL const u64 *offsets,
                          u32 segment, GLOBAL u32 *slot_starts)
{
    u32 at = first_folded_byte(offsets, segment);
    u32 before = unspaced_gram(text + character_start(text, 0, at - 1));
    spell_unspaced(s, text, at, first_folded_byte(offsets, segment + 1), before, slot_starts);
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
