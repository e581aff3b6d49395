/* The stable scatter of a radix sort's pass. Reads the scanned output of histogram_digits, and
 * moves each key and value to its place. With `numbered`, a key's value is its index. */

#define VOTE_WORDS ((GROUP + 31) / 32)

KERNEL scatter(LOCATIONS, PASS, GLOBAL const u32 *offsets, GLOBAL const u32 *keys,
               GLOBAL const u32 *values, u32 numbered, GLOBAL u32 *keys_out, GLOBAL u32 *values_out)
{
    LOCATE5(offsets, keys, values, keys_out, values_out);
    __local u32 next[RADIX];
#if GROUP > 1
    /* In a round, each item sets its bit under its digit. The bits below its own are its rank. */
    __local u32 votes[VOTE_WORDS][RADIX];
    u32 word = LOCAL_ID / 32;
    u32 bit = 1U << LOCAL_ID % 32;
    for (u32 digit = LOCAL_ID; digit <= mask; digit += GROUP)
        for (u32 w = 0; w < VOTE_WORDS; w++)
            votes[w][digit] = 0;
#endif
    for (u32 chunk = GROUP_ID; chunk < chunks; chunk += GROUPS) {
        for (u32 digit = LOCAL_ID; digit <= mask; digit += GROUP)
            next[digit] = offsets[digit * chunks + chunk];
        SYNC();
        u32 end = min((chunk + 1) * chunk_size, count);
        for (u32 round = chunk * chunk_size; round < end; round += GROUP) {
            u32 i = round + LOCAL_ID;
            bool live = i < end;
            u32 key = live ? keys[i] : 0;
            u32 value = live && !numbered ? values[i] : i;
            u32 digit = key >> shift & mask;
#if GROUP == 1
            u32 place = next[digit]++;
#else
            if (live)
                atomic_or(&votes[word][digit], bit);
            SYNC();
            u32 rank_in_word = popcount(votes[word][digit] & (bit - 1));
            u32 rank = rank_in_word;
            u32 total = 0;
            for (u32 w = 0; w < VOTE_WORDS; w++) {
                u32 voters = popcount(votes[w][digit]);
                rank += w < word ? voters : 0;
                total += voters;
            }
            u32 place = next[digit] + rank;
            SYNC();
            if (live && rank_in_word == 0)
                votes[word][digit] = 0;
            if (live && rank == 0)
                next[digit] += total;
            SYNC();
#endif
            if (live) {
                keys_out[place] = key;
                values_out[place] = value;
            }
        }
    }
}
