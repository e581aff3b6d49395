/* The two kernels of a radix sort's pass, and a sort in one launch for few keys. */
#include "primitives/layout.h"

#define RADIX (1U << RADIX_BITS)

INLINE u32 digit_of(struct sort_pass pass, u32 key)
{
    return key >> pass.shift & pass.mask;
}

/* counts[digit * chunks + chunk] is how many keys of the chunk have the digit. */
KERNEL histogram_digits(struct sort_pass pass, GLOBAL const u32 *keys, GLOBAL u32 *counts)
{
    LOCAL u32 hits[RADIX];
    for (u32 chunk = GROUP_ID; chunk < pass.chunks; chunk += GROUPS) {
        for (u32 digit = LOCAL_ID; digit <= pass.mask; digit += GROUP)
            hits[digit] = 0;
        SYNC();
        u32 end = min((chunk + 1) * pass.chunk_size, pass.count);
        for (u32 i = chunk * pass.chunk_size + LOCAL_ID; i < end; i += GROUP)
            LOCAL_INC(&hits[digit_of(pass, keys[i])]);
        SYNC();
        for (u32 digit = LOCAL_ID; digit <= pass.mask; digit += GROUP)
            counts[digit * pass.chunks + chunk] = hits[digit];
    }
}

#if GROUP > 1
#define VOTE_WORDS ((GROUP + 31) / 32)
#define TILE_KEYS (GROUP * SCAN_ITEMS)

/* A GPU gathers the keys of a *tile* by digit before it writes them, so that neighbours write to
 * neighbouring places. */
struct tile {
    u32 votes[VOTE_WORDS][RADIX];
    u32 starts[RADIX]; /* each digit's first place */
    u32 shifts[RADIX]; /* from its places to where its keys are gathered */
    u32 keys[TILE_KEYS];
    u32 values[TILE_KEYS]; /* until then, the keys' places */
    u32 gathered;
};

/* In a round, each item sets its bit under its digit. The bits below its own are its rank. */
INLINE void find_places(struct sort_pass pass, LOCAL struct tile *tile, u32 count, LOCAL u32 *next)
{
    u32 word = LOCAL_ID / 32;
    u32 bit = 1U << LOCAL_ID % 32;
    ROLLED
    for (u32 round = 0; round < count; round += GROUP) {
        bool live = round + LOCAL_ID < count;
        u32 digit = digit_of(pass, tile->keys[round + LOCAL_ID]);
        if (live)
            atomic_or(&tile->votes[word][digit], bit);
        SYNC();
        u32 rank_in_word = popcount(tile->votes[word][digit] & (bit - 1));
        u32 rank = rank_in_word;
        u32 total = 0;
        for (u32 w = 0; w < VOTE_WORDS; w++) {
            u32 voters = popcount(tile->votes[w][digit]);
            rank += w < word ? voters : 0;
            total += voters;
        }
        tile->values[round + LOCAL_ID] = next[digit] + rank;
        SYNC();
        if (live && rank_in_word == 0)
            tile->votes[word][digit] = 0;
        if (live && rank == 0)
            next[digit] += total;
        SYNC();
    }
}

/* Fills the tile with `count` keys and values from `base`, and takes their places from `next`. */
INLINE void gather_tile(struct sort_pass pass, LOCAL struct tile *tile, u32 base, u32 count,
                        LOCAL u32 *next, GLOBAL const u32 *keys, GLOBAL const u32 *values)
{
    u32 mine[SCAN_ITEMS];
    u32 places[SCAN_ITEMS];
#pragma unroll
    for (u32 j = 0; j < SCAN_ITEMS; j++)
        tile->keys[j * GROUP + LOCAL_ID] = mine[j] =
            keys[base + min(j * GROUP + LOCAL_ID, count - 1)];
    ROLLED
    for (u32 digit = LOCAL_ID; digit <= pass.mask; digit += GROUP)
        tile->starts[digit] = next[digit];
    if (LOCAL_ID == 0)
        tile->gathered = 0;
    find_places(pass, tile, count, next);
    ROLLED
    for (u32 digit = LOCAL_ID; digit <= pass.mask; digit += GROUP)
        tile->shifts[digit] =
            atomic_add(&tile->gathered, next[digit] - tile->starts[digit]) - tile->starts[digit];
#pragma unroll
    for (u32 j = 0; j < SCAN_ITEMS; j++)
        places[j] = tile->values[j * GROUP + LOCAL_ID];
    SYNC();
#pragma unroll
    for (u32 j = 0; j < SCAN_ITEMS; j++) {
        u32 i = j * GROUP + LOCAL_ID;
        if (i < count) {
            u32 at = places[j] + tile->shifts[digit_of(pass, mine[j])];
            tile->keys[at] = mine[j];
            tile->values[at] = values ? values[base + i] : base + i;
        }
    }
    SYNC();
}
#endif

