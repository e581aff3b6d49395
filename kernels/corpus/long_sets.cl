/* The steps of sets.cl for records of more than LONG_RECORD slots, around the radix sort. */
#include "corpus/marks.cl"

/* Lists the long records' tokens, each with its record. `long_starts` is the scan of count_long.
 * Ranks move down by `shift`, to follow the ids at once and so take fewer passes to sort. */
KERNEL list_long(RANGE, struct slots slots, GLOBAL const u32 *long_starts, u32 shift,
                 GLOBAL u32 *listed, GLOBAL u32 *owners)
{
    u32 r = 0;
    FOR_EACH (i) {
        r = lower_bound_from(long_starts, r, slots.records, i + 1) - 1;
        u32 token = slots.tokens[slots.starts[r] + i - long_starts[r]];
        listed[i] = token < FIRST_RANK || token == NONE ? token : token - shift;
        owners[i] = r;
    }
}

/* find_repeats, from the list sorted by token, with where each was in `origins`. */
KERNEL find_repeats_long(RANGE, GLOBAL const u32 *listed, GLOBAL const u32 *origins,
                         GLOBAL const u32 *owners, GLOBAL const u32 *long_starts,
                         GLOBAL const u32 *slot_starts, u32 multiset, GLOBAL u32 *marks,
                         GLOBAL u32 *sizes)
{
    FOR_EACH (i) {
        u32 r = owners[origins[i]];
        u32 token = listed[i];
        u32 start = long_starts[r];
        u32 earlier = i > 0 && listed[i - 1] == token && origins[i - 1] >= start;
        if (earlier && multiset)
            earlier = i - lower_bound(origins, lower_bound(listed, 0, i, token), i, start);
        u32 mark = repeat_mark(token, earlier, multiset);
        marks[slot_starts[r] + origins[i] - start] = mark;
        if ((token | mark) != NONE)
            atomic_inc(&sizes[r]);
    }
}

/* sort_sets, from the list sorted by record and then token. */
KERNEL sort_sets_long(RANGE, GLOBAL const u32 *listed, GLOBAL const u32 *owners,
                      GLOBAL const u32 *long_starts, GLOBAL const u32 *places, u32 shift,
                      struct sorted_records sorted)
{
    FOR_EACH (i) {
        u32 k = places[owners[i]];
        u32 position = i - long_starts[owners[i]];
        if (position < sorted.sizes[k])
            ((GLOBAL u32 *)(sorted.quads + sorted.quad_starts[k]))[position] =
                listed[i] + (listed[i] < FIRST_RANK - shift ? 0 : shift);
    }
}
