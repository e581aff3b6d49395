/* What a link promises. Its scores may improve, so none is pinned. */
#include "support/trial.h"

static struct trial link_of(void **state, struct texts *left, struct texts *right,
                            ssjoin_answer answer)
{
    return (struct trial){{*state}, left, right, {.answer = answer, .flags = SSJOIN_LINK}};
}

/* `partners` has a digit for each left record, or a dash. Frees the trial and its inputs. */
static void expect_links(struct trial *trial, const char *partners)
{
    char found[16] = {0};
    trial_run(trial);
    memset(found, '-', trial->left->records.count);
    for (size_t i = 0; i < trial->rows.count; i++)
        found[trial->rows.at[i].left] = (char)('0' + trial->rows.at[i].right);
    assert_string_equal(found, partners);
    trial_free(trial);
    texts_free(trial->left);
    texts_free(trial->right);
}

static void copies_are_not_each_others_rivals(void **state)
{
    for (u32 round = 0; round < 2; round++) {
        struct texts left = TEXTS("Oak Inn Ely", "Quill", "oak inn ely", "", "OAK INN, ELY");
        struct texts right = TEXTS("Elm Cafe", "The Oak Inn Ely", "", "the oak inn ely");
        struct trial trial =
            link_of(state, &left, &right, round ? SSJOIN_ANSWER_ONE_TO_ONE : SSJOIN_ANSWER_PAIRS);
        expect_links(&trial, round ? "1-3--" : "1-1-1");
    }
}

static void a_high_score_among_equally_good_ones_is_not_believed(void **state)
{
    struct texts left =
        TEXTS("2031 Northern League season", "Harbour Lights Ltd", "1995 northern league (season)",
              "2032 Northern League season", "2033 Northern League season");
    struct texts right = TEXTS("1994 Northern League season", "1995 Northern League season",
                               "1996 Northern League season", "1997 Northern League season",
                               "Harbor Lights Limited");
    struct trial trial = link_of(state, &left, &right, SSJOIN_ANSWER_PAIRS);
    expect_links(&trial, "-41--");
}

static void the_same_text_in_another_block_is_no_copy(void **state)
{
    struct texts left = TEXTS("oak inn", "oak inn", "oak inn");
    struct texts right = TEXTS("Oak Inn", "Oak Inn", "Oak Inn");
    left.keys[0] = TEXTS("ely", "rye", "").records;
    right.keys[0] = TEXTS("", "Rye", "Ely").records;
    left.key_count = right.key_count = 1;
    struct trial trial = link_of(state, &left, &right, SSJOIN_ANSWER_PAIRS);
    expect_links(&trial, "21-");
}

static void units_and_devices_change_nothing(void **state)
{
    u64 seed = 1;
    struct device *second = open_test_device();
    for (u32 round = 0; round < 4; round++) {
        struct recipe recipe = {1500, 12, 800, round / 2, false};
        struct texts left = random_texts(&seed, recipe);
        struct texts right = random_texts(&seed, recipe);
        ssjoin_answer answer = round % 2 ? SSJOIN_ANSWER_ONE_TO_ONE : SSJOIN_ANSWER_PAIRS;
        struct trial whole = link_of(state, &left, &right, answer);
        struct trial cut = link_of(state, &left, &right, answer);
        cut.devices[1] = second;
        cut.options.max_device_memory = MIB;
        trial_run(&whole);
        trial_run(&cut);
        assert_true(whole.rows.count > 20 && trial_statistic(&cut, "units") > 4);
        assert_rows_equal(&cut.rows, &whole.rows);
        assert_true(cut.report.summary.cut == whole.report.summary.cut);
        trial_free(&whole);
        trial_free(&cut);
        texts_free(&left);
        texts_free(&right);
    }
    device_close(second);
}

static void an_error_names_the_input_that_has_the_bad_record(void **state)
{
    struct texts good = TEXTS("oak", "elm");
    struct texts bad = TEXTS("ash", "fir", "oak \xFF");
    for (u32 side = 0; side < 2; side++) {
        struct trial trial =
            link_of(state, side ? &good : &bad, side ? &bad : &good, SSJOIN_ANSWER_PAIRS);
        assert_false(trial_try(&trial));
        assert_int_equal(trial.error.status, SSJOIN_ERROR_INPUT);
        assert_int_equal(trial.error.input, side);
        assert_int_equal(trial.error.record, 2);
        trial_free(&trial);
    }
    texts_free(&good);
    texts_free(&bad);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_are_not_each_others_rivals),
        cmocka_unit_test(a_high_score_among_equally_good_ones_is_not_believed),
        cmocka_unit_test(the_same_text_in_another_block_is_no_copy),
        cmocka_unit_test(units_and_devices_change_nothing),
        cmocka_unit_test(an_error_names_the_input_that_has_the_bad_record),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
