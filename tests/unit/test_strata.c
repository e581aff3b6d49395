/* Strata, against the definitions of the measures. */
#include "exec/strata.h"
#include "support/brute_force.h"

#define SAMPLE 2000
#define LARGEST 120 /* of the sample's sizes; a run may have larger ones */

static bool one_has_both(const struct strata *strata, u32 larger, u32 smaller)
{
    for (u32 i = 0; i < strata->count; i++)
        if (strata->each[i].sizes.low <= smaller && larger <= strata->each[i].sizes.high)
            return true;
    return false;
}

static struct strata cut_evenly(u32 measure, u32 percent, double share, u32 largest)
{
    struct rule rule;
    char text[16];
    u32 sizes[SAMPLE];
    u64 seed = percent;
    (void)snprintf(text, sizeof text, "%u/100", percent);
    assert_true(rule_from_threshold(text, measure, &rule, &(ssjoin_error){0}));
    for (u32 i = 0; i < SAMPLE; i++)
        sizes[i] = 1 + random_below(&seed, largest);
    return cut_strata(rule, sizes, SAMPLE, share);
}

static void every_match_lies_in_one_stratum(void **state)
{
    (void)state;
    u32 several = 0;
    for (u32 round = 0; round < 3 * 5 * 9; round++) {
        u32 measure = round % 3;
        u32 percent = 100 - round / 3 % 5 * 5;
        double share = 0.1 + round / 150.0;
        struct strata strata = cut_evenly(measure, percent, share, LARGEST);
        several += strata.count > 1;
        for (u32 i = 0; i < strata.count; i++)
            assert_true(strata.each[i].share <= share);
        for (u32 a = 1; strata.count && a <= 2 * LARGEST; a++)
            for (u32 b = 1; b <= a; b++)
                if (reaches(measure, b, a, b, percent, 100))
                    assert_true(one_has_both(&strata, a, b));
    }
    assert_true(several > 60);
}

static void sets_of_one_size_have_no_strata(void **state)
{
    (void)state;
    assert_int_equal(cut_evenly(MEASURE_JACCARD, 90, 0.5, 1).count, 0);
    assert_int_equal(cut_evenly(MEASURE_JACCARD, 90, 1, 1).count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_match_lies_in_one_stratum),
        cmocka_unit_test(sets_of_one_size_have_no_strata),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
