/* Verification: counts the overlap of each survivor's two sets exactly.
 *
 * Both kernels add the matching pairs of records to their work-item's word in `totals`. Unless
 * `keep` is KEEP_NOTHING, they also write for each candidate its two sets, its overlap, and in
 * `rows` how many rows of output it is worth, which is 0 if it is no match. */

#define VERDICTS                                                                                   \
    u32 keep, GLOBAL uint2 *candidates, GLOBAL u32 *overlaps, GLOBAL u64 *rows, GLOBAL u64 *totals

INLINE int4 find_in_quad(uint4 x, uint4 y)
{
    return (x == y) | (x == y.yzwx) | (x == y.zwxy) | (x == y.wxyz);
}

INLINE int sum_quad(int4 v)
{
    int2 two = v.lo + v.hi;
    return two.x + two.y;
}

/* The overlap of two sets if it reaches `need` and none of it is below `token`, or else 0. The
 * merge moves four tokens at a time, so it makes a quarter of the loads and has no branch on their
 * order. */
INLINE u32 count_overlap(GLOBAL const uint4 *quads, struct set a, struct set b, u32 need, u32 token)
{
    u32 i = a.start + a.unshared / 4;
    u32 j = b.start + b.unshared / 4;
    u32 end_a = a.start + (a.size + 3) / 4;
    u32 end_b = b.start + (b.size + 3) / 4;
    uint4 x = quads[i];
    uint4 y = quads[j];
    int missing = (int)need;
    for (;;) {
        int4 found = find_in_quad(x, y);
        if (max(x.x, y.x) < token && sum_quad(found & (x < token)))
            return 0;
        missing += sum_quad(found);
        bool next_x = x.w <= y.w;
        bool next_y = y.w <= x.w;
        i += next_x;
        j += next_y;
        int left = (int)min(end_a - i, end_b - j);
        if (left * 4 < missing)
            return 0;
        if (left == 0)
            break;
        if (GROUP == 1 || next_x)
            x = quads[i];
        if (GROUP == 1 || next_y)
            y = quads[j];
    }
    /* If both last quads are padded they have met, and the padding of a was found. */
    if (b.size % 4)
        missing += (int)((0 - a.size) % 4);
    return missing <= 0 ? need - missing : 0;
}

#define LARGE_SET 1024

INLINE u32 token_before(GLOBAL const uint4 *quads, struct set set, u32 token)
{
    GLOBAL const u32 *tokens = (GLOBAL const u32 *)(quads + set.start);
    u32 position = lower_bound(tokens, 0, set.size, token);
    return position ? tokens[position - 1] : NONE;
}

/* Two large sets that are much alike meet in very many buckets, and each merge would be long. Most
 * of those meetings follow another at once. */
INLINE bool is_plain_repeat(GLOBAL const uint4 *quads, struct set a, struct set b, u32 token)
{
    if (b.size < LARGE_SET)
        return false;
    u32 before = token_before(quads, a, token);
    return before != NONE && before == token_before(quads, b, token);
}

INLINE void write_verdict(VERDICTS, u32 k, uint2 pair, u32 overlap, u64 pairs)
{
    if (keep == KEEP_NOTHING)
        return;
    candidates[k] = pair;
    overlaps[k] = overlap;
    rows[k] = keep == KEEP_RECORDS ? pairs : pairs != 0;
}

/* Takes the filter's survivors in `candidates`, and does nothing if they overflowed. A pair counts
 * only at its first common token, so no match is found twice. */
KERNEL verify(LOCATIONS, GLOBAL const struct set *sets, GLOBAL const uint4 *quads,
              GLOBAL const u32 *entry_sets, GLOBAL const u32 *entry_tokens, struct rule rule,
              GLOBAL const u32 *status, VERDICTS)
{
    LOCATE9(sets, quads, entry_sets, entry_tokens, status, candidates, overlaps, rows, totals);
    u32 first = 0;
    u32 last = status[STATUS_OVERFLOW] ? 0 : status[STATUS_SURVIVORS];
    u64 total = 0;
    FOR_EACH (k) {
        uint2 entries = candidates[k];
        uint2 pair = (uint2)(entry_sets[entries.x], entry_sets[entries.y]);
        struct set a = sets[pair.x];
        struct set b = sets[pair.y];
        u32 need = required_overlap(rule, a.size, b.size);
        u32 token = entry_tokens[entries.x];
        u32 overlap =
            is_plain_repeat(quads, a, b, token) ? 0 : count_overlap(quads, a, b, need, token);
        u64 pairs = overlap ? (u64)(a.records & ~SET_SIDE) * (b.records & ~SET_SIDE) : 0;
        write_verdict(keep, candidates, overlaps, rows, totals, k, pair, overlap, pairs);
        total += pairs;
    }
    if (total)
        totals[GLOBAL_ID] += total;
}

/* In a self-join, the records of one set match each other. Candidate k is the set first_set + k. */
KERNEL verify_copies(RANGE, GLOBAL const struct set *sets, u32 first_set, struct rule rule,
                     VERDICTS)
{
    LOCATE5(sets, candidates, overlaps, rows, totals);
    u64 total = 0;
    FOR_EACH (k) {
        struct set set = sets[first_set + k];
        u64 pairs = (u64)set.records * (set.records - 1) / 2;
        if (pairs && required_overlap(rule, set.size, set.size) > set.size)
            pairs = 0;
        write_verdict(keep, candidates, overlaps, rows, totals, k, (uint2)(first_set + k), set.size,
                      pairs);
        total += pairs;
    }
    if (total)
        totals[GLOBAL_ID] += total;
}
