/* Signatures: bitmaps in which each token flips the bit of its rank modulo the width, so that the
 * commonest tokens fall on different bits. The popcount of two signatures XORed is at most the size
 * of the sets' symmetric difference (Sandes, Teodoro and Melo, "Bitmap Filter", 2017).
 *
 * An entry's signature covers its set from its own position on. A pair counts only at its first
 * common token, and there all earlier tokens are known to differ. */

#define MAX_WORDS (1 << (WIDTHS - 1))

/* `words` is a constant in every caller, so that the signature stays in registers. */
INLINE void flip(u64 *signature, u32 words, u32 token)
{
#if GROUP == 1
    signature[token / 64 % words] ^= 1UL << token % 64;
#else
#pragma unroll
    for (u32 w = 0; w < MAX_WORDS; w++)
        if (w < words)
            signature[w] ^= token / 64 % words == w ? 1UL << token % 64 : 0;
#endif
}

INLINE void sign_set(struct set set, GLOBAL const u32 *tokens, GLOBAL const u32 *places, u32 count,
                     u32 words, u32 for_tensor, GLOBAL u64 *signatures, GLOBAL int2 *slacks)
{
    GLOBAL const u32 *shared = tokens + (size_t)set.start * 4 + set.unshared;
    u64 signature[MAX_WORDS] = {0};
    for (u32 i = count; i < set.size - set.unshared; i++)
        flip(signature, words, shared[i]);
    for (u32 i = count; i-- > 0;) {
        flip(signature, words, shared[i]);
        u32 e = places[i];
        GLOBAL u64 *out = signatures + (size_t)e * words;
        int bits = 0;
#pragma unroll
        for (u32 w = 0; w < MAX_WORDS; w += 2) {
            if (w + 1 < words)
                *(GLOBAL ulong2 *)(out + w) = (ulong2)(signature[w], signature[w + 1]);
            else if (w < words)
                out[w] = signature[w];
            if (GROUP > 1)
                bits += (int)(popcount(signature[w]) + popcount(signature[w + 1]));
        }
        /* The tensor kernel counts common bits, and needs the sum of these two halves. */
        if (for_tensor)
            slacks[e] = (bits - slacks[e] + (int2)(0, 1)) >> 1;
    }
}

/* Writes each entry's signature of `words` words. `places` has each entry's place after the sort.
 */
KERNEL sign_entries(RANGE, GLOBAL const struct set *sets, GLOBAL const u32 *tokens,
                    GLOBAL const u32 *entry_starts, GLOBAL const u32 *places, u32 words,
                    u32 for_tensor, GLOBAL u64 *signatures, GLOBAL int2 *slacks)
{
    LOCATE6(sets, tokens, entry_starts, places, signatures, slacks);
    FOR_EACH (s) {
        GLOBAL const u32 *mine = places + entry_starts[s];
        u32 count = entry_starts[s + 1] - entry_starts[s];
        if (count == 0)
            continue;
        if (words == 1)
            sign_set(sets[s], tokens, mine, count, 1, for_tensor, signatures, slacks);
        else if (words == 2)
            sign_set(sets[s], tokens, mine, count, 2, for_tensor, signatures, slacks);
        else if (words == 4)
            sign_set(sets[s], tokens, mine, count, 4, for_tensor, signatures, slacks);
        else
            sign_set(sets[s], tokens, mine, count, 8, for_tensor, signatures, slacks);
    }
}

/* A larger set is taken to survive every width. */
#define SAMPLE_TOKENS 2048U

/* For the planner: runs the filter's test on random places in the tiles, at every width, and adds
 * to the STATUS_SAMPLE_* words. */
KERNEL sample_tiles(RANGE, GLOBAL const struct set *sets, GLOBAL const u32 *tokens,
                    GLOBAL const u32 *entry_sets, GLOBAL const u32 *entry_tokens,
                    GLOBAL const uint2 *ranges, GLOBAL const int2 *slacks, u32 entries,
                    GLOBAL const u32 *tile_columns, GLOBAL const u64 *tile_starts, u32 tiles,
                    GLOBAL u32 *status)
{
    LOCATE9(sets, tokens, entry_sets, entry_tokens, ranges, slacks, tile_columns, tile_starts,
            status);
    FOR_EACH (sample) {
        u64 position = mul_hi((sample + 1) * 0x9E3779B97F4A7C15UL, tile_starts[tiles]);
        u32 tile = owner64(tile_starts, tiles, position);
        u32 offset = (u32)(position - tile_starts[tile]);
        u32 row = tile * TILE_ROWS + mix_bits(sample) % TILE_ROWS;
        u32 column = tile_columns[tile] + offset - TILE_COST;
        if (offset < TILE_COST || row >= entries || column < ranges[row].x ||
            column >= ranges[row].y)
            continue;
        atomic_inc(&status[STATUS_SAMPLE_TESTS]);

        u64 difference[MAX_WORDS] = {0};
        u32 size = sets[entry_sets[row]].size;
        for (u32 side = 0; side < 2 && size <= SAMPLE_TOKENS; side++) {
            struct set set = sets[entry_sets[side ? column : row]];
            GLOBAL const u32 *mine = tokens + (size_t)set.start * 4;
            u32 start = lower_bound(mine, set.unshared, set.size, entry_tokens[row]);
            for (u32 i = start; i < set.size; i++)
                flip(difference, MAX_WORDS, mine[i]);
        }
        int slack = slacks[row].x + slacks[column].y;
#pragma unroll
        for (u32 width = WIDTHS; width-- > 0;) {
            int bits = 0;
#pragma unroll
            for (u32 w = 0; w < MAX_WORDS; w++) {
                if (w < 1U << width) {
                    if (width < WIDTHS - 1)
                        difference[w] ^= difference[(w + (1U << width)) % MAX_WORDS];
                    bits += (int)popcount(difference[w]);
                }
            }
            if (bits <= slack) {
                atomic_inc(&status[STATUS_SAMPLE_SURVIVORS + width]);
                atomic_add(&status[STATUS_SAMPLE_TOKENS + width], min(size, SAMPLE_TOKENS));
            }
        }
    }
}
