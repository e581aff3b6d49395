/* Searches that would be quadratic without their bounds: that those lose nothing, and do prune. */
#include "support/trial.h"

/* Each record is a few words, each many times over, so that norms say little about cosines. */
static struct texts repetitive_texts(u64 *seed, u32 count, u32 words)
{
    struct texts texts = {0};
    for (u32 r = 0; r < count; r++) {
        struct text line = {0};
        u32 scale = 1U << random_below(seed, 5);
        for (u32 distinct = 1 + random_below(seed, 6); distinct > 0; distinct--) {
            u32 word = random_below(seed, 1 + random_below(seed, words));
            for (u32 i = 1 + random_below(seed, scale); i > 0; i--)
                text_format(&line, "w%u ", word);
        }
        strings_add(&texts.records, line.bytes, line.length);
        free(line.bytes);
    }
    return texts;
}

static void weighted_prefixes_hold_for_repeated_tokens(void **state)
{
    struct device *device = *state;
    const char *thresholds[] = {"1/1", "99/100", "9/10", "4/5", "2/3", "1/2", "1/10"};
    u64 seed = 1;
    for (u32 round = 0; round < scaled(device, 42, 4); round++) {
        u32 words = 4U << random_below(&seed, 6);
        struct texts left = repetitive_texts(&seed, scaled(device, 300, 16), words);
        struct texts right = repetitive_texts(&seed, scaled(device, 200, 10), words);
        struct trial trial = {{device},
                              &left,
                              round % 3 ? NULL : &right,
                              {.threshold = thresholds[round % COUNT_OF(thresholds)],
                               .measure = SSJOIN_TFIDF,
                               .tokens = SSJOIN_TOKENS_WORDS}};
        vary_device(device, &seed);
        device->overrides.plan = round % 2 ? FORCE_BUCKETS : FORCE_DENSE;
        trial_check(&trial);
        assert_true(device->limits.simulator ||
                    (trial.pairs > 0 && trial_statistic(&trial, "entries") > 0));
        trial_free(&trial);
        texts_free(&left);
        texts_free(&right);
    }
    device->overrides = (struct overrides){.tiny = device->overrides.tiny};
}

static void a_high_weighted_threshold_leaves_few_pairs_to_verify(void **state)
{
    struct device *device = *state;
    u64 seed = 2;
    if (device->limits.simulator)
        skip();
    struct texts texts = random_texts(&seed, (struct recipe){3000, 24, 3000});
    struct trial trial = {
        {device}, &texts, .options = {.threshold = "4/5", .measure = SSJOIN_TFIDF}};
    device->overrides.plan = FORCE_BUCKETS;
    trial_check(&trial);
    device->overrides.plan = 0;
    assert_in_range(trial_statistic(&trial, "survivors"), 1, 3000 * 3000 / 2 / 20);
    trial_free(&trial);
    texts_free(&texts);
}

/* Lines of one template, of which all match. Every `outsider`-th is of no template. */
static struct texts log_lines(u64 *seed, u32 count, u32 outsider)
{
    struct texts texts = {0};
    for (u32 r = 0; r < count; r++) {
        struct text line = {0};
        if (r % outsider)
            text_format(&line, "warning, upstream timed out while reading the header for job ");
        text_format(&line, "%u; %u", random_below(seed, 1000000), random_below(seed, 100));
        strings_add(&texts.records, line.bytes, line.length);
        free(line.bytes);
    }
    return texts;
}

static void a_descent_through_a_crowd_finds_the_best(void **state)
{
    struct device *device = *state;
    const ssjoin_measure measures[] = {SSJOIN_JACCARD, SSJOIN_COSINE, SSJOIN_CONTAINMENT,
                                       SSJOIN_TFIDF, SSJOIN_LEVENSHTEIN};
    u64 seed = 3;
    if (device->limits.simulator)
        skip();
    for (u32 round = 0; round < 20; round++) {
        struct texts left = log_lines(&seed, 150, 2 + round);
        struct texts right = log_lines(&seed, 100, 7);
        bool top = round % 3;
        struct trial trial = {{device},
                              &left,
                              round % 4 ? NULL : &right,
                              {.threshold = top && round % 2 ? "0/1" : "1/2",
                               .measure = measures[round % COUNT_OF(measures)],
                               .answer = top ? SSJOIN_ANSWER_TOP : SSJOIN_ANSWER_ONE_TO_ONE,
                               .top = 1 + round / 7,
                               .flags = SSJOIN_MAY_SKIP}};
        device->overrides.rows = 100 + random_below(&seed, 1000);
        trial_check(&trial);
        trial_free(&trial);
        texts_free(&left);
        texts_free(&right);
    }
    device->overrides.rows = 0;
}

static void a_crowd_costs_few_pairs_for_each_record(void **state)
{
    struct device *device = *state;
    const u64 count = 21000;
    u64 seed = 4;
    if (device->limits.simulator || device->overrides.tiny)
        skip();
    struct texts texts = log_lines(&seed, (u32)count, 1000);
    for (u32 top = 0; top < 2; top++) {
        struct trial trial = {
            {device},
            &texts,
            .options = {.threshold = "7/10",
                        .answer = top ? SSJOIN_ANSWER_TOP : SSJOIN_ANSWER_ONE_TO_ONE,
                        .top = 1,
                        .flags = SSJOIN_MAY_SKIP}};
        trial_run(&trial);
        assert_in_range(trial.rows.count, (count - 50) / (top ? 1 : 2), count);
        assert_in_range(trial_statistic(&trial, "survivors"), count, count * count / 2 / 8);
        trial_free(&trial);
    }
    texts_free(&texts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weighted_prefixes_hold_for_repeated_tokens),
        cmocka_unit_test(a_high_weighted_threshold_leaves_few_pairs_to_verify),
        cmocka_unit_test(a_descent_through_a_crowd_finds_the_best),
        cmocka_unit_test(a_crowd_costs_few_pairs_for_each_record),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
