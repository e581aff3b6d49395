/* Gives each token a hash of its spelling in place of an id, so that units need no common
 * dictionary. Unless they are short grams, a unit has none either: a record's own tokens are
 * told apart by their text, in a table of its own. */
#include "corpus/fingerprints.h"
#include "corpus/spellings.cl"

INLINE u64 mix_long(u64 x)
{
    x = (x ^ x >> 32) * 0xD6E8FEB86659FD93UL;
    x = (x ^ x >> 32) * 0xD6E8FEB86659FD93UL;
    return x ^ x >> 32;
}

/* A slot's hash is 0 for no token. */
INLINE u64 slot_hash(u64 hash, u32 repeats)
{
    return mix_long(hash + repeats + 1) | 1UL << 32;
}

KERNEL hash_ids(RANGE, struct spellings known, struct grammar grammar, u64 hash_mask,
                GLOBAL const u32 *ids, GLOBAL u64 *hashes)
{
    FOR_EACH (slot) {
        u32 name = ids[slot] == NONE ? SHORT_TOKEN : known.table.places[ids[slot]];
        u64 hash = name * 0x9E3779B1U;
        if (!(name & SHORT_TOKEN))
            hash = hash_text(known.text, name, spelling_length(known.text, name, grammar, NONE));
        hashes[slot] = ids[slot] == NONE ? 0 : slot_hash(hash & hash_mask, 0);
    }
}

/* integer_start, with no limit. */
INLINE u32 digits_start(GLOBAL const u8 *text, u32 at)
{
    at += text[at] == '+' && text[at + 1] == '0';
    while (text[at] == '0' && text[at + 1] == '0')
        at++;
    return integer_start(text, at);
}

/* claim, for a place that no other work-item may have. */
INLINE u32 occupy(GLOBAL u32 *place, u32 key, bool alone)
{
    if (!alone)
        return claim(place, key);
    return *place = *place ? *place : key;
}

/* A record's table. */
struct own_places {
    u32 low;
    u32 high;
    bool alone;
};

struct hashed {
    u64 hash;
    u32 start;
    u32 length;
    u32 place; /* the first to try */
};

/* Returns the hash for the token's slot. */
INLINE u64 enter(GLOBAL const u8 *text, struct hashed token, struct own_places own,
                 GLOBAL u32 *places, GLOBAL u32 *counts)
{
    u32 place = token.place;
    u32 other;
    while ((other = occupy(&places[place], token.start, own.alone)) != token.start &&
           !same_text(text, token.start, token.length, text, other))
        place = place + 1 < own.high ? place + 1 : own.low;
    u32 repeats = counts ? atomic_inc(&counts[place]) : 0;
    return counts || other == token.start ? slot_hash(token.hash, repeats) : 0;
}

/* Takes the segments and offsets of fold_write. Writes each slot's hash, which is 0 for no token
 * or a set's repeat. `places`, a multiset's `counts` and `sizes` start zeroed. */
KERNEL hash_tokens(RANGE, GLOBAL const u8 *text, GLOBAL const u64 *offsets, u32 segments,
                   struct grammar grammar, u64 hash_mask, GLOBAL const u32 *slot_starts,
                   u32 records, GLOBAL u32 *places, OPTIONAL GLOBAL u32 *counts, GLOBAL u64 *hashes,
                   GLOBAL u32 *sizes, GLOBAL u32 *status)
{
    u32 r = 0;
    FOR_EACH (segment) {
        u32 starts[SHINGLE_STARTS];
        struct shingles list = {starts, 0, 0};
        u32 at = first_folded_byte(offsets, segment);
        u32 end_slot = first_slot(offsets, segments, segment + 1);
        for (u32 slot = first_slot(offsets, segments, segment); slot < end_slot;) {
            r = lower_bound_from(slot_starts, r, records, slot + 1) - 1;
            struct own_places own = {slot_starts[r] * PLACES_PER_SLOT,
                                     slot_starts[r + 1] * PLACES_PER_SLOT, false};
            u32 size = 0;
#if GROUP == 1
            own.alone = slot_starts[r] >= first_slot(offsets, segments, from) &&
                        slot_starts[r + 1] <= first_slot(offsets, segments, to);
#endif
            ROLLED
            for (u32 stop = min(end_slot, slot_starts[r + 1]); slot < stop;) {
                struct hashed tokens[TOKENS_AHEAD];
                u32 count = TOKENS_AHEAD == 1 ? 1 : min(stop - slot, TOKENS_AHEAD);
                ROLLED
                for (u32 i = 0; i < count; i++, at++) {
                    at = next_start(&list, text, at, grammar);
                    u32 start = grammar.split == SPLIT_INTS ? digits_start(text, at) : at;
                    if (start == NONE)
                        atomic_max(&status[STATUS_BAD_INTEGER], ~r);
                    u32 length = start == NONE ? 0 : next_length(&list, text, start, grammar, NONE);
                    u64 hash = hash_text(text, start, length) & hash_mask;
                    u32 place = own.low + scale_bits((u32)hash, own.high - own.low);
                    FETCH(places + place);
                    tokens[i] = (struct hashed){hash, start, length, place};
                }
                ROLLED
                for (u32 i = 0; i < count; i++) {
                    u64 hash = tokens[i].length ? enter(text, tokens[i], own, places, counts) : 0;
                    hashes[slot++] = hash;
                    size += hash != 0;
                }
            }
            atomic_add(&sizes[r], size);
        }
    }
}
