/* Deduplication against a greedy pass over all pairs. */
#include "support/trial.h"

static void ask_dedup(ssjoin_options *options, bool two_inputs)
{
    options->answer = two_inputs ? SSJOIN_ANSWER_UNMATCHED : SSJOIN_ANSWER_DEDUP;
    options->flags = (options->flags & ~(u64)SSJOIN_DROPPED) | (two_inputs ? SSJOIN_DEDUP_LEFT : 0);
}

/* Gives each record its first keeper, or none. TF-IDF is left out with two inputs, where the brute
 * force would weigh the left one alone. */
static struct plain_row *greedy_pass(const struct trial *trial)
{
    const ssjoin_options *options = &trial->options;
    u32 count = trial->left->records.count;
    struct plain_row *keepers = allocate(count, sizeof *keepers);
    size_t *starts = allocate(count + (size_t)2, sizeof *starts);
    bool *is_kept = allocate(count, sizeof *is_kept);
    for (u32 i = 0; i < count; i++)
        keepers[i] = (struct plain_row){i, SSJOIN_NO_RECORD};
    struct rows across =
        trial->right ? brute_force_pairs(trial->left, trial->right, options) : (struct rows){0};
    for (size_t i = across.count; i-- > 0;)
        keepers[across.at[i].left] = (struct plain_row){
            across.at[i].left, count + across.at[i].right, across.at[i].similarity};
    struct rows pairs = brute_force_pairs(trial->left, NULL, options);
    for (size_t i = pairs.count; i-- > 0;)
        rows_add(&pairs,
                 (struct plain_row){pairs.at[i].right, pairs.at[i].left, pairs.at[i].similarity});
    rows_sort(&pairs);
    for (size_t i = 0; i < pairs.count; i++)
        starts[pairs.at[i].left + 1]++;
    for (u32 i = 0; i < count; i++)
        starts[i + 1] += starts[i];
    for (u32 turn = 0; turn < count; turn++) {
        u32 record = options->order ? options->order[turn] : turn;
        is_kept[record] = keepers[record].right == SSJOIN_NO_RECORD;
        for (size_t i = starts[record]; is_kept[record] && i < starts[record + 1]; i++) {
            u64 other = pairs.at[i].right;
            assert_false(is_kept[other]);
            if (keepers[other].right == SSJOIN_NO_RECORD)
                keepers[other] = (struct plain_row){other, record, pairs.at[i].similarity};
        }
    }
    free(across.at);
    free(pairs.at);
    free(starts);
    free(is_kept);
    return keepers;
}

/* Checks the kept records and the dropped ones. Returns how many are kept. */
static size_t check(struct trial *trial)
{
    struct plain_row *keepers = greedy_pass(trial);
    struct rows expected[2] = {{0}};
    for (u32 i = 0; i < trial->left->records.count; i++) {
        bool is_dropped = keepers[i].right != SSJOIN_NO_RECORD;
        rows_add(&expected[is_dropped], is_dropped ? keepers[i] : (struct plain_row){i});
    }
    for (u32 dropped = 0; dropped < 2; dropped++) {
        ask_dedup(&trial->options, trial->right != NULL);
        trial->options.flags |= dropped ? SSJOIN_DROPPED : 0;
        trial_run(trial);
        assert_rows_equal(&trial->rows, &expected[dropped]);
        free(expected[dropped].at);
    }
    free(keepers);
    trial_free(trial);
    return expected[0].count;
}

