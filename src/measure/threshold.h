/* From a threshold as text to the rule that the kernels use. */
#ifndef SSJOIN_MEASURE_THRESHOLD_H
#define SSJOIN_MEASURE_THRESHOLD_H

#include "base/error.h"
#include "base/util.h"
#include "measure/bounds.h"

/* The rule's fraction is the least one at or above the threshold with a denominator that a
 * similarity can have. It therefore matches exactly the same pairs, and is small. `text` may be
 * NULL for the default. */
bool rule_from_threshold(const char *text, u32 measure, struct rule *rule, ssjoin_error *error);

bool threshold_is_zero(const char *text);

/* What every score but 0 reaches. */
struct rule rule_above_zero(u32 measure);

struct rule limit_edits(struct rule rule, u64 most);

/* Levenshtein with no threshold, and with at most the edits that `text` gives. */
bool rule_from_edits(const char *text, struct rule *rule, ssjoin_error *error);

/* The stricter of `rule` and the one for `level` out of `levels` (at most 2^14) of the best score.
 * For an overlap, that is `largest`. */
struct rule rule_at_least(struct rule rule, u32 level, u32 levels, u32 largest);

static inline bool same_rule(struct rule x, struct rule y)
{
    return x.num == y.num && x.den == y.den && x.measure == y.measure;
}

/* The rule's threshold, for people. */
double rule_threshold(struct rule rule);

/* The sizes, larger or smaller, that a set of `size` can match. None if low > high. */
struct size_range {
    u32 low;
    u32 high;
};
struct size_range partner_sizes(struct rule rule, u32 size);

#endif
