/* Collapses identical sets on the same side of a unit into one.
 *
 * Reads the records in size order: the k-th is order[k], with sizes[k] tokens from quad_starts[k].
 * Records from `second_side` on belong to the second side. */

#define SORTED_RECORDS                                                                             \
    GLOBAL const uint4 *quads, GLOBAL const u32 *quad_starts, GLOBAL const u32 *sizes,             \
        GLOBAL const u32 *order, u32 second_side

INLINE bool same_quads(GLOBAL const uint4 *x, GLOBAL const uint4 *y, u32 count)
{
    for (u32 i = 0; i < count; i++) {
        uint4 difference = x[i] ^ y[i];
        if (difference.x | difference.y | difference.z | difference.w)
            return false;
    }
    return true;
}

/* Picks one of each group of equal records as its leader, through a zeroed table of two places a
 * record. Each size has its own stretch of it, which stays in cache. Writes each record's leader
 * (NONE if it is empty), flags the leaders, and counts the others in their leader's zeroed
 * `copies`. */
KERNEL find_leaders(RANGE, SORTED_RECORDS, u32 records, GLOBAL u32 *table, GLOBAL u32 *leaders,
                    GLOBAL u32 *flags, GLOBAL u32 *copies)
{
    LOCATE8(quads, quad_starts, sizes, order, table, leaders, flags, copies);
    u32 start = 0; /* of the records of this size */
    u32 end = 0;
    FOR_EACH (k) {
        GLOBAL const uint4 *mine = quads + quad_starts[k];
        u32 size = sizes[k];
        if (k >= end) {
            start = lower_bound(sizes, end, k, size);
            end = lower_bound(sizes, k, records, size + 1);
        }
        u32 count = (size + 3) / 4;
        bool side = order[k] >= second_side;
        uint4 hash = (uint4)(side, 1, 2, 3);
        for (u32 i = 0; i < count; i++)
            hash = (hash.yzwx ^ hash >> 15 ^ mine[i]) * 0x9E3779B1U;
        u32 mixed = mix_bits(hash.x + (hash.y >> 7) + mix_bits(hash.z ^ hash.y) + hash.w * 31);
        u32 place = 2 * start + scale_bits(mixed, 2 * (end - start));
        u32 leader = NONE;
        for (; size && leader == NONE; place = place + 1 < 2 * end ? place + 1 : 2 * start) {
            u32 other = claim(&table[place], k + 1) - 1;
            if (other == k || (same_quads(mine, quads + quad_starts[other], count) &&
                               (order[other] >= second_side) == side))
                leader = other;
        }
        leaders[k] = leader;
        flags[k] = leader == k;
        if (size && leader != k)
            atomic_inc(&copies[leader]);
    }
}

/* `numbers` is the scan of the flags. Writes the sets, and turns `leaders` into set numbers. */
KERNEL describe_sets(RANGE, SORTED_RECORDS, GLOBAL const u32 *numbers, GLOBAL const u32 *copies,
                     GLOBAL const u32 *status, GLOBAL u32 *leaders, GLOBAL struct set *sets)
{
    LOCATE9(quads, quad_starts, sizes, order, numbers, copies, status, leaders, sets);
    FOR_EACH (k) {
        u32 leader = leaders[k];
        if (leader == NONE)
            continue;
        leaders[k] = numbers[leader];
        if (leader != k)
            continue;
        struct set set = {quad_starts[k], sizes[k], 0, copies[k] + 1};
        GLOBAL const u32 *tokens = (GLOBAL const u32 *)(quads + set.start);
        if (tokens[0] < status[STATUS_UNSHARED])
            set.unshared = lower_bound(tokens, 1, set.size, status[STATUS_UNSHARED]);
        if (order[k] >= second_side)
            set.records |= SET_SIDE;
        sets[numbers[k]] = set;
    }
}
