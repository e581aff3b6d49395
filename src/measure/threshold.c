#include "measure/threshold.h"

#include <math.h>
#include <stdlib.h>

#include "base/span.h"

#include "measure/big.h"
#include "measure/edits.h"

#define MAX_DIGITS 60
#define MAX_WEIGHTED_DECIMALS 18

struct big_fraction {
    struct big num;
    struct big den;
};

struct fraction {
    u64 num;
    u64 den;
};

/* The sign of num / den - t. */
static int compare_with(u64 num, u64 den, const struct big_fraction *t)
{
    return big_compare(big_product(t->den, big_of(num), 0), big_product(t->num, big_of(den), 0));
}

/* Appends the digits at *text to `value`, and returns how many there were. */
static size_t read_digits(const char **text, struct big *value)
{
    size_t count = 0;
    for (; is_digit(**text); ++*text, count++)
        *value = big_product(*value, big_of(10), (u64)(**text - '0'));
    return count;
}

static void shift_decimal(struct big *value, u64 places)
{
    for (u64 i = 0; i < places; i++)
        *value = big_product(*value, big_of(10), 0);
}

static bool read_exponent(const char **text, struct big_fraction *t)
{
    bool negative = **text == '-';
    *text += negative || **text == '+';
    struct big exponent = big_of(0);
    size_t digits = read_digits(text, &exponent);
    if (digits == 0 || digits > 4 || exponent.limbs[0] > MAX_DIGITS)
        return false;
    shift_decimal(negative ? &t->den : &t->num, exponent.limbs[0]);
    return true;
}

static bool parse(const char *text, struct big_fraction *t)
{
    *t = (struct big_fraction){big_of(0), big_of(1)};
    size_t digits = read_digits(&text, &t->num);
    if (*text == '/') {
        text++;
        t->den = big_of(0);
        if (read_digits(&text, &t->den) > MAX_DIGITS || big_compare(t->den, big_of(0)) == 0)
            return false;
    } else {
        if (*text == '.') {
            text++;
            size_t decimals = read_digits(&text, &t->num);
            shift_decimal(&t->den, decimals);
            digits += decimals;
        }
        if (*text == 'e' || *text == 'E') {
            text++;
            if (!read_exponent(&text, t))
                return false;
        }
    }
    return digits > 0 && digits <= MAX_DIGITS && *text == '\0';
}

/* Adds `step` to `bound` as often as keeps it on its side of t, and its denominator in `limit`. */
static bool advance(struct fraction *bound, struct fraction step, const struct big_fraction *t,
                    u64 limit, bool above)
{
    u64 low = 0;
    for (u64 high = (limit - bound->den) / step.den; low < high;) {
        u64 k = low + (high - low + 1) / 2;
        if ((compare_with(bound->num + k * step.num, bound->den + k * step.den, t) >= 0) == above)
            low = k;
        else
            high = k - 1;
    }
    bound->num += low * step.num;
    bound->den += low * step.den;
    return low > 0;
}

/* Walks the Stern-Brocot tree towards t, which is above 0 and at most 1. */
static struct fraction least_at_or_above(const struct big_fraction *t, u64 limit)
{
    struct fraction below = {0, 1};
    struct fraction above = {1, 1};
    for (bool moved = true; moved;) {
        moved = advance(&above, below, t, limit, true);
        moved |= advance(&below, above, t, limit, false);
    }
    return above;
}

