/* find_repeats for multisets, from the list of long_sets.cl sorted by token, with where each was in
 * `origins`. */
KERNEL number_long_repeats(RANGE, GLOBAL const u32 *listed, GLOBAL const u32 *origins,
                           GLOBAL const u32 *owners, GLOBAL const u32 *long_starts,
                           GLOBAL const u32 *slot_starts, GLOBAL u32 *marks, GLOBAL u32 *sizes)
{
    FOR_EACH (i) {
        u32 r = owners[origins[i]];
        u32 token = listed[i];
        u32 start = long_starts[r];
        u32 earlier = 0;
        if (i > 0 && listed[i - 1] == token && origins[i - 1] >= start)
            earlier = i - lower_bound(origins, lower_bound(listed, 0, i, token), i, start);
        marks[slot_starts[r] + origins[i] - start] = earlier;
        if (token != NONE)
            atomic_inc(&sizes[r]);
    }
}
