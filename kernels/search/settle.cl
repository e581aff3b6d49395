/* Around the accumulators: what they would cost, and the last word on their matches. */
#include "measure/estimate.cl"
#include "primitives/wide.cl"
#include "search/postings.h"

#define SAMPLED_TOKENS 2048U /* of a set, at the most */

/* For the planner: merges random pairs of sets, and adds to the SAMPLED_* words. */
KERNEL sample_overlaps(RANGE, struct sets queries, struct sets partners, struct rule rule,
                       GLOBAL u32 *counters)
{
    FOR_EACH (sample) {
        struct set a = queries.at[scale_bits(mix_bits(2 * sample + 1), queries.count)];
        struct set b = partners.at[scale_bits(mix_bits(2 * sample + 2), partners.count)];
        GLOBAL const u32 *x = (GLOBAL const u32 *)(queries.quads + a.start);
        GLOBAL const u32 *y = (GLOBAL const u32 *)(partners.quads + b.start);
        float share =
            min(least_share(rule.measure, estimate_threshold(rule), sqrt((float)a.size)), 1.0F);
        /* The commonest tokens weigh least, so more of them are skipped. */
        share *= rule.measure == MEASURE_TFIDF ? 2 : 1;
        u32 cut = a.size - (u32)(share * SKIPPED_SHARE * SKIPPED_SHARE * (float)a.size);
        u32 common = 0;
        u32 added = 0;
        u32 i = sub_sat(a.size, SAMPLED_TOKENS);
        for (u32 j = sub_sat(b.size, SAMPLED_TOKENS); i < a.size && j < b.size;) {
            u32 least = min(x[i], y[j]);
            common += x[i] == y[j];
            added += x[i] == y[j] && i < cut;
            i += x[i] == least;
            j += y[j] == least;
        }
        if (added)
            atomic_add(&counters[SAMPLED_ADDITIONS], added);
        if (common && is_match(rule, common, a.size, b.size))
            atomic_inc(&counters[SAMPLED_MATCHES]);
    }
}

/* Keeps the matches of a launch that reach their query's last floor and, exactly, the threshold.
 * Adds their pairs of records to COUNT_PAIRS. */
KERNEL settle_matches(RANGE, struct accumulation a, GLOBAL const struct set *query_sets)
{
    LOCAL u32 sum[2];
    u64 total = 0;
    FOR_EACH (k) {
        uint2 pair = a.matches.pairs[k];
        uint2 sets = pair - (uint2)(a.query_base, a.partner_base);
        struct amount dot = a.matches.dots[k];
        u32 overlap = 0;
        if (dot.value >= a.floors[sets.x]) {
            struct set x = query_sets[sets.x];
            struct set y = a.partner_sets[sets.y];
            struct weighted_score score = {dot, a.queries.squares[sets.x],
                                           a.partners.squares[sets.y]};
            struct score threshold = {a.rule.num, a.rule.den};
            if (a.rule.measure == MEASURE_TFIDF)
                overlap = estimate_reaches(score, threshold);
            else if (is_match(a.rule, (u32)dot.low, x.size, y.size))
                overlap = (u32)dot.low;
            if (overlap)
                total += pair.x == pair.y ? (u64)x.records * (x.records - 1) / 2
                                          : (u64)x.records * y.records;
        }
        if (a.matches.overlaps)
            a.matches.overlaps[k] = overlap;
    }
    add_for_group(a.counters + COUNT_PAIRS, total, sum);
}
