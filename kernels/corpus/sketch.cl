/* A record's *sketch* is its set's size and a signature; see search/signature.cl. Its bits follow
 * from the tokens' spellings, so that any two sketches of one tokenization can be compared.
 *
 * Indexes store them: raise SKETCH_RECIPE with any change to those bits, or to the tokens. */
#include "corpus/spelling.h"

#define HASHED_BYTES 64U /* of a token; any function of its spelling is exact */

/* Writes a hash for each id that is in use. */
KERNEL hash_spellings(RANGE, struct spellings known, struct grammar grammar, GLOBAL u32 *hashes)
{
    FOR_EACH (id) {
        u32 name = known.table.places[id];
        u32 hash = name;
        if (name && !(name & SHORT_TOKEN)) {
            u32 length =
                min(spelling_length(known.text, name, grammar, HASHED_BYTES), HASHED_BYTES);
            hash = 0;
            ROLLED
            for (u32 i = 0; i < length; i++)
                hash = (rotate(hash, 13U) ^ known.text[name + i]) * 0x9E3779B1U;
        }
        hashes[id] = hash;
    }
}

/* An item takes `length` slots, of however many records. The signatures start zeroed. */
KERNEL sign_records(RANGE, struct slots slots, u32 length, OPTIONAL GLOBAL const u32 *repeats,
                    GLOBAL const u32 *hashes, GLOBAL u32 *signatures)
{
    u32 r = 0;
    FOR_EACH (item) {
        u32 at = item * length;
        for (u32 last_slot = min(at + length, slots.count); at < last_slot;) {
            r = lower_bound_from(slots.starts, r, slots.records, at + 1) - 1;
            u32 end = min(slots.starts[r + 1], last_slot);
            bool whole = end - at == slots.starts[r + 1] - slots.starts[r];
            uint8 words = 0;
            ROLLED
            for (; at < end; at++) {
                u32 id = slots.tokens[at];
                if (id == NONE)
                    continue;
                u32 bit = mix_bits(hashes[id] + (repeats ? repeats[at] * 0x9E3779B1U : 0)) >> 24;
                words ^= as_uint8((uint8)(0, 1, 2, 3, 4, 5, 6, 7) == bit / 32) & 1U << bit % 32;
            }
            u32 each[8];
            vstore8(words, 0, each);
#pragma unroll
            for (u32 i = 0; i < 8; i++)
                if (whole)
                    signatures[8 * r + i] = each[i];
                else
                    atomic_xor(&signatures[8 * r + i], each[i]);
        }
    }
}
