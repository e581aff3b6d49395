/* Exclusive prefix sums, in place, of 32 or 64 bits.
 *
 * `count` values give count + 1 sums; the last is the total. The values are cut into blocks of
 * SCAN_BLOCK. scan_reduce writes each block's sum, and scan_blocks scans each block from its base.
 * If the sums fit one block, each group adds up those before its own; else the host has scanned
 * them in the same way. No group waits for another. */
#include "primitives/tree.cl"

#define SCAN_BLOCK (GROUP * SCAN_ITEMS)

#define DEFINE_SCAN(type)                                                                          \
    /* Sums this item's share of a block, and then the group's. */                                 \
    INLINE void sum_block_##type(GLOBAL const type *values, u32 from, u32 count, LOCAL type *tree) \
    {                                                                                              \
        type sum = 0;                                                                              \
        for (u32 i = from; i < min(from + SCAN_ITEMS, count); i++)                                 \
            sum += values[i];                                                                      \
        sweep_up_##type(sum, tree);                                                                \
    }                                                                                              \
                                                                                                   \
    INLINE void reduce_##type(GLOBAL const type *values, u32 count, GLOBAL type *sums,             \
                              LOCAL type *tree, uint2 grid)                                        \
    {                                                                                              \
        for (u32 block = grid.x; block <= count / SCAN_BLOCK; block += grid.y) {                   \
            u32 from = block * SCAN_BLOCK + LOCAL_ID * SCAN_ITEMS;                                 \
            sum_block_##type(values, from, count, tree);                                           \
            if (LOCAL_ID == 0)                                                                     \
                sums[block] = tree[GROUP - 1];                                                     \
            SYNC();                                                                                \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    INLINE void scan_##type(GLOBAL type *values, u32 count, GLOBAL const type *bases,              \
                            LOCAL type *tree, uint2 grid)                                          \
    {                                                                                              \
        for (u32 block = grid.x; block <= count / SCAN_BLOCK; block += grid.y) {                   \
            u32 from = block * SCAN_BLOCK + LOCAL_ID * SCAN_ITEMS;                                 \
            bool scanned = count / SCAN_BLOCK >= SCAN_BLOCK;                                       \
            sum_block_##type(bases, LOCAL_ID *SCAN_ITEMS, scanned ? 0 : block, tree);              \
            type base = scanned ? bases[block] : tree[GROUP - 1];                                  \
            SYNC();                                                                                \
            if (GROUP > 1)                                                                         \
                sum_block_##type(values, from, count, tree);                                       \
            type sum = sweep_down_##type(base, tree);                                              \
            for (u32 i = from; i < min(from + SCAN_ITEMS, count); i++) {                           \
                type value = values[i];                                                            \
                values[i] = sum;                                                                   \
                sum += value;                                                                      \
            }                                                                                      \
            if (from <= count && count < from + SCAN_ITEMS)                                        \
                values[count] = sum;                                                               \
            SYNC();                                                                                \
        }                                                                                          \
    }

DEFINE_SCAN(u32)
DEFINE_SCAN(u64)

KERNEL scan_reduce_u32(GLOBAL const u32 *values, u32 count, GLOBAL u32 *sums)
{
    LOCAL u32 tree[GROUP];
    reduce_u32(values, count, sums, tree, GRID);
}

KERNEL scan_blocks_u32(GLOBAL u32 *values, u32 count, OPTIONAL GLOBAL const u32 *bases)
{
    LOCAL u32 tree[GROUP];
    scan_u32(values, count, bases, tree, GRID);
}

KERNEL scan_reduce_u64(GLOBAL const u64 *values, u32 count, GLOBAL u64 *sums)
{
    LOCAL u64 tree[GROUP];
    reduce_u64(values, count, sums, tree, GRID);
}

KERNEL scan_blocks_u64(GLOBAL u64 *values, u32 count, OPTIONAL GLOBAL const u64 *bases)
{
    LOCAL u64 tree[GROUP];
    scan_u64(values, count, bases, tree, GRID);
}
