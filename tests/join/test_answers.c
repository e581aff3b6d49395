/* Every answer against the brute force, with and without skipping, on records full of ties; and the
 * work that skipping saves. */
#include "support/trial.h"

static const ssjoin_answer answers[] = {SSJOIN_ANSWER_TOP, SSJOIN_ANSWER_ONE_TO_ONE,
                                        SSJOIN_ANSWER_UNMATCHED, SSJOIN_ANSWER_HISTOGRAM,
                                        SSJOIN_ANSWER_CLUSTERS};

/* One unit, one with little room for rows, several units, and two devices. */
static void check_every_way(struct trial *trial, struct device *second, u32 round)
{
    struct device *first = trial->devices[0];
    for (u32 way = 0; way < 8; way++) {
        trial->options.flags = way % 2 ? SSJOIN_MAY_SKIP : 0;
        first->overrides.seed = round % 2 ? FORCE_ON : 0;
        first->overrides.rows = way / 2 == 1 ? 700 : 0;
        first->limits.max_allocation = way / 2 == 2 ? 24 * KIB : second->limits.max_allocation;
        trial->devices[1] = way / 2 == 3 ? second : NULL;
        trial_check(trial);
        if (way / 2 == 2 && trial_statistic(trial, "units") < 2)
            fail_msg("%s", trial->report.summary.json);
    }
}

static void answers_with_ties(void **state)
{
    struct device *second = open_test_device();
    u64 seed = 1;
    for (u32 round = 0; round < 4 * COUNT_OF(answers); round++) {
        ssjoin_answer answer = answers[round % COUNT_OF(answers)];
        ssjoin_measure measure = (round + round / COUNT_OF(answers)) % 5;
        struct recipe recipe = {900, 16, 25, round % 3 == 2, false};
        struct texts left = random_texts(&seed, recipe);
        struct texts right = random_texts(&seed, recipe);
        struct trial trial = {{*state}, &left};
        trial.right =
            round >= 2 * COUNT_OF(answers) && answer != SSJOIN_ANSWER_CLUSTERS ? &right : NULL;
        trial.options = (ssjoin_options){.threshold = measure == SSJOIN_OVERLAP ? "3/1" : "1/2",
                                         .measure = measure,
                                         .tokens = SSJOIN_TOKENS_WORDS,
                                         .answer = answer,
                                         .top = 1 + round / 2};
        check_every_way(&trial, second, round);
        assert_true(trial.pairs > 500);
        trial_free(&trial);
        texts_free(&left);
        texts_free(&right);
    }
    device_close(second);
}

/* Lines of several templates, which match all others of theirs, and one in a hundred that matches
 * nothing. */
static struct texts log_lines(u32 first, u32 count)
{
    static const char *const templates[] = {
        "worker accepted the connection from the gateway and began to stream its pending requests",
        "worker closed an idle session with the gateway because no heartbeat came in time again",
        "the nightly backup of every volume finished without warnings and was copied off site",
    };
    struct texts texts = {0};
    for (u32 i = first; i < first + count; i++) {
        struct text line = {0};
        if (i % 100 == 99)
            text_format(&line, "%llx", (unsigned long long)mix64(i));
        else
            text_format(&line, "%s %u", templates[i % 3], 100000 + 7 * i);
        strings_add(&texts.records, line.bytes, line.length);
        free(line.bytes);
    }
    return texts;
}

static void crowds_of_near_copies_are_not_verified_pair_by_pair(void **state)
{
    const u32 count = 30000;
    struct texts left = log_lines(0, count);
    struct texts right = log_lines(count, count);
    struct trial trial = {{*state}, &left, .options = {.flags = SSJOIN_MAY_SKIP}};
    for (u32 round = 0; round < 3; round++) {
        trial.options.answer = round ? SSJOIN_ANSWER_UNMATCHED : SSJOIN_ANSWER_CLUSTERS;
        trial.right = round == 2 ? &right : NULL;
        trial_run(&trial);
        assert_int_equal(trial.rows.count, round ? count / 100 : count);
        assert_int_equal(trial.report.summary.clusters, round ? 0 : 3 + count / 100);
        /* Each record has ten thousand matches. */
        assert_true(trial_statistic(&trial, "survivors") < 100 * (u64)count);
    }
    trial_free(&trial);
    texts_free(&left);
    texts_free(&right);
}

/* Every copy matches every partner with the same score. */
static void add_ties(struct texts *copies, struct texts *partners, u32 count)
{
    for (u32 i = 0; i < count; i++) {
        char line[32];
        strings_add(&copies->records, "a b c d e f g h", 15);
        strings_add(&partners->records, line,
                    (size_t)snprintf(line, sizeof line, "a b c d e f g h %u", i));
    }
}

