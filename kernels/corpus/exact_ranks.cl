/* Ranks by exact frequency and then by name, which are the same on every device and in every run.
 * These kernels list the ids in use for the host to sort. */
#include "corpus/spellings.cl"

KERNEL flag_used(RANGE, GLOBAL const u32 *frequencies, GLOBAL u32 *flags)
{
    FOR_EACH (id)
        flags[id] = frequencies[id] != 0;
}

/* `places` is the scan of the flags. Writes the ids, and their names in few bits. */
KERNEL list_used(RANGE, GLOBAL const u32 *frequencies, GLOBAL const u32 *places,
                 GLOBAL const u32 *names, GLOBAL u32 *keys, GLOBAL u32 *ids)
{
    FOR_EACH (id) {
        if (frequencies[id]) {
            u32 name = names[id];
            keys[places[id]] = name & SHORT_TOKEN ? name - SHORT_TOKEN : name + SHORT_NAMES;
            ids[places[id]] = id;
        }
    }
}

/* Takes the sorted ids. */
KERNEL assign_exact_ranks(RANGE, GLOBAL const u32 *ids, GLOBAL u32 *ranks)
{
    FOR_EACH (rank)
        ranks[ids[rank]] = FIRST_RANK + rank;
}
