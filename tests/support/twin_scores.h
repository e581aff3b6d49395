/* Every measure by its definition. */
#ifndef TESTS_TWIN_SCORES_H
#define TESTS_TWIN_SCORES_H

#include "support/twin_tokens.h"

/* Whether sets of `a` and `b` tokens with `common` in common reach the threshold num / den. */
bool reaches(ssjoin_measure measure, u64 common, u64 a, u64 b, u64 num, u64 den);

u32 count_common(const u32 *x, u32 x_count, const u32 *y, u32 y_count);

/* One column of both inputs, ready to be compared. */
struct scorer {
    ssjoin_measure measure;
    u64 num;
    u64 den;
    bool takes_zero; /* there is no threshold at all */
    u32 most_edits;
    u32 count;
    struct ids *sets;
    u64 *sizes;
    u64 *weights;
};

struct plain_score {
    bool matches;
    double value;
    u32 edits;
};

/* A threshold is "NUM/DEN", a number of edits, or NULL for none. `right` may be NULL. */
struct scorer scorer_make(const struct strings *left, const struct strings *right,
                          const ssjoin_options *options, ssjoin_requirement rule);
struct plain_score scorer_compare(const struct scorer *scorer, u32 i, u32 j);
void scorer_free(struct scorer *scorer);

#endif
