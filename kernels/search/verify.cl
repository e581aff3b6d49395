/* Verification: counts the overlap of each survivor's two sets exactly, and adds the matching pairs
 * of records to COUNT_PAIRS.
 *
 * Where sets are verified many times, the COMMON_TOKENS highest ranks of each are also a bitmap, in
 * `commons`. Those take a few loads, and the merge stops before them. */
#include "measure/estimate.cl"
#include "measure/score.h"
#include "primitives/wide.cl"
#include "search/layout.h"

INLINE int4 find_in_quad(uint4 x, uint4 y)
{
    return (x == y) | (x == y.yzwx) | (x == y.zwxy) | (x == y.wxyz);
}

INLINE int sum_quad(int4 v)
{
    int2 two = v.lo + v.hi;
    return two.x + two.y;
}

/* What is left of two sets to merge: quads from x and y, with tokens below `end`. */
struct merge {
    GLOBAL const uint4 *x;
    GLOBAL const uint4 *y;
    u32 x_quads;
    u32 y_quads;
    u32 end;
};

/* Their overlap, less `need`; negative if that is, or if they share a token below `token`. The
 * merge moves four tokens at a time, so it makes a quarter of the loads and has no branch on their
 * order. */
INLINE int spare_overlap(struct merge m, int need, u32 token)
{
    if (m.x_quads == 0 || m.y_quads == 0)
        return -need;
    u32 i = 0;
    u32 j = 0;
    uint4 x = m.x[0];
    uint4 y = m.y[0];
    for (;;) {
        int4 found = find_in_quad(x, y) & (x < m.end);
        if (max(x.x, y.x) < token && sum_quad(found & (x < token)))
            return -1;
        need += sum_quad(found);
        bool next_x = x.w <= y.w;
        bool next_y = y.w <= x.w;
        i += next_x;
        j += next_y;
        int left = (int)min(m.x_quads - i, m.y_quads - j);
        if (left == 0 || left * 4 < need)
            return -need;
        if (GROUP == 1 || next_x)
            x = m.x[i];
        if (GROUP == 1 || next_y)
            y = m.y[j];
    }
}

