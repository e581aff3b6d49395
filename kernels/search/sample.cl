/* Samples the tiles of a prefix index of tokens. */
#include "search/sampling.cl"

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
        uint2 test = sampled_test(tiles, sample, counters);
        if (test.x == NONE)
            continue;
        u64 difference[MAX_WORDS] = {0};
        u32 size = max(row_sets.at[rows.sets[test.x]].size, columns.remaining[test.y]);
        if (size <= SAMPLE_TOKENS) {
            flip_from(difference, row_sets, rows.sets[test.x], rows.remaining[test.x]);
            flip_from(difference, column_sets, columns.sets[test.y], columns.remaining[test.y]);
        }
        count_survivors(difference, rows.slacks[test.x].x + columns.slacks[test.y].y, size,
                        counters);
    }
}
