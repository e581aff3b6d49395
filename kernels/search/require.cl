/* Drops the matches that fail a requirement on another column, or that an earlier block key has
 * found already, and counts the rest. */
#include "measure/distance.cl"
#include "primitives/wide.cl"
#include "search/layout.h"

INLINE u32 common_tokens(struct letters x, struct letters y)
{
    u32 common = 0;
    for (u32 i = 0, j = 0; i < x.size && j < y.size;) {
        u32 mine = character(x, i);
        u32 theirs = character(y, j);
        common += mine == theirs;
        i += mine <= theirs;
        j += theirs <= mine;
    }
    return common;
}

INLINE bool is_flagged(GLOBAL const u32 *flags, u32 i)
{
    return flags[i / 32] >> i % 32 & 1;
}

/* Each character of y takes the first free equal one of x that is near enough. */
INLINE u32 compare_winkler(struct letters x, struct letters y, GLOBAL u32 *flags)
{
    u32 words = (max(x.size, y.size) + 31) / 32;
    u32 window = sub_sat(max(x.size, y.size) / 2, 1U);
    u32 common = 0;
    for (u32 i = 0; i < 2 * words; i++)
        flags[i] = 0;
    ROLLED
    for (u32 j = 0; j < y.size; j++) {
        u32 end = min(j + window + 1, x.size);
        u32 i = sub_sat(j, window);
        while (i < end && (character(x, i) != character(y, j) || is_flagged(flags, i)))
            i++;
        if (i < end) {
            flags[i / 32] |= 1U << i % 32;
            flags[words + j / 32] |= 1U << j % 32;
            common++;
        }
    }
    u32 misplaced = 0;
    ROLLED
    for (u32 i = 0, j = 0, left = common; left > 0; left--) {
        while (!is_flagged(flags, i))
            i++;
        while (!is_flagged(flags + words, j))
            j++;
        misplaced += character(x, i++) != character(y, j++);
    }
    u32 prefix = 0;
    while (prefix < min(min(x.size, y.size), 4U) && character(x, prefix) == character(y, prefix))
        prefix++;
    return common ? winkler_counts(common, misplaced / 2, prefix) : 0;
}

/* The matches' first sets are x's. Their trait `which` is a set of `x_column`; likewise for y. */
KERNEL check_requirement(RANGE, struct matches matches, u32 which, struct rule rule,
                         struct candidates x, struct sets x_column, struct candidates y,
                         struct sets y_column, struct scratch scratch)
{
    struct pattern pattern = {{0}};
    struct score threshold = {rule.num, rule.den};
    GLOBAL u64 *own = scratch.words + (size_t)GLOBAL_ID * scratch.stride;
    FOR_EACH (k) {
        if (matches.overlaps[k] == 0)
            continue;
        uint2 sets = matches.pairs[k] - (uint2)(x.base, y.base);
        u32 x_set = trait_of(x.traits, which, sets.x);
        u32 y_set = trait_of(y.traits, which, sets.y);
        /* Only a record whose value may be missing gets here without one. */
        if (x_set == NONE || y_set == NONE) {
            matches.column_scores[k * matches.requirements + which] =
                (struct column_score){0, 0, 0};
            continue;
        }
        struct letters a = letters_of(x_column.quads, x_column.at[x_set]);
        struct letters b = letters_of(y_column.quads, y_column.at[y_set]);
        struct column_score column_score = {0, a.size, b.size};
        if (rule.measure == MEASURE_JARO_WINKLER)
            column_score.overlap = compare_winkler(a, b, (GLOBAL u32 *)own);
        else if (counts_edits(rule.measure))
            column_score.overlap =
                edit_overlap(rule, (float)rule.num / (float)rule.den, &pattern, a, b, own);
        else
            column_score.overlap = common_tokens(a, b);
        if (!column_score.overlap ||
            !score_reaches(required_score(rule.measure, column_score.overlap, a.size, b.size),
                           threshold))
            matches.overlaps[k] = 0;
        matches.column_scores[k * matches.requirements + which] = column_score;
    }
}

/* The `earlier` block keys are the traits after those of the requirements. */
KERNEL count_passed(RANGE, struct matches matches, u32 earlier, struct candidates x,
                    struct candidates y, GLOBAL u32 *counters)
{
    LOCAL u32 sum[2];
    u64 total = 0;
    FOR_EACH (k) {
        if (matches.overlaps[k] == 0)
            continue;
        uint2 pair = matches.pairs[k];
        bool found = false;
        for (u32 i = matches.requirements; i < matches.requirements + earlier; i++) {
            u32 block = trait_of(x.traits, i, pair.x - x.base);
            found |= block != NONE && block == trait_of(y.traits, i, pair.y - y.base);
        }
        u64 records = x.sets[pair.x - x.base].records;
        if (found)
            matches.overlaps[k] = 0;
        else
            total += pair.x == pair.y ? records * (records - 1) / 2
                                      : records * y.sets[pair.y - y.base].records;
    }
    add_for_group(counters + COUNT_PASSED, total, sum);
}
