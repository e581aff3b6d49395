/* Seeded random joins against the brute force, under every plan, odd grids and tiny buffers. */
#include "support/trial.h"

static void run_rounds(struct device *device, u64 seed, u32 rounds, u32 most_records, u32 max_words)
{
    u64 pairs = 0;
    for (u32 round = 0; round < rounds; round++) {
        char threshold[16];
        bool two_inputs = random_below(&seed, 3) == 0;
        struct trial trial = {{device}, .options = random_options(&seed, two_inputs, threshold)};
        struct recipe recipe = {
            .count = most_records - random_below(&seed, most_records / scaled(device, 1, 2) + 1),
            .max_words = max_words,
            .vocabulary = 5U << random_below(&seed, 9),
            .key_count = random_below(&seed, 3) ? 0 : 1 + random_below(&seed, 2),
            .integers = trial.options.tokens == SSJOIN_TOKENS_INTS,
        };
        struct texts left = random_texts(&seed, recipe);
        recipe.count = random_below(&seed, random_below(&seed, 3) ? most_records : 4);
        struct texts right = random_texts(&seed, recipe);
        trial.left = &left;
        trial.right = two_inputs ? &right : NULL;
        vary_device(device, &seed);
        trial_check(&trial);
        pairs += trial.pairs;
        trial_free(&trial);
        texts_free(&left);
        texts_free(&right);
    }
    assert_true(pairs > 0 || device->limits.simulator);
}

static void short_records(void **state)
{
    run_rounds(*state, 1, scaled(*state, 240, 3), scaled(*state, 400, 20), scaled(*state, 16, 6));
}

static void a_few_records(void **state)
{
    run_rounds(*state, 2, scaled(*state, 80, 1), 8, 4);
}

/* With nothing forced, the host takes most of these. */
static void a_few_rows_against_a_small_table(void **state)
{
    struct device *device = *state;
    struct overrides kept = device->overrides;
    if (kept.tiny || device->limits.simulator)
        skip();
    device->overrides = (struct overrides){0};
    u64 seed = 4;
    u64 pairs_on_host = 0;
    for (u32 round = 0; round < 600; round++) {
        char threshold[16];
        struct trial trial = {{device}, .options = random_options(&seed, true, threshold)};
        /* That may refuse short records. */
        if (trial.options.measure == SSJOIN_CONTAINMENT &&
            trial.options.answer == SSJOIN_ANSWER_UNMATCHED)
            trial.options.answer = SSJOIN_ANSWER_PAIRS;
        if (round % 3 == 0) {
            trial.options.measure = SSJOIN_LEVENSHTEIN + random_below(&seed, 3);
            trial.options.threshold = round % 2 ? "7/10" : "9/10";
            trial.options.tokens = trial.options.qgram = trial.options.shingle = 0;
            trial.options.multiset = false;
        }
        struct recipe recipe = {.count = 1 + random_below(&seed, FEW_QUERIES),
                                .max_words = 5,
                                .vocabulary = 5U << random_below(&seed, 3),
                                .key_count = random_below(&seed, 3) ? 0 : 1,
                                .integers = trial.options.tokens == SSJOIN_TOKENS_INTS};
        struct texts left = random_texts(&seed, recipe);
        recipe.count = random_below(&seed, 200);
        struct texts right = random_texts(&seed, recipe);
        trial.left = &left;
        trial.right = &right;
        trial_check(&trial);
        pairs_on_host += trial.report.shortlist ? trial.pairs : 0;
        trial_free(&trial);
        texts_free(&left);
        texts_free(&right);
    }
    device->overrides = kept;
    assert_true(pairs_on_host > 1000);
}

/* On both sides of the length at which the radix sort takes over. */
static void long_records(void **state)
{
    struct device *device = *state;
    if (device->limits.simulator && !device->overrides.tiny)
        skip();
    run_rounds(device, 3, scaled(device, 16, 1), scaled(device, 40, 4),
               device->tuning.long_record * scaled(device, 2, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_records),
        cmocka_unit_test(a_few_records),
        cmocka_unit_test(a_few_rows_against_a_small_table),
        cmocka_unit_test(long_records),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
