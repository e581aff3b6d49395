/* Histograms. Both count in local memory first, since a few values take most hits. */

/* Adds each token but NONE to `counts`. A record holds a token once, so these are document
 * frequencies. */
KERNEL histogram_tokens(RANGE, GLOBAL const u32 *tokens, GLOBAL u32 *counts)
{
    LOCATE2(tokens, counts);
    __local u32 cached[CACHE_SLOTS];
    __local u32 hits[CACHE_SLOTS];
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

/* One pass of the radix sort cuts the keys into `chunks` of `chunk_size`, and sorts them by the
 * digit key >> shift & mask. */
#define PASS u32 count, u32 chunks, u32 chunk_size, u32 shift, u32 mask
#define RADIX (1U << RADIX_BITS)

/* counts[digit * chunks + chunk] is how many keys of the chunk have the digit. */
KERNEL histogram_digits(LOCATIONS, PASS, GLOBAL const u32 *keys, GLOBAL u32 *counts)
{
    LOCATE2(keys, counts);
    __local u32 hits[RADIX];
    for (u32 chunk = GROUP_ID; chunk < chunks; chunk += GROUPS) {
        for (u32 digit = LOCAL_ID; digit <= mask; digit += GROUP)
            hits[digit] = 0;
        SYNC();
        u32 end = min((chunk + 1) * chunk_size, count);
        for (u32 i = chunk * chunk_size + LOCAL_ID; i < end; i += GROUP)
            LOCAL_INC(&hits[keys[i] >> shift & mask]);
        SYNC();
        for (u32 digit = LOCAL_ID; digit <= mask; digit += GROUP)
            counts[digit * chunks + chunk] = hits[digit];
    }
}
