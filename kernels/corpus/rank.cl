/* Counts the records that have each token, and lists the ids in use for the host to sort. */
#include "corpus/spellings.cl"

/* Adds each token but NONE to `counts`. A record holds a token once, so these are document
 * frequencies. A few tokens take most hits, so they are counted in local memory first. */
KERNEL histogram_tokens(RANGE, GLOBAL const u32 *tokens, GLOBAL u32 *counts)
{
    LOCAL u32 cached[CACHE_SLOTS];
    LOCAL u32 hits[CACHE_SLOTS];
    for (u32 slot = LOCAL_ID; slot < CACHE_SLOTS; slot += GROUP) {
        cached[slot] = NONE;
        hits[slot] = 0;
    }
    SYNC();
    FOR_EACH (i) {
        u32 token = tokens[i];
        u32 slot = token % CACHE_SLOTS;
#if GROUP == 1
        /* NONE is counted like a token, and dropped when it leaves the cache. */
        if (cached[slot] != token) {
            if (cached[slot] != NONE)
                atomic_add(&counts[cached[slot]], hits[slot]);
            cached[slot] = token;
            hits[slot] = 0;
        }
        hits[slot]++;
#else
        if (token == NONE)
            continue;
        u32 holder = PEEK(&cached[slot]);
        if (holder == NONE)
            holder = atomic_cmpxchg(&cached[slot], NONE, token);
        if (holder == NONE || holder == token)
            atomic_inc(&hits[slot]);
        else
            atomic_inc(&counts[token]);
#endif
    }
    SYNC();
    for (u32 slot = LOCAL_ID; slot < CACHE_SLOTS; slot += GROUP)
        if (cached[slot] != NONE)
            atomic_add(&counts[cached[slot]], hits[slot]);
}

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

/* Takes the `count` sorted frequencies and their ids. Writes STATUS_SINGLES too. */
KERNEL assign_ranks(RANGE, GLOBAL const u32 *keys, GLOBAL const u32 *ids, u32 count,
                    GLOBAL u32 *ranks, GLOBAL u32 *status)
{
    FOR_EACH (rank) {
        ranks[ids[rank]] = FIRST_RANK + rank;
        if (keys[rank] == 1 && (rank + 1 == count || keys[rank + 1] > 1))
            status[STATUS_SINGLES] = rank + 1;
    }
}
