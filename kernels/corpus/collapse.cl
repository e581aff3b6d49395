/* Collapses the identical sets of a block into one. */
#include "corpus/layout.h"
#include "corpus/table.cl"

#define TAG_SHIFT 28 /* above a record's number, a place has some bits of its hash */

INLINE bool same_set(struct sorted_records sorted, u32 k, u32 other)
{
    if (sorted.blocks &&
        (sorted.blocks[k] != sorted.blocks[other] || sorted.sizes[k] != sorted.sizes[other]))
        return false;
    ROLLED
    for (u32 i = 0; i < sorted.traits.count; i++)
        if (trait_of(sorted.traits, i, sorted.order[k]) !=
            trait_of(sorted.traits, i, sorted.order[other]))
            return false;
    GLOBAL const uint4 *x = sorted.quads + sorted.quad_starts[k];
    GLOBAL const uint4 *y = sorted.quads + sorted.quad_starts[other];
    for (u32 i = (sorted.sizes[k] + 3) / 4; i-- > 0;) {
        uint4 difference = *x++ ^ *y++;
        if (difference.x | difference.y | difference.z | difference.w)
            return false;
    }
    return true;
}

/* Picks one of each group of equal records as its leader, through a zeroed table of two places a
 * record. Without blocks each size has its own stretch of it, which stays in cache. Writes each
 * record's leader (NONE if it is empty), flags the leaders, and counts the others in their leader's
 * zeroed `copies`. */
KERNEL find_leaders(RANGE, struct sorted_records sorted, GLOBAL u32 *table, GLOBAL u32 *leaders,
                    GLOBAL u32 *flags, GLOBAL u32 *copies)
{
    u32 start = 0; /* of the stretch */
    u32 end = sorted.blocks ? sorted.count : 0;
    FOR_EACH (k) {
        GLOBAL const uint4 *mine = sorted.quads + sorted.quad_starts[k];
        u32 size = sorted.sizes[k];
        if (k >= end) {
            start = lower_bound(sorted.sizes, end, k, size);
            end = lower_bound(sorted.sizes, k, sorted.count, size + 1);
        }
        uint4 hash = (uint4)(sorted.blocks ? sorted.blocks[k] : 0, 1, 2, 3);
        ROLLED
        for (u32 i = 0; i < sorted.traits.count; i++)
            hash.y = mix_bits(hash.y + trait_of(sorted.traits, i, sorted.order[k]));
        for (u32 i = 0; i < (size + 3) / 4; i++)
            hash = (hash.yzwx ^ hash >> 15 ^ mine[i]) * 0x9E3779B1U;
        u32 mixed = mix_bits(hash.x + (hash.y >> 7) + mix_bits(hash.z ^ hash.y) + hash.w * 31);
        u32 place = 2 * start + scale_bits(mixed, 2 * (end - start));
        u32 tag = mixed << TAG_SHIFT;
        u32 leader = NONE;
        for (; size && leader == NONE; place = place + 1 < 2 * end ? place + 1 : 2 * start) {
            u32 other = claim(&table[place], tag + k + 1) - tag - 1;
            if (other == k || (other < 1U << TAG_SHIFT && same_set(sorted, k, other)))
                leader = other;
        }
        leaders[k] = leader;
        flags[k] = leader == k;
        if (size && leader != k)
            atomic_inc(&copies[leader]);
    }
}

/* `numbers` is the scan of the flags. Writes the sets, and turns `leaders` into set numbers. */
KERNEL describe_sets(RANGE, struct sorted_records sorted, GLOBAL const u32 *numbers,
                     GLOBAL const u32 *copies, u32 first_shared, GLOBAL u32 *leaders,
                     struct sets sets)
{
    FOR_EACH (k) {
        u32 leader = leaders[k];
        if (leader == NONE)
            continue;
        leaders[k] = numbers[leader];
        if (leader != k)
            continue;
        struct set set = {sorted.quad_starts[k], sorted.sizes[k], 0, copies[k] + 1};
        GLOBAL const u32 *tokens = (GLOBAL const u32 *)(sorted.quads + set.start);
        if (tokens[0] < first_shared)
            set.unshared = lower_bound(tokens, 1, set.size, first_shared);
        sets.at[numbers[k]] = set;
        if (sets.blocks)
            sets.blocks[numbers[k]] = sorted.blocks[k];
    }
}
