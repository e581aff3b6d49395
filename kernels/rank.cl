/* Lists the ids in use with their document frequencies, which the host then sorts into ranks. */

KERNEL flag_used(RANGE, GLOBAL const u32 *frequencies, GLOBAL u32 *flags)
{
    LOCATE2(frequencies, flags);
    FOR_EACH (id)
        flags[id] = frequencies[id] != 0;
}

/* `places` is the scan of the flags. */
KERNEL list_used(RANGE, GLOBAL const u32 *frequencies, GLOBAL const u32 *places, GLOBAL u32 *keys,
                 GLOBAL u32 *ids)
{
    LOCATE4(frequencies, places, keys, ids);
    FOR_EACH (id) {
        if (frequencies[id]) {
            keys[places[id]] = frequencies[id];
            ids[places[id]] = id;
        }
    }
}

/* Takes the `count` sorted frequencies and their ids. Writes STATUS_UNSHARED too. */
KERNEL assign_ranks(RANGE, GLOBAL const u32 *keys, GLOBAL const u32 *ids, u32 count,
                    GLOBAL u32 *ranks, GLOBAL u32 *status)
{
    LOCATE4(keys, ids, ranks, status);
    FOR_EACH (rank) {
        ranks[ids[rank]] = rank;
        if (rank == 0)
            status[STATUS_UNSHARED] = lower_bound(keys, 0, count, 2);
    }
}
