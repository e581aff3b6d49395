/* verify.cl for the edit measures. */
#include "primitives/wide.cl"
#include "search/fragments.cl"

/* A CPU would wait for each set, and then for its text. */
INLINE void fetch_ahead(struct verify_side x, struct verify_side y, GLOBAL const uint2 *pairs,
                        u32 k, u32 last)
{
    uint2 far = pairs[min(k + 2 * AHEAD, last - 1)];
    uint2 near = pairs[min(k + AHEAD, last - 1)];
    if (far.x != NONE) {
        FETCH(x.sets + x.entry_sets[far.x]);
        FETCH(y.sets + y.entry_sets[far.y]);
    }
    if (near.x != NONE) {
        FETCH(x.quads + x.sets[x.entry_sets[near.x]].start);
        FETCH(y.quads + y.sets[y.entry_sets[near.y]].start);
    }
}

/* Drops the pairs of entries that are not the first meeting of their texts. Two texts of one size
 * in one index may meet with either as the row; that must be the earlier one. */
KERNEL keep_first_meetings(RANGE, struct verify_side x, struct verify_side y,
                           GLOBAL const u32 *row_marks, GLOBAL const u32 *column_marks,
                           GLOBAL const struct cut *cuts, u32 same, struct rule rule,
                           GLOBAL uint2 *pairs)
{
    FOR_EACH (k) {
#if GROUP == 1
        fetch_ahead(x, y, pairs, k, to);
#endif
        uint2 entries = pairs[k];
        if (entries.x == NONE)
            continue;
        uint2 sets = (uint2)(x.entry_sets[entries.x], y.entry_sets[entries.y]);
        u32 mark = row_marks[entries.x];
        if (marked_number(mark) != marked_number(column_marks[entries.y]) ||
            (same && sets.x >= sets.y) ||
            mark != first_meeting(rule, cuts, letters_of(x.quads, x.sets[sets.x]),
                                  letters_of(y.quads, y.sets[sets.y])))
            pairs[k].x = NONE;
    }
}

KERNEL verify_texts(RANGE, struct verify_side x, struct verify_side y, u32 same, u32 turned,
                    struct rule rule, struct skips skips, struct matches matches,
                    struct scratch scratch, GLOBAL u32 *counters)
{
    LOCAL u32 sum[2];
    struct pattern pattern = {{0}};
    float threshold = (float)rule.num / (float)rule.den;
    u64 total = 0;
    FOR_EACH (k) {
#if GROUP == 1
        fetch_ahead(x, y, matches.pairs, k, to);
#endif
        uint2 entries = matches.pairs[k];
        uint2 pair = 0;
        u32 overlap = 0;
        if (entries.x != NONE) {
            uint2 sets = (uint2)(x.entry_sets[entries.x], y.entry_sets[entries.y]);
            struct set a = x.sets[sets.x];
            struct set b = y.sets[sets.y];
            pair = sets + (uint2)(x.base, y.base);
            if (!is_skipped(skips, pair) && !(same && sets.x == sets.y))
                overlap = edit_overlap(rule, wanted_score(rule, threshold, skips, pair), &pattern,
                                       letters_of(x.quads, a), letters_of(y.quads, b),
                                       scratch.words + (size_t)GLOBAL_ID * scratch.stride);
            total += overlap ? (u64)a.records * b.records : 0;
        }
        if (matches.overlaps) {
            matches.pairs[k] = turned ? pair.yx : pair;
            matches.overlaps[k] = overlap;
        }
    }
    add_for_group(counters + COUNT_PAIRS, total, sum);
}
