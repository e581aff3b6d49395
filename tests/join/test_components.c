/* Joins by components: their answers, and that their work is linear. */
#include "platform/thread.h"
#include "support/trial.h"

static bool used_components(const struct trial *trial)
{
    return strstr(trial->report.summary.json, "\"components\"") != NULL;
}

/* Returns in how many rounds the components left out a record that has tokens, and kept another. */
static u32 run_rounds(struct device *device, struct device *second, u64 seed, u32 rounds,
                      struct recipe recipe)
{
    u32 telling = 0;
    for (u32 round = 0; round < rounds; round++) {
        char threshold[16];
        bool two_inputs = round % 3 == 2;
        struct trial trial = {{device, second},
                              .options = random_options(&seed, two_inputs, threshold)};
        trial.options.measure = round % 5 % 3;
        u32 den = 2 + random_below(&seed, 19);
        (void)snprintf(threshold, sizeof threshold, "%u/%u",
                       den - random_below(&seed, 1 + den / (round % 2 ? 4 : 2)), den);
        recipe.key_count = round % 7 == 3;
        recipe.integers = trial.options.tokens == SSJOIN_TOKENS_INTS;
        u64 same = seed;
        struct texts left = random_texts(&seed, recipe);
        struct texts right = random_texts(round % 2 ? &same : &seed, recipe);
        trial.left = &left;
        trial.right = two_inputs ? &right : NULL;
        device->limits.compute_units = 1 + random_below(&seed, 5);
        device->overrides.fingerprints = round % 2 ? FORCE_PARTS : FORCE_TOKENS;
        /* The spool is on the host, or on the device: whole, in strata, or until it is full. */
        u64 rooms[] = {1, GIB, 1 + random_below(&seed, 40 * recipe.count * recipe.max_words)};
        device->overrides.spool = rooms[round / 2 % 3];
        device->overrides.filter = random_below(&seed, 3);
        device->overrides.seed = round / 6 % 3;
        trial_check(&trial);
        u64 connected = used_components(&trial) ? trial_statistic(&trial, "records") : 0;
        telling += connected > 0 && connected < recipe.count * (u64)(1 + two_inputs) * 9 / 10;
        trial_free(&trial);
        texts_free(&left);
        texts_free(&right);
    }
    device->overrides.fingerprints = device->overrides.spool = device->overrides.filter = 0;
    device->overrides.seed = 0;
    return telling;
}

static void short_records(void **state)
{
    struct device *device = *state;
    struct recipe recipe = {scaled(device, 300, 12), scaled(device, 24, 6), 3000};
    u32 telling = run_rounds(device, NULL, 1, scaled(device, 120, 2), recipe);
    assert_true(telling >= scaled(device, 30, 0));
}

/* These have wide signatures of several widths. */
static void long_records(void **state)
{
    struct device *device = *state;
    struct recipe recipe = {scaled(device, 50, 3), scaled(device, 1500, 40), 100000};
    u32 telling = run_rounds(device, NULL, 2, scaled(device, 18, 1), recipe);
    assert_true(telling >= scaled(device, 6, 0));
}

/* Few words make keys of thousands of sketches. The host tests them by a loop of its own, so every
 * device has something to be compared with, and one with tensor cores has both of its filters. */
static void host_and_device_find_the_same_components(void **state)
{
    struct device *device = *state;
    if (device->limits.simulator || device->overrides.tiny)
        skip();
    const struct overrides kept = device->overrides;
    const struct overrides ways[] = {
        {.fingerprints = FORCE_NO_FINGERPRINTS},
        {.fingerprints = FORCE_TOKENS, .spool = 1},
        {.fingerprints = FORCE_TOKENS, .spool = GIB, .filter = FORCE_PORTABLE, .seed = FORCE_OFF},
        {.fingerprints = FORCE_TOKENS, .spool = GIB, .filter = FORCE_PORTABLE, .seed = FORCE_ON},
        {.fingerprints = FORCE_TOKENS, .spool = GIB, .filter = FORCE_TENSOR}};
    u64 seed = 11;
    struct texts texts = random_texts(&seed, (struct recipe){20000, 40, 150});
    u64 pairs = 0;
    u64 connected = 0;
    for (size_t i = 0; i < COUNT_OF(ways) - !device->tensor; i++) {
        struct trial trial = {
            {device}, &texts, .options = {.threshold = "4/5", .tokens = SSJOIN_TOKENS_WORDS}};
        device->overrides = ways[i];
        trial_run(&trial);
        pairs = i == 0 ? trial.report.summary.pairs : pairs;
        connected = i <= 1 ? trial_statistic(&trial, "records") : connected;
        assert_int_equal(trial.report.summary.pairs, pairs);
        assert_int_equal(trial_statistic(&trial, "records"), connected);
        trial_free(&trial);
    }
    assert_in_range(connected, 2000, 18000);
    device->overrides = kept;
    texts_free(&texts);
}

