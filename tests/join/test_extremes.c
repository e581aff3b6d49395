/* Inputs of awkward shapes. Anything quadratic in them would outlast the test's time limit. */
#include <inttypes.h>

#include "support/trial.h"

static void add_copies(struct texts *texts, const char *line, u32 count)
{
    for (u32 i = 0; i < count; i++)
        strings_add(&texts->records, line, strlen(line));
}

static u64 count_pairs(struct device *device, struct texts *texts, ssjoin_options options)
{
    ssjoin_input input = texts_input(texts);
    ssjoin_error error = {0};
    struct report report = {0};
    options.struct_size = sizeof options;
    if (!run_join(&device, 1, &input, NULL, &options, &report, &error))
        fail_msg("%s", error.message);
    u64 pairs = report.summary.pairs;
    report_clear(&report);
    texts_free(texts);
    return pairs;
}

static void identical_lines_are_counted_at_once(void **state)
{
    struct texts texts = {0};
    add_copies(&texts, "the same line", 100000);
    assert_int_equal(count_pairs(*state, &texts, (ssjoin_options){0}), 4999950000U);
}

static void identical_lines_need_no_memory_for_pairs(void **state)
{
    const u32 count = 300000;
    struct texts texts = {0};
    add_copies(&texts, "the same line", count / 2);
    add_copies(&texts, "the same lines", count / 2);
    struct trial trial = {{*state}, &texts, .options = {.threshold = "0.7", .top = 2}};
    trial.options.answer = SSJOIN_ANSWER_CLUSTERS;
    trial_run(&trial);
    assert_int_equal(trial.report.summary.largest_cluster, count);
    trial.options.answer = SSJOIN_ANSWER_TOP;
    trial_run(&trial);
    assert_int_equal(trial.rows.count, 2 * count);
    assert_int_equal(trial.rows.at[2 * count - 1].right, count / 2 + 1);
    trial.options.answer = SSJOIN_ANSWER_UNMATCHED;
    trial_run(&trial);
    assert_int_equal(trial.rows.count, 0);
    trial.options.answer = SSJOIN_ANSWER_ONE_TO_ONE;
    trial_run(&trial);
    assert_int_equal(trial.rows.count, count / 2);
    assert_int_equal(trial.rows.at[count / 2 - 1].right, count - 1);
    trial_free(&trial);
    texts_free(&texts);
}

static void a_million_empty_lines(void **state)
{
    struct texts texts = TEXTS("oak");
    add_copies(&texts, "", 1000000);
    add_copies(&texts, "oak", 1);
    assert_int_equal(count_pairs(*state, &texts, (ssjoin_options){0}), 1);
}

static void huge_lines_among_short_ones(void **state)
{
    struct texts texts = TEXTS("1 2 3", "3 2 1");
    for (u32 line = 0; line < 2; line++) {
        struct text text = {0};
        for (u32 i = 0; i < 300000; i++)
            text_format(&text, "%u ", i + 1000 * line);
        strings_add(&texts.records, text.bytes, text.length);
        free(text.bytes);
    }
    assert_int_equal(count_pairs(*state, &texts, (ssjoin_options){.tokens = SSJOIN_TOKENS_INTS}),
                     2);
}

static void a_huge_run_of_dropped_characters(void **state)
{
    struct texts texts = TEXTS("oak tree");
    struct text text = {0};
    text_add(&text, "oak ", 4);
    for (u32 i = 0; i < 1000000; i++)
        text_add(&text, "\u0301", 2);
    text_add(&text, " tree", 5);
    strings_add(&texts.records, text.bytes, text.length);
    free(text.bytes);
    assert_int_equal(count_pairs(*state, &texts, (ssjoin_options){.threshold = "1"}), 1);
}

/* Each record shares a token with all, and two with one other; all ids share their low bits. */
static void a_common_token_and_ids_that_share_low_bits(void **state)
{
    const u64 count = 200000;
    struct texts texts = {0};
    for (u64 i = 0; i < count; i++) {
        char line[128];
        (void)snprintf(line, sizeof line, "0 %" PRIu64 " %" PRIu64 " %" PRIu64, (i / 2 + 1) << 40,
                       (i / 2 + count) << 40, (i + 2 * count) << 40);
        add_copies(&texts, line, 1);
    }
    ssjoin_options options = {.tokens = SSJOIN_TOKENS_INTS, .threshold = "0.6"};
    assert_int_equal(count_pairs(*state, &texts, options), count / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_lines_are_counted_at_once),
        cmocka_unit_test(identical_lines_need_no_memory_for_pairs),
        cmocka_unit_test(a_million_empty_lines),
        cmocka_unit_test(huge_lines_among_short_ones),
        cmocka_unit_test(a_huge_run_of_dropped_characters),
        cmocka_unit_test(a_common_token_and_ids_that_share_low_bits),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
