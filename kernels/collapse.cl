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

/* Picks one of each group of equal records as its leader, through a zeroed table that has room for
 * all. Writes each record's leader (NONE if it is empty), flags the leaders, and counts the others
 * in their leader's zeroed `copies`. */
KERNEL find_leaders(RANGE, SORTED_RECORDS, GLOBAL u32 *table, u32 mask, GLOBAL u32 *leaders,
                    GLOBAL u32 *flags, GLOBAL u32 *copies)
{
    LOCATE8(quads, quad_starts, sizes, order, table, leaders, flags, copies);
    FOR_EACH (k) {
        GLOBAL const uint4 *mine = quads + quad_starts[k];
        u32 size = sizes[k];
        u32 count = (size + 3) / 4;
        bool side = order[k] >= second_side;
        uint4 hash = (uint4)(side, 1, 2, 3);
        for (u32 i = 0; i < count; i++)
            hash = (hash.yzwx ^ hash >> 15 ^ mine[i]) * 0x9E3779B1U;
        u32 place = mix_bits(hash.x + (hash.y >> 7) + mix_bits(hash.z ^ hash.y) + hash.w * 31);
        u32 leader = NONE;
        for (; size && leader == NONE; place++) {
            u32 other = claim(&table[place & mask], k + 1) - 1;
            if (other == k || (sizes[other] == size && (order[other] >= second_side) == side &&
                               same_quads(mine, quads + quad_starts[other], count)))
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