/* With K above any top-k heap's depth, every match is shortlisted. */
static void top_does_not_multiply_copies_by_ties(void **state)
{
    const u32 count = 4000;
    struct texts copies = {0};
    struct texts partners = {0};
    add_ties(&copies, &partners, count);
    struct trial trial = {{*state}, &copies, &partners};
    trial.options =
        (ssjoin_options){.tokens = SSJOIN_TOKENS_WORDS, .answer = SSJOIN_ANSWER_TOP, .top = 300};
    trial_run(&trial);
    assert_int_equal(trial.rows.count, 300 * count);
    for (size_t i = 0; i < trial.rows.count; i++)
        assert_true(trial.rows.at[i].left == i / 300 && trial.rows.at[i].right == i % 300);
    assert_true(trial_statistic(&trial, "device_bytes") <
                (u64)count * count * sizeof(struct row) / 4);
    trial_free(&trial);
    texts_free(&copies);
    texts_free(&partners);
}

/* Were each match to wait for each copy by itself, these would be five billion steps. */
static void one_to_one_does_not_multiply_copies_by_ties(void **state)
{
    const u32 count = 100000;
    struct texts copies = {0};
    struct texts partners = {0};
    add_ties(&copies, &partners, count);
    struct trial trial = {{*state}, &copies, &partners};
    trial.options =
        (ssjoin_options){.tokens = SSJOIN_TOKENS_WORDS, .answer = SSJOIN_ANSWER_ONE_TO_ONE};
    trial_run(&trial);
    assert_int_equal(trial.rows.count, count);
    for (size_t i = 0; i < trial.rows.count; i++)
        assert_true(trial.rows.at[i].left == i && trial.rows.at[i].right == i);
    trial_free(&trial);
    texts_free(&copies);
    texts_free(&partners);
}

/* Few sets with many copies each, in which nearly all matches tie. */
static void one_to_one_among_copies(void **state)
{
    u64 seed = 2;
    for (u32 round = 0; round < 40; round++) {
        struct texts texts[2] = {0};
        for (u32 i = 0; i < 400; i++) {
            char line[16];
            u32 length = 0;
            for (u32 words = 1 + random_below(&seed, 3); words-- > 0; line[length++] = ' ')
                line[length++] = (char)('a' + random_below(&seed, 3 + round / 2));
            strings_add(&texts[i % 2].records, line, length);
        }
        struct trial trial = {{*state}, &texts[0], round % 4 ? NULL : &texts[1]};
        trial.options = (ssjoin_options){.threshold = "1/2",
                                         .measure = round % 3 ? SSJOIN_CONTAINMENT : SSJOIN_JACCARD,
                                         .tokens = SSJOIN_TOKENS_WORDS,
                                         .answer = SSJOIN_ANSWER_ONE_TO_ONE};
        trial_check(&trial);
        assert_true(trial.rows.count > 50);
        trial_free(&trial);
        texts_free(&texts[0]);
        texts_free(&texts[1]);
    }
}

static void a_few_queries_leave_most_of_a_large_input_out(void **state)
{
    u64 seed = 2;
    struct texts few = random_texts(&seed, (struct recipe){10, 24, 100000, 0, false});
    struct texts many = random_texts(&seed, (struct recipe){3000, 24, 100000, 0, false});
    for (u32 round = 0; round < 2; round++) {
        struct trial trial = {{*state},
                              round ? &few : &many,
                              round ? &many : &few,
                              .options = {.threshold = "7/10", .tokens = SSJOIN_TOKENS_WORDS}};
        trial_check(&trial);
        assert_true(trial_statistic(&trial, "sets") < 100);
        trial_free(&trial);
    }
    texts_free(&few);
    texts_free(&many);
}

/* Where a token lands in the table depends on timing, and here on the table's size and the grid. */
static void ranks_depend_on_the_text_alone(void **state)
{
    struct device *device = *state;
    u64 seed = 3;
    /* Each slice is a launch and a wait, and a GPU has many times the items. */
    u64 slice = device->tuning.group == 1 ? 7 : 1001;
    for (u32 round = 0; round < 8; round++) {
        struct recipe recipe = {round % 4 == 3 ? 20 : 2000, round % 4 == 3 ? 3000 : 30, 5000,
                                round >= 6};
        struct texts texts = random_texts(&seed, recipe);
        struct trial trials[2];
        for (u32 i = 0; i < 2; i++) {
            trials[i] = (struct trial){{device}, &texts};
            trials[i].options = (ssjoin_options){
                .tokens = round % 2, .multiset = round % 4 >= 2, .answer = SSJOIN_ANSWER_SETS};
            device->overrides.table = i ? 2 : 0;
            device->overrides.slice = i ? slice : 0;
            trial_run(&trials[i]);
        }
        assert_true(trials[0].rows.count > 1000);
        assert_rows_equal(&trials[0].rows, &trials[1].rows);
        trial_free(&trials[0]);
        trial_free(&trials[1]);
        texts_free(&texts);
    }
    device->overrides.table = device->overrides.slice = 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crowds_of_near_copies_are_not_verified_pair_by_pair),
        cmocka_unit_test(top_does_not_multiply_copies_by_ties),
        cmocka_unit_test(one_to_one_does_not_multiply_copies_by_ties),
        cmocka_unit_test(one_to_one_among_copies),
        cmocka_unit_test(a_few_queries_leave_most_of_a_large_input_out),
        cmocka_unit_test(ranks_depend_on_the_text_alone),
        cmocka_unit_test(answers_with_ties),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
