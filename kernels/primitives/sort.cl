/* The two kernels of a radix sort's pass, and a sort in one launch for few keys. */
#include "primitives/layout.h"

#define RADIX (1U << RADIX_BITS)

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
            LOCAL_INC(&hits[keys[i] >> pass.shift & pass.mask]);
        SYNC();
        for (u32 digit = LOCAL_ID; digit <= pass.mask; digit += GROUP)
            counts[digit * pass.chunks + chunk] = hits[digit];
    }
}

#define VOTE_WORDS ((GROUP + 31) / 32)

/* Takes the scan of those counts, and moves each key and value to its place, stably. Without
 * `values`, a key's value is its index. */
KERNEL scatter(struct sort_pass pass, GLOBAL const u32 *offsets, GLOBAL const u32 *keys,
               OPTIONAL GLOBAL const u32 *values, GLOBAL u32 *keys_out, GLOBAL u32 *values_out)
{
    LOCAL u32 next[RADIX];
#if GROUP > 1
    /* In a round, each item sets its bit under its digit. The bits below its own are its rank. */
    LOCAL u32 votes[VOTE_WORDS][RADIX];
    u32 word = LOCAL_ID / 32;
    u32 bit = 1U << LOCAL_ID % 32;
    for (u32 digit = LOCAL_ID; digit <= pass.mask; digit += GROUP)
        for (u32 w = 0; w < VOTE_WORDS; w++)
            votes[w][digit] = 0;
#endif
    for (u32 chunk = GROUP_ID; chunk < pass.chunks; chunk += GROUPS) {
        for (u32 digit = LOCAL_ID; digit <= pass.mask; digit += GROUP)
            next[digit] = offsets[digit * pass.chunks + chunk];
        SYNC();
        u32 end = min((chunk + 1) * pass.chunk_size, pass.count);
        for (u32 round = chunk * pass.chunk_size; round < end; round += GROUP) {
            u32 i = round + LOCAL_ID;
            bool live = i < end;
            u32 key = live ? keys[i] : 0;
            u32 value = live && values ? values[i] : i;
            u32 digit = key >> pass.shift & pass.mask;
#if GROUP == 1
            u32 place = next[digit]++;
#else
            if (live)
                atomic_or(&votes[word][digit], bit);
            SYNC();
            u32 rank_in_word = popcount(votes[word][digit] & (bit - 1));
            u32 rank = rank_in_word;
            u32 total = 0;
            for (u32 w = 0; w < VOTE_WORDS; w++) {
                u32 voters = popcount(votes[w][digit]);
                rank += w < word ? voters : 0;
                total += voters;
            }
            u32 place = next[digit] + rank;
            SYNC();
            if (live && rank_in_word == 0)
                votes[word][digit] = 0;
            if (live && rank == 0)
                next[digit] += total;
            SYNC();
#endif
            if (live) {
                keys_out[place] = key;
                values_out[place] = value;
            }
        }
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
