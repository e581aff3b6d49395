/* Joins that are cut up: by device memory, host memory, devices and shards. */
#include "support/scratch.h"
#include "support/trial.h"

static struct texts large_texts(u64 *seed, const ssjoin_options *options, u32 count, u32 keys)
{
    return random_texts(
        seed, (struct recipe){count, 24, 3000, keys, options->tokens == SSJOIN_TOKENS_INTS});
}

/* Runs random joins, which must take several units each on average. */
static void run_cut_joins(struct device *first, struct device *second, u64 seed, u64 memory)
{
    u64 units = 0;
    u64 second_units = 0;
    const u32 rounds = 12;
    for (u32 round = 0; round < rounds; round++) {
        char threshold[16];
        bool two_inputs = round % 3 == 1;
        struct trial trial = {{first, second},
                              .options = random_options(&seed, two_inputs, threshold)};
        struct texts left = large_texts(&seed, &trial.options, 1500, round % 4 == 2);
        struct texts right =
            large_texts(&seed, &trial.options, round % 2 ? 700 : 5, round % 4 == 2);
        trial.left = &left;
        trial.right = two_inputs ? &right : NULL;
        trial.options.max_device_memory = memory;
        trial_check(&trial);
        units += trial_statistic(&trial, "units");
        const char *by_device = strstr(trial.report.summary.json, "\"units_by_device\":[");
        second_units += by_device ? strtoull(strchr(by_device, ',') + 1, NULL, 10) : 0;
        assert_true(!memory || trial_statistic(&trial, "device_bytes") <= memory);
        trial_free(&trial);
        texts_free(&left);
        texts_free(&right);
    }
    assert_true(units > 2 * (u64)rounds);
    assert_true(!second || (second_units > 0 && second_units < units));
}

static void a_small_device_runs_units(void **state)
{
    run_cut_joins(*state, NULL, 1, MIB);
}

static void a_small_largest_allocation_runs_units(void **state)
{
    struct device *device = *state;
    u64 kept = device->limits.max_allocation;
    device->limits.max_allocation = 96 * KIB;
    run_cut_joins(device, NULL, 2, 0);
    device->limits.max_allocation = kept;
}

/* It is expected to need 25 bytes for each of its own, of which a buffer may be half. */
static void a_long_record_needs_no_larger_buffer_than_its_unit_may_have(void **state)
{
    struct device *device = *state;
    if (device->limits.simulator)
        skip();
    const u32 length = 500000;
    char *record = allocate(length + 1, 1);
    for (u32 i = 0; i < length; i++)
        record[i] = (char)('a' + mix64(i) % 26);
    struct texts texts = texts_of((const char *[]){record, "a", "a"}, 3);
    struct trial trial = {{device}, &texts, .options = {.threshold = "0.9"}};
    u64 kept = device->limits.max_allocation;
    device->limits.max_allocation = 13 * (u64)length;
    trial_run(&trial);
    device->limits.max_allocation = kept;
    assert_int_equal(trial.report.summary.pairs, 1);
    assert_int_equal(trial_statistic(&trial, "retries"), 0);
    trial_free(&trial);
    texts_free(&texts);
    free(record);
}

static void two_devices_share_the_work(void **state)
{
    struct device *second = open_test_device();
    second->limits.global_memory = 4 * MIB;
    run_cut_joins(*state, second, 3, 0);
    device_close(second);
}

static void shards_are_disjoint_whole_and_balanced(void **state)
{
    u64 seed = 4;
    struct trial trial = {{*state}, .options = {.threshold = "3/10"}};
    struct texts left = large_texts(&seed, &trial.options, 1500, 0);
    struct texts right = large_texts(&seed, &trial.options, 400, 0);
    trial.left = &left;
    for (u32 round = 0; round < 8; round++) {
        u32 shards = (u32[]){2, 3, 4, 7}[round % 4];
        trial.right = round < 4 ? NULL : &right;
        trial.options.shards = shards;
        struct rows expected = brute_force_pairs(trial.left, trial.right, &trial.options);
        struct rows all = {0};
        for (trial.options.shard = 0; trial.options.shard < shards; trial.options.shard++) {
            /* A shard's pairs do not depend on its memory. */
            trial.options.max_device_memory = trial.options.shard % 2 ? MIB : 0;
            trial_run(&trial);
            assert_in_range(trial.rows.count, expected.count / shards / 3,
                            expected.count / shards * 2);
            for (size_t i = 0; i < trial.rows.count; i++)
                rows_add(&all, trial.rows.at[i]);
        }
        rows_sort(&all);
        assert_rows_equal(&all, &expected);
        free(all.at);
        free(expected.at);
    }
    trial_free(&trial);
    texts_free(&left);
    texts_free(&right);
}

