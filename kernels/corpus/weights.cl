/* The device's part in weighing tokens; see src/corpus/weights.c. */
#include "corpus/layout.h"

/* Adds the records that have a token to STATUS_FILLED. */
KERNEL count_filled(RANGE, GLOBAL const u32 *sizes, GLOBAL u32 *status)
{
    u32 filled = 0;
    FOR_EACH (r)
        filled += sizes[r] != 0;
    if (filled)
        atomic_add(&status[STATUS_FILLED], filled);
}

/* Copies the tokens, with NONE for each repeat. */
KERNEL keep_firsts(RANGE, GLOBAL const u32 *tokens, GLOBAL const u32 *repeats, GLOBAL u32 *firsts)
{
    FOR_EACH (i)
        firsts[i] = repeats[i] ? NONE : tokens[i];
}

/* From weights by id, 0 for one that is not in use, to those of struct vectors. */
KERNEL place_weights(RANGE, GLOBAL const u32 *by_id, GLOBAL const u32 *ranks, u32 ranked,
                     GLOBAL u32 *weights)
{
    FOR_EACH (id)
        if (by_id[id])
            weights[weight_index(ranks[id], ranked)] = by_id[id];
}