static void hashes_of_a_few_bits_lose_nothing(void **state)
{
    struct device *device = *state;
    if (device->limits.simulator)
        skip();
    for (device->overrides.hash = 1; device->overrides.hash < 12; device->overrides.hash += 3)
        run_rounds(device, NULL, device->overrides.hash, 10, (struct recipe){200, 60, 3000});
    device->overrides.hash = 0;
}

static void two_devices_share_the_components(void **state)
{
    if (((struct device *)*state)->limits.simulator)
        skip();
    struct device *second = open_test_device();
    assert_true(run_rounds(*state, second, 3, 6, (struct recipe){1500, 24, 3000}) > 0);
    device_close(second);
}

/* Each has `shared` words that all have, and then `own`. Every tenth repeats the one before. */
static struct texts documents(u32 count, u32 shared, u32 own)
{
    struct texts texts = {0};
    for (u32 r = 0; r < count; r++) {
        struct text line = {0};
        for (u32 i = 0; i < shared + own; i++)
            text_format(&line, "w%ux%u ", i, i < shared ? 0 : 1 + r - (r % 10 == 9));
        strings_add(&texts.records, line.bytes, line.length);
        free(line.bytes);
    }
    return texts;
}

/* Few records have a partner, so a device that only helped to join them would read little. */
static void two_devices_share_the_first_pass(void **state)
{
    struct device *device = *state;
    if (device->limits.simulator || device->overrides.tiny || system_cores() < 2)
        skip();
    struct texts texts = documents(60000, 0, 50);
    struct trial trial = {
        {device, open_test_device()},
        &texts,
        .options = {.tokens = SSJOIN_TOKENS_WORDS, .max_device_memory = 16 * MIB}};
    device->overrides.spool = 1;
    /* The second device is late while it loads its kernels, or if the machine is busy. */
    u64 second = 0;
    for (u32 run = 0; run < 8 && second <= texts.records.text.length / 4; run++) {
        trial_run(&trial);
        assert_int_equal(trial.rows.count, 6000);
        const char *list = strstr(trial.report.summary.json, "tokenized_bytes_by_device");
        assert_true(used_components(&trial) && list);
        second = list ? strtoull(strchr(list, ',') + 1, NULL, 10) : 0;
    }
    device->overrides.spool = 0;
    assert_true(second > texts.records.text.length / 4);
    device_close(trial.devices[1]);
    trial_free(&trial);
    texts_free(&texts);
}

/* How often each byte is tokenized by a device that holds a small share of the documents. */
static double passes(struct device *device, struct texts texts, ssjoin_answer answer, u64 rows)
{
    struct trial trial = {{device},
                          &texts,
                          .options = {.threshold = "0.8",
                                      .tokens = SSJOIN_TOKENS_WORDS,
                                      .answer = answer,
                                      .flags = SSJOIN_MAY_SKIP,
                                      .max_device_memory = MIB,
                                      .max_memory = MIB}};
    trial_run(&trial);
    const ssjoin_summary *summary = &trial.report.summary;
    assert_int_equal(answer == SSJOIN_ANSWER_CLUSTERS ? summary->clusters : summary->rows, rows);
    double ratio =
        (double)trial_statistic(&trial, "tokenized_bytes") / (double)texts.records.text.length;
    trial_free(&trial);
    texts_free(&texts);
    return ratio;
}

static void the_work_is_linear(void **state)
{
    struct device *device = *state;
    if (device->limits.simulator || device->overrides.tiny)
        skip();
    const u32 count = 12000;
    assert_true(passes(device, documents(count, 0, 50), SSJOIN_ANSWER_PAIRS, count / 10) < 2);
    /* Boilerplate is most of each. */
    assert_true(passes(device, documents(count, 40, 10), SSJOIN_ANSWER_PAIRS, count / 10) < 2);
    /* A crowd. */
    assert_true(passes(device, documents(count, 48, 2), SSJOIN_ANSWER_CLUSTERS, 1) < 3);
    assert_true(passes(device, documents(count, 48, 2), SSJOIN_ANSWER_UNMATCHED, 0) < 3);
}

