/* verify.cl for the edit measures. */
#include "primitives/wide.cl"
#include "search/fragments.cl"

/* Near copies meet in the first few fragments. To look at the rest takes longer than to find that
 * two texts do not match. */
#define EARLY_FRAGMENTS 4

/* As edit_overlap, but 0 unless the entries are the texts' first meeting. */
INLINE u32 first_overlap(struct meetings meetings, uint2 entries, struct rule rule, float wanted,
                         struct pattern *pattern, struct letters x, struct letters y,
                         GLOBAL u64 *scratch)
{
    u32 mark = NONE;
    u32 met = NONE;
    if (meetings.cuts) {
        mark = meetings.row_marks[entries.x];
        if (marked_number(mark) != marked_number(meetings.column_marks[entries.y]))
            return 0;
        met = first_meeting(rule, meetings.cuts, x, y, 0, EARLY_FRAGMENTS);
        if (met != mark && (met != NONE || marked_number(mark) < EARLY_FRAGMENTS))
            return 0;
    }
    u32 overlap = edit_overlap(rule, wanted, pattern, x, y, scratch);
    if (overlap && met != mark)
        met = first_meeting(rule, meetings.cuts, x, y, EARLY_FRAGMENTS, MAX_FRAGMENTS);
    return met == mark ? overlap : 0;
}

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

/* With `meetings`, a pair counts only at its first. Two texts of one size in one index may then
 * meet with either as the row; that must be the earlier one. */
KERNEL verify_texts(RANGE, struct verify_side x, struct verify_side y, struct meetings meetings,
                    u32 same, u32 turned, struct rule rule, struct skips skips,
                    struct matches matches, struct scratch scratch, GLOBAL u32 *counters)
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
            bool counts = !same || (meetings.cuts ? sets.x < sets.y : sets.x != sets.y);
            if (counts && !is_skipped(skips, pair))
                overlap = first_overlap(meetings, entries, rule,
                                        wanted_score(rule, threshold, skips, pair), &pattern,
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