/* Takes the scan of histogram_digits, and moves each key and value to its place, stably. Without
 * `values`, a key's value is its index. */
KERNEL scatter(struct sort_pass pass, GLOBAL const u32 *offsets, GLOBAL const u32 *keys,
               OPTIONAL GLOBAL const u32 *values, GLOBAL u32 *keys_out, GLOBAL u32 *values_out)
{
    LOCAL u32 next[RADIX];
#if GROUP > 1
    LOCAL struct tile tile;
    ROLLED
    for (u32 digit = LOCAL_ID; digit <= pass.mask; digit += GROUP)
        for (u32 w = 0; w < VOTE_WORDS; w++)
            tile.votes[w][digit] = 0;
    SYNC();
#endif
    for (u32 chunk = GROUP_ID; chunk < pass.chunks; chunk += GROUPS) {
        ROLLED
        for (u32 digit = LOCAL_ID; digit <= pass.mask; digit += GROUP)
            next[digit] = offsets[digit * pass.chunks + chunk];
        u32 end = min((chunk + 1) * pass.chunk_size, pass.count);
#if GROUP == 1
        for (u32 i = chunk * pass.chunk_size; i < end; i++) {
            u32 key = keys[i];
            u32 place = next[digit_of(pass, key)]++;
            keys_out[place] = key;
            values_out[place] = values ? values[i] : i;
        }
#else
        for (u32 base = chunk * pass.chunk_size; base < end; base += TILE_KEYS) {
            u32 count = min(end - base, (u32)TILE_KEYS);
            gather_tile(pass, &tile, base, count, next, keys, values);
            ROLLED
            for (u32 at = LOCAL_ID; at < count; at += GROUP) {
                u32 place = at - tile.shifts[digit_of(pass, tile.keys[at])];
                keys_out[place] = tile.keys[at];
                values_out[place] = tile.values[at];
            }
            SYNC();
        }
#endif
    }
}

/* A key's place is the number of keys before it, as compared under `mask`. */
KERNEL sort_few(u32 count, u32 mask, GLOBAL const u32 *keys, OPTIONAL GLOBAL const u32 *values,
                GLOBAL u32 *keys_out, GLOBAL u32 *values_out)
{
    LOCAL u32 places[FEW_KEYS];
    for (u32 base = GROUP_ID * FEW_KEYS; base < count; base += GROUPS * FEW_KEYS) {
        u32 mine[FEW_KEYS];
        u32 before[FEW_KEYS];
#pragma unroll
        for (u32 k = 0; k < FEW_KEYS; k++) {
            mine[k] = keys[min(base + k, count - 1)] & mask;
            before[k] = 0;
        }
        for (u32 k = LOCAL_ID; k < FEW_KEYS; k += GROUP) {
            u32 ties = 0;
            for (u32 i = base; i < base + k && base + k < count; i++)
                ties += ((keys[i] ^ keys[base + k]) & mask) == 0;
            places[k] = ties;
        }
        SYNC();
        u32 i = LOCAL_ID;
        for (; i < base; i += GROUP) {
            u32 key = keys[i] & mask;
#pragma unroll
            for (u32 k = 0; k < FEW_KEYS; k++)
                before[k] += key <= mine[k];
        }
        for (; i < count; i += GROUP) {
            u32 key = keys[i] & mask;
#pragma unroll
            for (u32 k = 0; k < FEW_KEYS; k++)
                before[k] += key < mine[k];
        }
#pragma unroll
        for (u32 k = 0; k < FEW_KEYS; k++)
            LOCAL_ADD(&places[k], before[k]);
        SYNC();
        for (u32 k = LOCAL_ID; k < FEW_KEYS && base + k < count; k += GROUP) {
            keys_out[places[k]] = keys[base + k];
            values_out[places[k]] = values ? values[base + k] : base + k;
        }
        SYNC();
    }
}