static u64 round_up_to_tokens(const struct big_fraction *t)
{
    u64 low = 1;
    for (u64 high = MAX_SET_SIZE + 1; low < high;) {
        u64 middle = (low + high) / 2;
        if (compare_with(middle, 1, t) >= 0)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static u32 tight_slope(struct rule rule)
{
    double value = rule_threshold(rule);
    return (u32)(2 * value / (1 + value) * 65536);
}

bool threshold_is_zero(const char *text)
{
    struct big_fraction t;
    return text && parse(text, &t) && compare_with(0, 1, &t) == 0;
}

/* The largest denominator that a score can have, or for TF-IDF that a threshold can. */
static u64 denominator_limit(u32 measure)
{
    return measure == MEASURE_TFIDF || measure == MEASURE_JARO_WINKLER ? INT64_MAX
           : measure == MEASURE_COSINE ? (u64)MAX_SET_SIZE * MAX_SET_SIZE
                                       : 2 * (u64)MAX_SET_SIZE;
}

struct rule rule_above_zero(u32 measure)
{
    return measure == MEASURE_TFIDF ? (struct rule){0, 1, .measure = measure}
           : measure == MEASURE_OVERLAP
               ? (struct rule){1, 1, .measure = measure}
               : (struct rule){1, denominator_limit(measure), .measure = measure};
}

bool rule_from_threshold(const char *text, u32 measure, struct rule *rule, ssjoin_error *error)
{
    struct big_fraction t;
    text = text ? text : "0.8";
    if (!parse(text, &t))
        return error_misuse(
            error,
            "the threshold must be a positive number such as 0.8 or 4/5, of up to %d "
            "digits, not '%.80s'",
            MAX_DIGITS, text);
    *rule = (struct rule){.den = 1, .measure = measure};
    if (measure == MEASURE_OVERLAP) {
        rule->num = round_up_to_tokens(&t);
        return compare_with(1, 1, &t) <= 0 ||
               error_misuse(error,
                            "the overlap measure needs a threshold that is a number of tokens, at "
                            "least 1");
    }
    if (compare_with(0, 1, &t) == 0 || compare_with(1, 1, &t) < 0)
        return error_misuse(error, "the threshold must be above 0 and at most 1, not %.80s", text);
    if (measure == MEASURE_COSINE)
        t = (struct big_fraction){big_product(t.num, t.num, 0), big_product(t.den, t.den, 0)};
    struct fraction least = least_at_or_above(&t, denominator_limit(measure));
    rule->num = least.num;
    rule->den = least.den;
    rule->slope = tight_slope(*rule);
    return measure != MEASURE_TFIDF || compare_with(least.num, least.den, &t) == 0 ||
           error_misuse(error,
                        "a threshold for tfidf can have up to %d decimals, and %.80s has more",
                        MAX_WEIGHTED_DECIMALS, text);
}

struct rule limit_edits(struct rule rule, u64 most)
{
    rule.edit_limit = (u32)min64(most, 2 * (u64)MAX_TEXT_SIZE) + 1;
    return rule;
}

bool rule_from_edits(const char *text, struct rule *rule, ssjoin_error *error)
{
    size_t digits = text ? strspn(text, "0123456789") : 0;
    if (digits == 0 || text[digits])
        return error_misuse(error, "the most edits must be a whole number, not '%.80s'",
                            text ? text : "");
    *rule =
        limit_edits((struct rule){0, 1, .measure = MEASURE_LEVENSHTEIN}, strtoull(text, NULL, 10));
    return true;
}

struct rule rule_at_least(struct rule rule, u32 level, u32 levels, u32 largest)
{
    bool squared = rule.measure == MEASURE_COSINE;
    struct rule other = rule;
    other.num = squared ? (u64)level * level : level;
    other.den = squared ? (u64)levels * levels : levels;
    if (rule.measure == MEASURE_OVERLAP) {
        other.num = (u64)largest * level / levels;
        other.den = 1;
    }
    other.slope = tight_slope(other);
    return product_reaches(rule.num, other.den, other.num, rule.den) ? rule : other;
}

double rule_threshold(struct rule rule)
{
    double value = (double)rule.num / (double)rule.den;
    return rule.measure == MEASURE_COSINE ? sqrt(value) : value;
}

struct size_range partner_sizes(struct rule rule, u32 size)
{
    struct size_range range = {smallest_partner(rule, size ? size : 1), 0};
    if (range.low > size)
        return range;
    range.high = size;
    for (u32 most = MAX_SET_SIZE; range.high < most;) {
        u32 middle = range.high + (most - range.high + 1) / 2;
        if (smallest_partner(rule, middle) <= size)
            range.high = middle;
        else
            most = middle - 1;
    }
    return range;
}
