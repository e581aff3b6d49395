/* verify.cl for the edit measures. */
#include "primitives/wide.cl"
#include "search/fragments.cl"

/* Drops the pairs of entries that are not the first meeting of their texts. Two texts of one size
 * may meet with either as the row; that must be the later one, or of two indexes the first. */
KERNEL keep_first_meetings(RANGE, struct verify_side x, struct verify_side y,
                           GLOBAL const u32 *row_marks, GLOBAL const u32 *column_marks,
                           GLOBAL const struct size_rule *rules, u32 same, u32 turned,
                           struct rule rule, GLOBAL uint2 *pairs)
{
    FOR_EACH (k) {
        uint2 entries = pairs[k];
        if (entries.x == NONE)
            continue;
        uint2 sets = (uint2)(x.entry_sets[entries.x], y.entry_sets[entries.y]);
        struct letters a = letters_of(x.quads, x.sets[sets.x]);
        struct letters b = letters_of(y.quads, y.sets[sets.y]);
        u32 mark = row_marks[entries.x];
        if (mark >> 4 != column_marks[entries.y] >> 4 ||
            !(a.size > b.size || (same ? sets.x > sets.y : !turned)) ||
            mark != first_meeting(rule, rules, a, b))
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
