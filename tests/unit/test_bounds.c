/* Thresholds and the bounds that follow from them, against their definitions. */
#include "measure/score.h"
#include "measure/threshold.h"
#include "support/brute_force.h"

static struct rule rule_of(const char *text, u32 measure)
{
    struct rule rule;
    ssjoin_error error = {0};
    if (!rule_from_threshold(text, measure, &rule, &error))
        fail_msg("%s", error.message);
    return rule;
}

static void assert_fraction(const char *text, u32 measure, u64 num, u64 den)
{
    struct rule rule = rule_of(text, measure);
    assert_int_equal(rule.num, num);
    assert_int_equal(rule.den, den);
}

static void thresholds_are_exact(void **state)
{
    (void)state;
    const char *four_fifths[] = {NULL,      "0.8", ".8",     "8e-1",
                                 "0.08E+1", "4/5", "80/100", "0.800000000000000000000000"};
    for (size_t i = 0; i < COUNT_OF(four_fifths); i++)
        assert_fraction(four_fifths[i], MEASURE_JACCARD, 4, 5);
    assert_fraction("0.8", MEASURE_COSINE, 16, 25);
    assert_fraction("1.", MEASURE_DICE, 1, 1);
    assert_fraction("3", MEASURE_OVERLAP, 3, 1);
    assert_fraction("2.5", MEASURE_OVERLAP, 3, 1);
    assert_fraction("1e30", MEASURE_OVERLAP, MAX_SET_SIZE + 1, 1);
    /* No similarity lies between these and what they become. */
    assert_fraction("0.333333333333333333333333333333", MEASURE_JACCARD, 1, 3);
    assert_fraction("1e-40", MEASURE_JACCARD, 1, 2 * (u64)MAX_SET_SIZE);
    assert_int_equal(required_overlap(rule_of("0.30000000000000004", MEASURE_JACCARD), 10, 3), 4);
    assert_int_equal(required_overlap(rule_of("0.3", MEASURE_JACCARD), 10, 3), 3);
    assert_int_equal(required_overlap(rule_of("0.7071067811865475244", MEASURE_COSINE), 2, 1), 1);
    assert_int_equal(required_overlap(rule_of("0.7071067811865475245", MEASURE_COSINE), 2, 1), 2);
}

static void bad_thresholds_are_refused(void **state)
{
    (void)state;
    const char *bad[] = {"",     "0",   "0.0",    "1.0000000000000000000001",
                         "-0.5", "0,8", "0.8 ",   ".",
                         "1/0",  "0/1", "/2",     "1/",
                         "e-1",  "1e",  "1e-999", "nan",
                         "80%",  "2"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct rule rule;
        ssjoin_error error = {0};
        assert_false(rule_from_threshold(bad[i], MEASURE_JACCARD, &rule, &error));
        assert_int_equal(error.status, SSJOIN_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, bad[i]));
    }
}

static void check_pair(struct rule rule, u64 num, u64 den, u32 a, u32 b)
{
    u32 need = required_overlap(rule, a, b);
    bool possible = reaches(rule.measure, b, a, b, num, den);
    assert_int_equal(need <= b, possible);
    assert_int_equal(b >= smallest_partner(rule, a), possible);
    assert_int_equal(a <= partner_sizes(rule, b).high, possible);
    if (!possible)
        return;
    assert_true(reaches(rule.measure, need, a, b, num, den));
    assert_false(reaches(rule.measure, need - 1, a, b, num, den));
    assert_true(a - need < probe_prefix(rule, a) && b - need < index_prefix(rule, b));
    assert_true(index_prefix(rule, a) <= probe_prefix(rule, a));
    assert_true(b <= largest_partner(rule, a, need) && b > largest_partner(rule, a, need - 1));
    int halves = row_need(rule, a) + column_need(rule, b);
    assert_true(halves <= 2 * (int)need);
    assert_true(rule.measure == MEASURE_COSINE || halves >= 2 * (int)need - 2);
}

