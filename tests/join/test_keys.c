/* Which block keys agree, and the warning about inputs whose keys do not. */
#include "support/trial.h"

static bool agree(struct device *device, const char *x, const char *y)
{
    struct texts texts = TEXTS("oak", "oak");
    texts.key_count = 1;
    strings_add(&texts.keys[0], x, strlen(x));
    strings_add(&texts.keys[0], y, strlen(y));
    struct trial trial = {{device}, &texts};
    trial_run(&trial);
    bool met = trial.rows.count == 1;
    trial_free(&trial);
    texts_free(&texts);
    return met;
}

static void numbers_agree_by_value(void **state)
{
    const char *equal[][2] = {
        {"2001", "2001.0"}, {"7.00", "7"},       {"+5", " 5 "},          {"-0.0", "0"},
        {".5", "0.50"},     {"1e+05", "100000"}, {"1.5E3", "1500"},      {"2.5e-3", "0.0025"},
        {"\u22125", "-5"},  {"01234", "01234"},  {"A-5", "a 5"},         {"(2001)", "2001.0"},
        {"-5 C", "-5 c"},   {"5.", "5"},         {"\uFF12\uFF10", "20"},
    };
    const char *unequal[][2] = {
        {"-5", "5"},     {"-05", "05"},     {"-1,5", "1,5"},
        {"-5 C", "5 C"}, {"01234", "1234"}, {"1.5", "15"},
        {"10", "1"},     {"0.1", "0.01"},   {"12e3", "12000"},
        {"1.5", "1 5"},  {"-", "-"},        {"12345678901234567890", "12345678901234567891"},
    };
    for (size_t i = 0; i < COUNT_OF(equal); i++)
        if (!agree(*state, equal[i][0], equal[i][1]))
            fail_msg("'%s' should meet '%s'", equal[i][0], equal[i][1]);
    for (size_t i = 0; i < COUNT_OF(unequal); i++)
        if (agree(*state, unequal[i][0], unequal[i][1]))
            fail_msg("'%s' should not meet '%s'", unequal[i][0], unequal[i][1]);
}

static void note_warning(void *text, ssjoin_message_kind kind, const char *line)
{
    if (kind == SSJOIN_MESSAGE_WARNING)
        text_format(text, "%s", line);
}

/* Both inputs have 300 days, of which the right spells the first `shared` as the left does. */
static void assert_warning(struct device *device, u32 shared, const char *expected)
{
    struct texts sides[2] = {{.key_count = 1}, {.key_count = 1}};
    for (u32 i = 0; i < 600; i++) {
        char key[32];
        (void)snprintf(key, sizeof key, i % 2 && i / 2 >= shared ? "%u/2020" : "2020-%u", i / 2);
        strings_add(&sides[i % 2].records, "oak", 3);
        strings_add(&sides[i % 2].keys[0], key, strlen(key));
    }
    struct text warnings = {0};
    text_add(&warnings, "", 0);
    struct trial trial = {{device}, &sides[0], &sides[1]};
    device->messenger = (struct messenger){note_warning, &warnings};
    trial_run(&trial);
    device->messenger = (struct messenger){0};
    assert_int_equal(trial.rows.count, shared);
    assert_string_equal(warnings.bytes, expected);
    free(warnings.bytes);
    trial_free(&trial);
    texts_free(&sides[0]);
    texts_free(&sides[1]);
}

static void inputs_that_share_hardly_any_key_get_a_warning(void **state)
{
    assert_warning(*state, 0,
                   "the two inputs share no block key, so nothing can match: the left has "
                   "'2020-0' and the right has '0/2020'");
    assert_warning(*state, 2,
                   "the two inputs share only 2 of 300 block keys: the left has '2020-2' and the "
                   "right has '2/2020'");
    assert_warning(*state, 30, "");
}

/* More records than one thread takes at a time, with each block's spread over all of them. */
static void many_small_blocks(void **state)
{
    const u32 blocks = 20000;
    struct texts texts = {.key_count = 1};
    for (u32 i = 0; i < 3 * blocks; i++) {
        char key[32];
        (void)snprintf(key, sizeof key, i < blocks ? "%u" : "%u.0", i % blocks);
        strings_add(&texts.records, i < blocks ? "oak trees" : "oak tree", 9 - (i >= blocks));
        strings_add(&texts.keys[0], key, strlen(key));
    }
    struct trial trial = {{*state}, &texts, .options = {.threshold = "0.6"}};
    trial_run(&trial);
    assert_int_equal(trial.rows.count, 3 * blocks);
    for (size_t i = 0; i < trial.rows.count; i++)
        assert_int_equal(trial.rows.at[i].left % blocks, trial.rows.at[i].right % blocks);
    trial_free(&trial);
    texts_free(&texts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_agree_by_value),
        cmocka_unit_test(inputs_that_share_hardly_any_key_get_a_warning),
        cmocka_unit_test(many_small_blocks),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
