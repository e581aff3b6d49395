/* For the planner: the filter's test on random places in the tiles, at every width. Adds to the
 * SAMPLED_* words. */
#include "search/signature.cl"

/* A larger set is taken to survive every width. */
#define SAMPLE_TOKENS 2048U

/* A row and one of its columns, or NONE if the sample's place is no test. */
INLINE uint2 sampled_test(struct tiles tiles, u32 sample, GLOBAL u32 *counters)
{
    u64 position = mul_hi((sample + 1) * 0x9E3779B97F4A7C15UL, tiles.work);
    u32 tile = owner64(tiles.starts, tiles.count, position);
    u32 offset = (u32)(position - tiles.starts[tile]);
    u32 row = tile * TILE_ROWS + mix_bits(sample) % TILE_ROWS;
    u32 column = tiles.columns[tile] + offset - TILE_COST;
    if (offset < TILE_COST || row >= tiles.rows || column < tiles.ranges[row].x ||
        column >= tiles.ranges[row].y)
        return NONE;
    atomic_inc(&counters[SAMPLED_TESTS]);
    return (uint2)(row, column);
}

/* Takes the two widest signatures XORed, and overwrites that. */
INLINE void count_survivors(u64 *difference, int slack, u32 size, GLOBAL u32 *counters)
{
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
            atomic_inc(&counters[SAMPLED_SURVIVORS + width]);
            atomic_add(&counters[SAMPLED_TOKENS + width], min(size, SAMPLE_TOKENS));
        }
    }
}
