/* TF-IDF and best matches with no threshold where they are hardest, left joins, and the folding of
 * names. test_random.c has the ordinary cases. */
#include <math.h>

#include "support/trial.h"

static ssjoin_options nearest(ssjoin_measure measure, u32 top)
{
    return (ssjoin_options){.threshold = "0/1",
                            .measure = measure,
                            .tokens = SSJOIN_TOKENS_WORDS,
                            .answer = SSJOIN_ANSWER_TOP,
                            .top = top};
}

static void add_line(struct texts *texts, const char *format, u32 x, u32 y)
{
    char line[64];
    strings_add(&texts->records, line, (size_t)snprintf(line, sizeof line, format, x, y));
}

/* All share a token. Most scores tie, and some records are copies, or multiples, of others. */
static void ties_copies_and_a_token_in_every_record(void **state)
{
    const char *const formats[] = {"ltd a%u b%u", "ltd ltd a%u", "ltd", "ltd ltd", "ltd c%u%u"};
    const u32 tops[] = {1, 3, 70, 500, UINT32_MAX};
    struct texts left = {0};
    struct texts right = {0};
    for (u32 i = 0; i < 700; i++)
        add_line(i < 450 ? &left : &right, formats[i % 11 % 5], i % 7, i);
    for (u32 round = 0; round < 7 * COUNT_OF(tops); round++) {
        bool two_inputs = round / 7 % 2 || round % 7 == SSJOIN_COVERS;
        struct trial trial = {{*state}, &left, two_inputs ? &right : NULL};
        trial.options = nearest(round % 7, tops[round / 7]);
        trial_check(&trial);
        assert_int_equal(trial.rows.count, 450 * min64(trial.options.top, trial.right ? 250 : 449));
        trial_free(&trial);
    }
    texts_free(&left);
    texts_free(&right);
}

/* More than one panel in either shape, with tokens of every density. */
static void many_partners(void **state)
{
    u64 seed = 1;
    struct texts few = random_texts(&seed, (struct recipe){150, 12, 2000, 0, false});
    struct texts many = random_texts(&seed, (struct recipe){60000, 12, 2000, 0, false});
    for (u32 round = 0; round < 3; round++) {
        struct trial trial = {{*state}, &few, &many};
        trial.options = nearest(round ? SSJOIN_TFIDF : SSJOIN_JACCARD, 10);
        trial.options.tokens = round == 2 ? SSJOIN_TOKENS_QGRAMS : SSJOIN_TOKENS_WORDS;
        trial.options.threshold = round == 2 ? "1/5" : "0/1";
        trial_check(&trial);
        assert_true(trial.rows.count > 1000);
        trial_free(&trial);
    }
    texts_free(&few);
    texts_free(&many);
}

static void add_repeats(struct texts *texts, u32 as, u32 bs)
{
    struct text line = {0};
    for (u32 i = 0; i < as + bs; i++)
        text_add(&line, i < as ? "a " : "b ", 2);
    strings_add(&texts->records, line.bytes, line.length);
    free(line.bytes);
}

/* The cosine of (3, 4) and (4, 3) is 24/25, and here their dot product is above 2^64. */
static void huge_counts_meet_the_threshold_exactly(void **state)
{
    struct texts texts = {0};
    add_repeats(&texts, 1800000, 2400000);
    add_repeats(&texts, 2400000, 1800000);
    for (u32 i = 0; i < 20000; i++)
        add_line(&texts, "%u", i, 0);
    struct trial trial = {{*state}, &texts};
    trial.options = (ssjoin_options){
        .threshold = "0.96", .measure = SSJOIN_TFIDF, .tokens = SSJOIN_TOKENS_WORDS};
    trial_run(&trial);
    assert_int_equal(trial.rows.count, 1);
    assert_true(fabs(trial.rows.at[0].similarity - 0.96) < 1e-15);
    trial.options.threshold = "0.960000000000000001";
    trial_run(&trial);
    assert_int_equal(trial.rows.count, 0);
    trial_free(&trial);
    texts_free(&texts);
}

static void shards_weigh_by_the_whole_input(void **state)
{
    u64 seed = 2;
    struct texts texts = random_texts(&seed, (struct recipe){800, 10, 300, 0, false});
    struct trial trial = {{*state}, &texts};
    trial.options = (ssjoin_options){.threshold = "2/5", .measure = SSJOIN_TFIDF, .shards = 3};
    struct rows expected = brute_force_pairs(&texts, NULL, &trial.options);
    struct rows all = {0};
    for (; trial.options.shard < trial.options.shards; trial.options.shard++) {
        trial_run(&trial);
        for (size_t i = 0; i < trial.rows.count; i++)
            rows_add(&all, trial.rows.at[i]);
    }
    rows_sort(&all);
    assert_true(expected.count > 100);
    assert_rows_equal(&all, &expected);
    free(all.at);
    free(expected.at);
    trial_free(&trial);
    texts_free(&texts);
}

