/* Tokens and runs of dropped characters that are too long for one work-item. */
#include "support/trial.h"

/* Around the length at which a whole group takes over. */
static u32 long_length(const struct device *device, u64 *seed)
{
    u32 limit = LONG_WALK_RECORDS * device->tuning.long_record;
    return (u32[]){limit - 2, limit - 1, limit, limit + 1, 3 * limit}[random_below(seed, 5)];
}

static void add_run(struct text *text, const char *piece, u32 count)
{
    for (u32 i = 0; i < count; i++)
        text_add(text, piece, strlen(piece));
}

static struct texts long_texts(const struct device *device, u64 *seed, bool integers)
{
    struct texts texts = {0};
    for (u32 r = 0; r < scaled(device, 12, 3); r++) {
        struct text line = {0};
        text_add(&line, "", 0);
        for (u32 words = 1 + random_below(seed, 3); words > 0; words--) {
            if (random_below(seed, 2))
                add_run(&line, integers ? "0" : "x", long_length(device, seed));
            text_format(&line, "%u%s", random_below(seed, 2), random_below(seed, 4) ? "" : " ");
            if (!integers && random_below(seed, 3) == 0)
                add_run(&line, random_below(seed, 2) ? "\u0301" : "\u200D",
                        long_length(device, seed));
            text_add(&line, " ", integers || random_below(seed, 4));
        }
        strings_add(&texts.records, line.bytes, line.length);
        free(line.bytes);
    }
    return texts;
}

static void long_words_equal_the_brute_force(void **state)
{
    struct device *device = *state;
    u64 seed = 1;
    u64 pairs = 0;
    for (u32 round = 0; round < scaled(device, 18, 2); round++) {
        bool integers = round % 3 == 2;
        struct texts left = long_texts(device, &seed, integers);
        struct texts right = long_texts(device, &seed, integers);
        struct trial trial = {{device}, &left, round % 2 ? &right : NULL};
        trial.options =
            (ssjoin_options){.threshold = "1/5",
                             .tokens = integers ? SSJOIN_TOKENS_INTS : SSJOIN_TOKENS_WORDS,
                             .shingle = integers ? 0 : 1 + round / 6};
        device->overrides.table = round % 4 == 3 ? 2 : 0;
        trial_check(&trial);
        pairs += trial.pairs;
        trial_free(&trial);
        texts_free(&left);
        texts_free(&right);
    }
    assert_true(pairs > 0 || device->limits.simulator);
}

static void a_long_bad_integer_is_named(void **state)
{
    struct device *device = *state;
    struct texts texts = TEXTS("1");
    struct text line = {0};
    add_run(&line, "0", 2 * LONG_WALK_RECORDS * device->tuning.long_record);
    text_add(&line, "x", 1);
    strings_add(&texts.records, line.bytes, line.length);
    struct trial trial = {{device}, &texts, .options = {.tokens = SSJOIN_TOKENS_INTS}};
    assert_false(trial_try(&trial));
    assert_int_equal(trial.error.status, SSJOIN_ERROR_INPUT);
    assert_int_equal(trial.error.record, 1);
    free(line.bytes);
    trial_free(&trial);
    texts_free(&texts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_words_equal_the_brute_force),
        cmocka_unit_test(a_long_bad_integer_is_named),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
