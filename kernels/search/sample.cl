/* For the planner: runs the filter's test on random places in the tiles, at every width, and adds
 * to the COUNT_SAMPLE_* words. */
#include "search/signature.cl"

/* A larger set is taken to survive every width. */
#define SAMPLE_TOKENS 2048U

INLINE void flip_from(u64 *signature, struct sets sets, u32 s, u32 remaining)
{
    GLOBAL const u32 *end = (GLOBAL const u32 *)(sets.quads + sets.at[s].start) + sets.at[s].size;
    for (GLOBAL const u32 *token = end - remaining; token < end; token++)
        flip(signature, MAX_WORDS, *token);
}

KERNEL sample_tiles(RANGE, struct tiles tiles, struct sets row_sets, struct entries rows,
                    struct sets column_sets, struct entries columns, GLOBAL u32 *counters)
{
    FOR_EACH (sample) {
        u64 position = mul_hi((sample + 1) * 0x9E3779B97F4A7C15UL, tiles.work);
        u32 tile = owner64(tiles.starts, tiles.count, position);
        u32 offset = (u32)(position - tiles.starts[tile]);
        u32 row = tile * TILE_ROWS + mix_bits(sample) % TILE_ROWS;
        u32 column = tiles.columns[tile] + offset - TILE_COST;
        if (offset < TILE_COST || row >= tiles.rows || column < tiles.ranges[row].x ||
            column >= tiles.ranges[row].y)
            continue;
        atomic_inc(&counters[COUNT_SAMPLE_TESTS]);

        u64 difference[MAX_WORDS] = {0};
        u32 size = max(row_sets.at[rows.sets[row]].size, columns.remaining[column]);
        if (size <= SAMPLE_TOKENS) {
            flip_from(difference, row_sets, rows.sets[row], rows.remaining[row]);
            flip_from(difference, column_sets, columns.sets[column], columns.remaining[column]);
        }
        int slack = rows.slacks[row].x + columns.slacks[column].y;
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
                atomic_inc(&counters[COUNT_SAMPLE_SURVIVORS + width]);
                atomic_add(&counters[COUNT_SAMPLE_TOKENS + width], min(size, SAMPLE_TOKENS));
            }
        }
    }
}