static void append_frequencies(struct trial *trial, struct texts *part, struct text *all)
{
    trial->left = part;
    trial_run(trial);
    text_add(all, trial->report.summary.frequencies, trial->report.summary.frequencies_size);
}

static void frequencies_of_parts_add_up(void **state)
{
    struct texts first = TEXTS("oak ltd", "oak inn", "");
    struct texts second = TEXTS("elm ltd", "ash ltd ltd");
    struct trial trial = {{*state}};
    trial.options = (ssjoin_options){.measure = SSJOIN_TFIDF,
                                     .tokens = SSJOIN_TOKENS_WORDS,
                                     .answer = SSJOIN_ANSWER_FREQUENCIES};
    struct text all = {0};
    append_frequencies(&trial, &second, &all);
    append_frequencies(&trial, &first, &all);
    trial.options = nearest(SSJOIN_TFIDF, 1);
    trial.options.frequencies = all.bytes;
    trial.options.frequencies_size = all.length;
    trial_run(&trial);
    /* Of four records, two have oak, three ltd and one inn. */
    const double oak = 387, ltd = 313, inn = 491;
    double cosine = oak * oak / hypot(oak, ltd) / hypot(oak, inn);
    assert_int_equal(trial.rows.count, 2);
    assert_true(fabs(trial.rows.at[0].similarity - cosine) < 1e-12);

    trial.options.frequencies_size--;
    assert_false(trial_try(&trial));
    assert_int_equal(trial.error.status, SSJOIN_ERROR_ARGUMENT);
    free(all.bytes);
    trial_free(&trial);
    texts_free(&first);
    texts_free(&second);
}

static void a_left_join_adds_each_lone_record_in_its_place(void **state)
{
    u64 seed = 3;
    struct recipe recipe = {1200, 20, 400, 0, false};
    struct texts left = random_texts(&seed, recipe);
    struct texts right = random_texts(&seed, recipe);
    for (u32 round = 0; round < 12; round++) {
        struct trial trial = {{*state}, &left, round / 3 % 2 ? &right : NULL};
        trial.options = (ssjoin_options){.threshold = "3/5",
                                         .answer = round % 3,
                                         .top = 2,
                                         .max_device_memory = round < 6 ? 0 : MIB};
        trial_check(&trial);
        bool *seen = allocate(recipe.count, sizeof *seen);
        for (size_t i = 0; i < trial.rows.count; i++)
            seen[trial.rows.at[i].left] =
                seen[trial.right ? trial.rows.at[i].left : trial.rows.at[i].right] = true;
        struct rows expected = {0};
        for (size_t record = 0, i = 0; record < recipe.count; record++) {
            if (!seen[record])
                rows_add(&expected, (struct plain_row){record, SSJOIN_NO_RECORD, 0});
            for (; i < trial.rows.count && trial.rows.at[i].left == record; i++)
                rows_add(&expected, trial.rows.at[i]);
        }
        assert_true(0 < trial.rows.count && trial.rows.count < expected.count);
        trial.options.flags = SSJOIN_ALL_LEFT;
        trial_run(&trial);
        assert_rows_equal(&trial.rows, &expected);
        assert_int_equal(trial.report.summary.rows, expected.count);
        free(seen);
        free(expected.at);
        trial_free(&trial);
    }
    texts_free(&left);
    texts_free(&right);
}

static void names_are_folded_before_any_tokens(void **state)
{
    struct texts left =
        TEXTS("I.B.M.", "O’Brien", "Łódź", "Ærøskøbing", "Þórður", "St. Ives", "ĐÀ");
    struct texts right = TEXTS("IBM", "OBrien", "Lodz", "aeroskobing", "thordur", "st ives", "da");
    for (u32 round = 0; round < 4; round++) {
        struct trial trial = {{*state}, &left, &right};
        trial.options = (ssjoin_options){.threshold = "1", .tokens = round % 2, .fold = round / 2};
        trial_run(&trial);
        assert_int_equal(trial.rows.count, trial.options.fold ? left.records.count : 1);
        for (size_t i = 0; i < trial.rows.count; i++)
            assert_int_equal(trial.rows.at[i].left, trial.rows.at[i].right);
        trial_free(&trial);
    }
    texts_free(&left);
    texts_free(&right);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_copies_and_a_token_in_every_record),
        cmocka_unit_test(many_partners),
        cmocka_unit_test(huge_counts_meet_the_threshold_exactly),
        cmocka_unit_test(shards_weigh_by_the_whole_input),
        cmocka_unit_test(frequencies_of_parts_add_up),
        cmocka_unit_test(a_left_join_adds_each_lone_record_in_its_place),
        cmocka_unit_test(names_are_folded_before_any_tokens),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