static void answers_spill_and_leave_no_file(void **state)
{
    u64 seed = 5;
    void *folder = NULL;
    assert_int_equal(set_up_scratch(&folder), 0);
    struct texts texts = random_texts(&seed, (struct recipe){1500, 24, 14, 0, false});
    struct trial trial = {{*state}, &texts, .options = {.threshold = "1/6", .max_memory = MIB}};
    struct device *device = *state;
    device->overrides.rows = 20000;
    for (u32 round = 0; round < 2; round++) {
        /* On a device that cannot hold all records, one-to-one keeps all matches. */
        trial.options.max_device_memory = round ? MIB : 0;
        trial.options.answer = round ? SSJOIN_ANSWER_ONE_TO_ONE : SSJOIN_ANSWER_PAIRS;
        trial.options.temp_dir = folder;
        trial_check(&trial);
        assert_true(trial.report.summary.pairs * sizeof(struct row) > MIB);

        trial.options.temp_dir = "/nonexistent";
        assert_false(trial_try(&trial));
        assert_int_equal(trial.error.status, SSJOIN_ERROR_IO);
        assert_non_null(strstr(trial.error.message, "/nonexistent"));
    }
    device->overrides.rows = 0;
    assert_int_equal(scratch_count(folder, NULL), 0);
    assert_int_equal(tear_down_scratch(&folder), 0);
    trial_free(&trial);
    texts_free(&texts);
}

static void a_record_too_large_for_the_device_is_an_error(void **state)
{
    struct texts texts = TEXTS("a", "b");
    char *line = allocate(MIB, 1);
    memset(line, 'x', MIB);
    strings_add(&texts.records, line, MIB);
    struct trial trial = {{*state}, &texts, .options = {.max_device_memory = MIB}};
    assert_false(trial_try(&trial));
    assert_int_equal(trial.error.status, SSJOIN_ERROR_INPUT);
    assert_int_equal(trial.error.record, 2);
    assert_non_null(strstr(trial.error.message, "not enough device memory"));
    free(line);
    trial_free(&trial);
    texts_free(&texts);
}

static void a_record_that_folding_makes_too_large_fails_before_it_is_tokenized(void **state)
{
    struct device *device = *state;
    struct text line = {0};
    for (u32 i = 0; i < 100000; i++)
        text_add(&line, "\uFDFA", 3);
    struct texts texts = TEXTS("a");
    strings_add(&texts.records, line.bytes, line.length);
    struct trial trial = {{device}, &texts, .options = {.max_device_memory = 32 * MIB}};
    device->launched[KERNEL_list_long] = false;
    assert_false(trial_try(&trial));
    assert_false(device->launched[KERNEL_list_long]);
    assert_int_equal(trial.error.record, 1);
    assert_non_null(
        strstr(trial.error.message, "of 300000 bytes before folding, has too many tokens"));
    free(line.bytes);
    trial_free(&trial);
    texts_free(&texts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_device_runs_units),
        cmocka_unit_test(a_small_largest_allocation_runs_units),
        cmocka_unit_test(a_long_record_needs_no_larger_buffer_than_its_unit_may_have),
        cmocka_unit_test(two_devices_share_the_work),
        cmocka_unit_test(shards_are_disjoint_whole_and_balanced),
        cmocka_unit_test(answers_spill_and_leave_no_file),
        cmocka_unit_test(a_record_too_large_for_the_device_is_an_error),
        cmocka_unit_test(a_record_that_folding_makes_too_large_fails_before_it_is_tokenized),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
