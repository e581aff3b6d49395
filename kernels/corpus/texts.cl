/* For the edit measures, a record's "set" is the code points of its folded text, in their order. */
#include "corpus/segments.cl"

/* As `tokenize`, for a grammar of single characters. Writes their code points. */
KERNEL decode_slots(RANGE, GLOBAL const u8 *text, GLOBAL const u64 *offsets, u32 segments,
                    GLOBAL u32 *codes)
{
    FOR_EACH (segment) {
        u32 slot = first_slot(offsets, segments, segment);
        u32 end_slot = first_slot(offsets, segments, segment + 1);
        for (u32 at = first_folded_byte(offsets, segment); slot < end_slot; at++) {
            u32 byte = text[at];
            if (!is_continuation(byte) && byte != END_OF_RECORD)
                codes[slot++] = byte < 0x80 ? byte : decode_utf8(text + at, 4);
        }
    }
}

/* A text has a space at each end, which does not count. */
KERNEL measure_texts(RANGE, GLOBAL const u32 *slot_starts, u32 limit, GLOBAL u32 *sizes,
                     GLOBAL u32 *status)
{
    FOR_EACH (r) {
        sizes[r] = sub_sat(slot_starts[r + 1] - slot_starts[r], 2U);
        if (sizes[r] > limit)
            atomic_max(&status[STATUS_TOO_LONG], ~r);
    }
}

/* `places` has each record's place among the sorted ones. */
KERNEL copy_texts(RANGE, struct slots slots, GLOBAL const u32 *places, struct sorted_records sorted)
{
    FOR_EACH (item) {
        u32 k = places[item / TEAM];
        u32 size = sorted.sizes[k];
        GLOBAL const u32 *in = slots.tokens + slots.starts[item / TEAM] + 1;
        GLOBAL u32 *out = (GLOBAL u32 *)(sorted.quads + sorted.quad_starts[k]);
        for (u32 i = item % TEAM; i < (size + 3) / 4 * 4; i += TEAM)
            out[i] = i < size ? in[i] : NONE;
    }
}