/* The bits that two bitmaps have in common, and how many each has. */
INLINE uint4 compare_commons(GLOBAL const ulong2 *x, GLOBAL const ulong2 *y)
{
    u32 common = 0;
#pragma unroll
    for (u32 i = 0; i < COMMON_QUADS - 1; i++)
        common += (u32)(popcount(x[i].x & y[i].x) + popcount(x[i].y & y[i].y));
    ulong2 x_last = x[COMMON_QUADS - 1];
    ulong2 y_last = y[COMMON_QUADS - 1];
    common += (u32)popcount(x_last.x & y_last.x) + popcount((u32)(x_last.y & y_last.y));
    return (uint4)(common, (u32)(x_last.y >> 32), (u32)(y_last.y >> 32), 0);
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
INLINE bool is_plain_repeat(struct verify_side x, struct set a, struct verify_side y, struct set b,
                            u32 token)
{
    if (min(a.size, b.size) < LARGE_SET)
        return false;
    u32 before = token_before(x.quads, a, token);
    return before != NONE && before == token_before(y.quads, b, token);
}

/* At most the overlap that reaches `score`, and nearly always that. It only ends merges early, so
 * it can spare the divisions of required_overlap. */
INLINE u32 least_overlap(u32 measure, float score, float a, float b)
{
    return max((u32)ceil(overlap_for(measure, score, a, b) * ROUNDING_MARGIN), 1U);
}

/* The overlap of two sets if it is wanted and none of it is below `token`, or else 0. */
INLINE u32 count_overlap(struct verify_side x, struct set a, struct verify_side y, struct set b,
                         uint2 sets, u32 need, u32 token, u32 first_common)
{
    if (need > min(a.size, b.size) || is_plain_repeat(x, a, y, b, token))
        return 0;
    u32 common = 0;
    if (x.commons && token < first_common) {
        uint4 counts =
            compare_commons((GLOBAL const ulong2 *)x.commons + (size_t)sets.x * COMMON_QUADS,
                            (GLOBAL const ulong2 *)y.commons + (size_t)sets.y * COMMON_QUADS);
        common = counts.x;
        a.size -= counts.y;
        b.size -= counts.z;
    } else {
        first_common = NONE;
    }
    struct merge merge = {x.quads + a.start + a.unshared / 4, y.quads + b.start + b.unshared / 4,
                          (a.size + 3) / 4 - a.unshared / 4, (b.size + 3) / 4 - b.unshared / 4,
                          first_common};
    int spare = spare_overlap(merge, (int)need - (int)common, token);
    return spare < 0 ? 0 : need + (u32)spare;
}

/* Takes (row, column) in the matches' pairs, or NONE. With `keys`, those of the rows, a pair counts
 * only at its first common token, so no match is found twice. If `turned`, x is the second side. */
KERNEL verify(RANGE, struct verify_side x, struct verify_side y, OPTIONAL GLOBAL const u32 *keys,
              u32 first_token, u32 rest, u32 first_common, u32 turned, struct rule rule,
              struct skips skips, struct matches matches, GLOBAL u32 *counters)
{
    LOCAL u32 sum[2];
    float threshold = (float)rule.num / (float)rule.den;
    u64 total = 0;
    FOR_EACH (k) {
        uint2 entries = matches.pairs[k];
        uint2 pair = 0;
        u32 overlap = 0;
        if (entries.x != NONE) {
            uint2 sets = (uint2)(x.entry_sets[entries.x], y.entry_sets[entries.y]);
            pair = sets + (uint2)(x.base, y.base);
            if (!is_skipped(skips, pair)) {
                struct set a = x.sets[sets.x];
                struct set b = y.sets[sets.y];
                u32 token = keys ? first_token + (keys[entries.x] & (rest - 1)) : 0;
                u32 need = least_overlap(rule.measure, wanted_score(rule, threshold, skips, pair),
                                         a.size, b.size);
                overlap = count_overlap(x, a, y, b, sets, need, token, first_common);
                overlap =
                    is_match(rule, overlap, turned ? b.size : a.size, turned ? a.size : b.size)
                        ? overlap
                        : 0;
                total += overlap ? (u64)a.records * b.records : 0;
            }
        }
        if (matches.overlaps) {
            matches.pairs[k] = turned ? pair.yx : pair;
            matches.overlaps[k] = overlap;
        }
    }
    add_for_group(counters + COUNT_PAIRS, total, sum);
}

/* In a self-join, the records of one set match each other. Match k is of the set first_set + k. */
KERNEL verify_copies(RANGE, struct sets sets, OPTIONAL GLOBAL const struct amount *squares,
                     u32 first_set, struct rule rule, struct matches matches, GLOBAL u32 *counters)
{
    LOCAL u32 sum[2];
    u64 total = 0;
    FOR_EACH (k) {
        struct set set = sets.at[first_set + k];
        u64 pairs = (u64)set.records * (set.records - 1) / 2;
        if (pairs && !matches_itself(rule, set.size))
            pairs = 0;
        if (matches.overlaps) {
            matches.pairs[k] = (uint2)(first_set + k);
            matches.overlaps[k] = pairs ? own_overlap(rule.measure, set.size) : 0;
        }
        if (squares && matches.overlaps) {
            matches.dots[k] = squares[first_set + k];
            matches.dots[k].value = 1;
        }
        total += pairs;
    }
    add_for_group(counters + COUNT_PAIRS, total, sum);
}

/* Writes the bitmap of each set's tokens from `first_common` on, and in a last word their count. */
KERNEL list_commons(RANGE, struct sets sets, u32 first_common, GLOBAL uint4 *commons)
{
    FOR_EACH (s) {
        struct set set = sets.at[s];
        GLOBAL const u32 *tokens = (GLOBAL const u32 *)(sets.quads + set.start);
        u32 rare = lower_bound(tokens, 0, set.size, first_common);
        ROLLED
        for (u32 quad = 0, i = rare; quad < COMMON_QUADS; quad++) {
            uint4 bits = (uint4)(0, 0, 0, quad == COMMON_QUADS - 1 ? set.size - rare : 0);
            for (u32 bit; i < set.size && (bit = tokens[i] - first_common - quad * 128) < 128; i++)
                bits |= as_uint4((uint4)(0, 1, 2, 3) == bit / 32) & 1U << bit % 32;
            commons[(size_t)s * COMMON_QUADS + quad] = bits;
        }
    }
}