static u32 *shuffled(u64 *seed, u32 count)
{
    u32 *order = allocate(count, sizeof *order);
    for (u32 i = 0; i < count; i++) {
        u32 other = random_below(seed, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

static void random_inputs(void **state)
{
    struct device *second = open_test_device();
    for (u64 round = 0; round < 60; round++) {
        u64 seed = round;
        char threshold[16];
        bool two_inputs = round % 4 == 0;
        struct trial trial = {{*state, round % 5 == 0 ? second : NULL},
                              .options = random_options(&seed, false, threshold)};
        ssjoin_options *options = &trial.options;
        if (threshold[0] == '0' || (two_inputs && options->measure == SSJOIN_TFIDF))
            continue;
        struct recipe recipe = {1 + random_below(&seed, 700), 2 + random_below(&seed, 8),
                                5 + random_below(&seed, 60), round % 3,
                                options->tokens == SSJOIN_TOKENS_INTS};
        struct texts left = random_texts(&seed, recipe);
        recipe.count = random_below(&seed, 30);
        struct texts right = random_texts(&seed, recipe);
        u32 *order = round % 2 ? shuffled(&seed, left.records.count) : NULL;
        trial.left = &left;
        trial.right = two_inputs ? &right : NULL;
        options->order = order;
        options->flags |= recipe.key_count == 2 && round % 2 ? SSJOIN_ANY_KEY : 0;
        options->max_memory = round % 7 < 3 ? MIB : 0;
        options->max_device_memory = round % 11 == 0 ? MIB : 0;
        check(&trial);
        free(order);
        texts_free(&left);
        texts_free(&right);
    }
    device_close(second);
}

/* Link i has the words from i to i + 8, so at 0.8 it matches only its neighbours. */
static void add_link(struct texts *texts, u32 link)
{
    struct text line = {0};
    for (u32 word = link; word < link + 9; word++)
        text_format(&line, "%u ", word);
    strings_add(&texts->records, line.bytes, line.length);
    free(line.bytes);
}

static void chains_keep_every_other_link(void **state)
{
    const u32 count = 2001;
    u64 seed = 1;
    u32 *order = shuffled(&seed, count);
    for (u32 way = 0; way < 3; way++) {
        struct texts chain = {0};
        for (u32 i = 0; i < count; i++)
            add_link(&chain, way == 0 ? i : way == 1 ? count - 1 - i : order[i]);
        struct trial trial = {
            {*state}, &chain, .options = {.threshold = "4/5", .tokens = SSJOIN_TOKENS_INTS}};
        size_t kept = check(&trial);
        assert_true(way < 2 ? kept == count / 2 + 1 : kept > count / 3);
        texts_free(&chain);
    }
    free(order);
}

/* The prefixes have grown long by then, so the round that meets the copies is abandoned. */
static void a_crowd_within_a_chain(void **state)
{
    struct texts chain = {0};
    for (u32 i = 0; i < 2400; i++)
        add_link(&chain, i < 900 ? i : i < 2100 ? 900 + i % 2 : i - 1198);
    struct trial trial = {
        {*state},
        &chain,
        .options = {.threshold = "4/5", .tokens = SSJOIN_TOKENS_INTS, .max_memory = MIB}};
    assert_int_equal(check(&trial), 601);
    texts_free(&chain);
}

static void requirements_break_a_chain(void **state)
{
    struct texts people = TEXTS("ann lee", "ann lee", "ann lee", "ann lee", "ann lee");
    const char *const born[] = {"1971", "1972", "1982", "1983", "1971"};
    for (u32 i = 0; i < COUNT_OF(born); i++)
        strings_add(&people.values[0], born[i], strlen(born[i]));
    const ssjoin_requirement rule = {SSJOIN_EDITS, "1"};
    struct trial trial = {
        {*state},
        &people,
        .options = {.answer = SSJOIN_ANSWER_DEDUP, .requirements = &rule, .requirement_count = 1}};
    trial_run(&trial);
    assert_int_equal(trial.rows.count, 2);
    assert_int_equal(trial.rows.at[1].left, 2);
    assert_int_equal(trial.report.summary.largest_cluster, 5);

    trial.options.order = (const u32[]){0, 1, 2, 3, 3};
    assert_false(trial_try(&trial));
    assert_non_null(strstr(trial.error.message, "each record once"));
    trial_free(&trial);
    texts_free(&people);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_inputs),
        cmocka_unit_test(chains_keep_every_other_link),
        cmocka_unit_test(a_crowd_within_a_chain),
        cmocka_unit_test(requirements_break_a_chain),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