static void a_spool_larger_than_its_room_is_made_in_strata(void **state)
{
    struct device *device = *state;
    if (device->limits.simulator)
        skip();
    u64 seed = 7;
    struct texts texts = random_texts(&seed, (struct recipe){2000, 60, 30000});
    u64 most = 0;
    device->overrides.fingerprints = FORCE_PARTS;
    for (device->overrides.spool = MIB; device->overrides.spool > 16 * KIB;
         device->overrides.spool /= 2) {
        struct trial trial = {
            {device}, &texts, .options = {.threshold = "9/10", .tokens = SSJOIN_TOKENS_WORDS}};
        trial_check(&trial);
        most = max64(most, trial_statistic(&trial, "strata"));
        trial_free(&trial);
    }
    device->overrides.fingerprints = device->overrides.spool = 0;
    assert_true(most > 1);
    texts_free(&texts);
}

/* The spool is made in many units, and outgrows its room or leaves too little to connect it in. */
static void a_spool_that_leaves_the_device_is_whole(void **state)
{
    struct device *device = *state;
    if (device->limits.simulator || device->overrides.tiny)
        skip();
    u64 seed = 8;
    struct texts texts = random_texts(&seed, (struct recipe){2500, 24, 3000});
    device->overrides.fingerprints = FORCE_TOKENS;
    device->overrides.spool = GIB;
    for (u64 memory = MIB; memory <= 4 * MIB; memory *= 2) {
        struct trial trial = {
            {device}, &texts, .options = {.threshold = "3/10", .max_device_memory = memory}};
        trial_check(&trial);
        assert_true(used_components(&trial));
        trial_free(&trial);
    }
    device->overrides.fingerprints = device->overrides.spool = 0;
    texts_free(&texts);
}

static void fingerprints_that_find_no_room_are_an_error(void **state)
{
    struct device *device = *state;
    if (device->limits.simulator || device->overrides.tiny)
        skip();
    struct texts texts = documents(12000, 0, 50);
    struct trial trial = {{device},
                          &texts,
                          .options = {.tokens = SSJOIN_TOKENS_WORDS,
                                      .max_device_memory = MIB,
                                      .max_memory = MIB,
                                      .temp_dir = "/nonexistent"}};
    assert_false(trial_try(&trial));
    assert_int_equal(trial.error.status, SSJOIN_ERROR_IO);
    assert_non_null(strstr(trial.error.message, "/nonexistent"));
    assert_int_equal(trial.rows.count, 0);
    trial_free(&trial);
    texts_free(&texts);
}

static void a_crowd_leaves_the_other_pairs_of_its_component(void **state)
{
    struct device *device = *state;
    if (device->limits.simulator)
        skip();
    u64 seed = 6;
    for (u32 round = 0; round < 4; round++) {
        struct texts texts = random_texts(&seed, (struct recipe){2500, 60, 12});
        struct trial trial = {
            {device},
            &texts,
            .options = {.threshold = round < 2 ? "7/10" : "17/20",
                        .answer = round % 2 ? SSJOIN_ANSWER_UNMATCHED : SSJOIN_ANSWER_CLUSTERS,
                        .flags = SSJOIN_MAY_SKIP,
                        .max_device_memory = MIB}};
        trial_check(&trial);
        trial_free(&trial);
        texts_free(&texts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_records),
        cmocka_unit_test(long_records),
        cmocka_unit_test(host_and_device_find_the_same_components),
        cmocka_unit_test(hashes_of_a_few_bits_lose_nothing),
        cmocka_unit_test(two_devices_share_the_components),
        cmocka_unit_test(two_devices_share_the_first_pass),
        cmocka_unit_test(the_work_is_linear),
        cmocka_unit_test(a_spool_larger_than_its_room_is_made_in_strata),
        cmocka_unit_test(a_spool_that_leaves_the_device_is_whole),
        cmocka_unit_test(fingerprints_that_find_no_room_are_an_error),
        cmocka_unit_test(a_crowd_leaves_the_other_pairs_of_its_component),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
