/* Counts the records that have each token, and ranks the tokens by that, to within an eighth. Any
 * order gives the same answer, and a closer one hardly shortens the search. */
#include "corpus/layout.h"

INLINE void count_token(u32 token, LOCAL u32 *cached, LOCAL u32 *hits, GLOBAL u32 *counts)
{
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
        return;
    u32 holder = PEEK(&cached[slot]);
    if (holder == NONE)
        holder = atomic_cmpxchg(&cached[slot], NONE, token);
    if (holder == NONE || holder == token)
        atomic_inc(&hits[slot]);
    else
        atomic_inc(&counts[token]);
#endif
}

/* Adds each token but NONE to `counts`. A record holds a token once, so these are document
 * frequencies. A few tokens take most hits, so they are counted in local memory first. An item
 * stands for HISTOGRAM_RUN of the `count` tokens, so that a group has enough to repay that. */
KERNEL histogram_tokens(RANGE, GLOBAL const u32 *tokens, u32 count, GLOBAL u32 *counts)
{
    LOCAL u32 cached[CACHE_SLOTS];
    LOCAL u32 hits[CACHE_SLOTS];
    for (u32 slot = LOCAL_ID; slot < CACHE_SLOTS; slot += GROUP) {
        cached[slot] = NONE;
        hits[slot] = 0;
    }
    SYNC();
    FOR_EACH_GROUP (part) {
        u32 start = part * (GROUP * HISTOGRAM_RUN);
        u32 end = start + min(count - start, (u32)(GROUP * HISTOGRAM_RUN));
#if GROUP == 1
        for (u32 i = start; i < end; i++)
            count_token(tokens[i], cached, hits, counts);
#else
        ROLLED
        for (u32 i = start + LOCAL_ID; i < end; i += 4 * GROUP) {
            u32 loaded[4];
#pragma unroll
            for (u32 k = 0; k < 4; k++)
                loaded[k] = i + k * GROUP < end ? tokens[i + k * GROUP] : NONE;
#pragma unroll
            for (u32 k = 0; k < 4; k++)
                count_token(loaded[k], cached, hits, counts);
        }
#endif
    }
    SYNC();
    for (u32 slot = LOCAL_ID; slot < CACHE_SLOTS; slot += GROUP)
        if (cached[slot] != NONE)
            atomic_add(&counts[cached[slot]], hits[slot]);
}

/* A logarithm with three bits after its point. Only a frequency of 1 has the level 0. */
INLINE u32 level_of(u32 frequency)
{
    return (as_uint((float)frequency) - as_uint(1.0F)) >> 20;
}

/* Counts the levels of a group's ids, between two barriers. */
#define COUNT_LEVELS(hits, frequencies)                                                            \
    do {                                                                                           \
        for (u32 level = LOCAL_ID; level < FREQUENCY_LEVELS; level += GROUP)                       \
            hits[level] = 0;                                                                       \
        SYNC();                                                                                    \
        FOR_EACH (id)                                                                              \
            if (frequencies[id])                                                                   \
                LOCAL_INC(&hits[level_of(frequencies[id])]);                                       \
        SYNC();                                                                                    \
    } while (0)

/* Adds the ids of each level to the zeroed `counts`. */
KERNEL histogram_frequencies(RANGE, GLOBAL const u32 *frequencies, GLOBAL u32 *counts)
{
    LOCAL u32 hits[FREQUENCY_LEVELS];
    COUNT_LEVELS(hits, frequencies);
    for (u32 level = LOCAL_ID; level < FREQUENCY_LEVELS; level += GROUP)
        if (hits[level])
            atomic_add(&counts[level], hits[level]);
}

/* Writes ranks over the frequencies that are not 0, and STATUS_SINGLES and STATUS_RANKS. The counts
 * are followed by as many zeros, for the ranks that are taken. */
KERNEL assign_ranks(RANGE, GLOBAL u32 *frequencies, GLOBAL u32 *counts, GLOBAL u32 *status)
{
    LOCAL u32 totals[FREQUENCY_LEVELS];
    LOCAL u32 next[FREQUENCY_LEVELS];
    for (u32 level = LOCAL_ID; level < FREQUENCY_LEVELS; level += GROUP)
        totals[level] = counts[level];
    COUNT_LEVELS(next, frequencies);
    for (u32 level = LOCAL_ID, below = 0, lower = 0; level < FREQUENCY_LEVELS; level += GROUP) {
        if (next[level] == 0)
            continue;
        for (; lower < level; lower++)
            below += totals[lower];
        u32 taken = below + atomic_add(&counts[FREQUENCY_LEVELS + level], next[level]);
        atomic_max(&status[STATUS_RANKS], taken + next[level]);
        next[level] = FIRST_RANK + taken;
    }
    if (GLOBAL_ID == 0)
        status[STATUS_SINGLES] = totals[0];
    SYNC();
    FOR_EACH (id)
        if (frequencies[id])
            frequencies[id] = LOCAL_ADD(&next[level_of(frequencies[id])], 1);
}