static void bounds_match_their_definitions(void **state)
{
    (void)state;
    u64 seed = 1;
    for (u32 measure = 0; measure <= MEASURE_OVERLAP; measure++) {
        for (u32 num = 1; num <= 21; num++) {
            u32 den = measure == MEASURE_OVERLAP ? 1 : 21 - num % 2 * (num < 21);
            char text[32];
            (void)snprintf(text, sizeof text, "%u/%u", num, den);
            struct rule rule = rule_of(text, measure);
            for (u32 a = 1; a <= 48; a++)
                for (u32 b = 1; b <= a; b++)
                    check_pair(rule, num, den, a, b);
            for (u32 i = 0; i < 300; i++) {
                u32 a =
                    1 + random_below(&seed, measure == MEASURE_COSINE ? 1U << 27 : MAX_SET_SIZE);
                check_pair(rule, num, den, a, 1 + random_below(&seed, a));
            }
        }
    }
}

static void options_are_checked_without_a_device(void **state)
{
    (void)state;
    const ssjoin_options bad[] = {
        {.measure = SSJOIN_OVERLAP},
        {.measure = (ssjoin_measure)99},
        {.tokens = (ssjoin_tokens)9},
        {.answer = (ssjoin_answer)99},
        {.qgram = SSJOIN_MAX_GRAM + 1},
        {.shingle = 2},
        {.keep = 8},
        {.keep = 1, .tokens = SSJOIN_TOKENS_INTS},
        {.qgram = 2, .tokens = SSJOIN_TOKENS_PG_TRGM},
        {.answer = SSJOIN_ANSWER_TOP},
        {.answer = SSJOIN_ANSWER_CLUSTERS},
        {.shard = 2, .shards = 2},
        {.shards = 2, .answer = SSJOIN_ANSWER_UNMATCHED},
        {.max_memory = 1000},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ssjoin_options options = bad[i];
        options.struct_size = sizeof options;
        assert_int_equal(ssjoin_check_options(&options, 2, NULL), SSJOIN_ERROR_ARGUMENT);
    }
    assert_int_equal(ssjoin_check_options(&(ssjoin_options){0}, 1, NULL), SSJOIN_ERROR_ARGUMENT);
    assert_int_equal(ssjoin_check_options(NULL, 2, NULL), SSJOIN_OK);

    struct {
        ssjoin_options known;
        u64 later;
    } grown = {{.struct_size = sizeof grown}, 0};
    assert_int_equal(ssjoin_check_options(&grown.known, 1, NULL), SSJOIN_OK);
    grown.later = 1;
    assert_int_equal(ssjoin_check_options(&grown.known, 1, NULL), SSJOIN_ERROR_ARGUMENT);

    u64 low;
    u64 high;
    assert_int_equal(ssjoin_size_bounds(NULL, 10, &low, &high, NULL), SSJOIN_OK);
    assert_true(low == 8 && high == 12);
    assert_int_equal(ssjoin_size_bounds(NULL, 0, &low, &high, NULL), SSJOIN_OK);
    assert_true(low > high);
}

/* Floats guess the digits, so try fractions on and beside the edges of one. */
static void score_digits_are_those_of_long_division(void **state)
{
    (void)state;
    __extension__ typedef unsigned __int128 wide;
    for (u64 i = 0; i < 300000; i++) {
        u64 den = (mix64(i) >> (3 + i % 59)) + 2;
        u64 edge = (u64)((wide)den * (mix64(~i) >> (64 - i % 33 - 1)) >> (i % 33 + 1));
        struct score score = {min64(edge + i % 3, den) - (edge + i % 3 > 0), den};
        u64 digits = (u64)(((wide)score.num << 64) / den);
        assert_int_equal(score_digits(MEASURE_JACCARD, score, 64, 0, 32), digits >> 32);
        assert_int_equal(score_digits(MEASURE_JACCARD, score, 64, 37, 57), digits >> 7 & 0xFFFFF);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thresholds_are_exact),
        cmocka_unit_test(bad_thresholds_are_refused),
        cmocka_unit_test(bounds_match_their_definitions),
        cmocka_unit_test(score_digits_are_those_of_long_division),
        cmocka_unit_test(options_are_checked_without_a_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
