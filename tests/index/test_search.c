/* Searches of an index against fresh joins, which the other tests hold to the brute force. */
#include "index/indexes.h"

static ssjoin_index *reopened(ssjoin_index *index)
{
    char path[PATH_SIZE];
    OK(ssjoin_index_save(index, temporary_path(path), &error));
    ssjoin_index_free(index);
    OK(ssjoin_index_open(path, NULL, &index, &error));
    discard(path);
    return index;
}

static ssjoin_index *empty_index(const struct texts *texts, const ssjoin_options *options)
{
    static const char *const names[] = {"a", "b"};
    ssjoin_layout layout = {sizeof layout, .keys = {names, texts->key_count},
                            .values = {names, texts->values[0].count ? 2 : 0}};
    ssjoin_index *index;
    OK(ssjoin_index_new(&layout, options, &index, &error));
    return index;
}

static void add_rows(ssjoin_context *context, ssjoin_index *index, struct texts *texts, u32 first,
                     u32 last)
{
    ssjoin_input input = texts_input(texts);
    u8 *chosen = allocate(input.count / 8 + 1, 1);
    for (u32 i = first; i < last; i++)
        chosen[i / 8] |= 1U << i % 8;
    OK(ssjoin_index_add(context, index, &input, last - first < input.count ? chosen : NULL, NULL,
                        &error));
    free(chosen);
}

static void give_values(struct texts *texts, u64 *seed)
{
    static const char *const some[] = {"jon", "john", "jan", "", "joan smith"};
    for (u32 i = 0; i < 2 * texts->records.count; i++) {
        const char *value = some[random_below(seed, COUNT_OF(some))];
        strings_add(&texts->values[i % 2], value, strlen(value));
    }
}

static void vary_question(ssjoin_options *options, u64 *seed)
{
    static const ssjoin_requirement requirements[] = {{SSJOIN_EDITS, "1", 0},
                                                      {SSJOIN_JARO_WINKLER, "0.5", 1}};
    if (options->tokens == SSJOIN_TOKENS_QGRAMS && random_below(seed, 2)) {
        options->measure = SSJOIN_LEVENSHTEIN + random_below(seed, 3);
        options->flags |= SSJOIN_LIMIT_EDITS;
        options->max_edits = random_below(seed, 5);
        options->threshold = NULL;
        if (random_below(seed, 3) == 0) {
            options->flags &= ~(u64)SSJOIN_LIMIT_EDITS;
            options->max_edits = 0;
            options->threshold = "0.85";
        }
        options->qgram = options->multiset = 0;
    }
    options->requirements = requirements;
    options->requirement_count = random_below(seed, 5) ? 0 : 2;
    options->flags |= random_below(seed, 2) ? SSJOIN_ANY_KEY : 0;
    if (options->answer <= SSJOIN_ANSWER_ONE_TO_ONE && random_below(seed, 3) == 0)
        options->flags |= SSJOIN_ALL_LEFT;
    if (options->answer == SSJOIN_ANSWER_UNMATCHED && random_below(seed, 2) &&
        options->measure != SSJOIN_COVERS)
        options->flags |= SSJOIN_DEDUP_LEFT;
}

/* Some queries are records, and the others share their words. */
static struct texts queries_for(const struct texts *records, struct recipe recipe, u64 *seed)
{
    recipe.count = random_below(seed, 2) ? random_below(seed, 7) : 30;
    struct texts queries = random_texts(seed, recipe);
    for (u32 i = 0; i < 10; i++) {
        u32 r = random_below(seed, records->records.count);
        for (u32 k = 0; k <= recipe.key_count; k++) {
            ssjoin_column column = strings_column(k ? &records->keys[k - 1] : &records->records);
            struct excerpt text = column_excerpt(&column, r);
            strings_add(k ? &queries.keys[k - 1] : &queries.records, (const char *)text.bytes,
                        text.length);
        }
    }
    return queries;
}

static void every_way_gives_the_answer_of_a_fresh_join(void **state)
{
    ssjoin_context *context = *state;
    struct device *device = context->devices[0];
    u64 seed = 1;
    u32 narrowed[5] = {0};
    for (u32 round = 0; round < 120; round++) {
        char threshold[16];
        ssjoin_options options = random_options(&seed, true, threshold);
        struct recipe recipe = {400, 2 + random_below(&seed, round % 10 ? 10 : 200), 300,
                                random_below(&seed, 3) ? 0 : 2,
                                options.tokens == SSJOIN_TOKENS_INTS};
        struct texts records = random_texts(&seed, recipe);
        struct texts queries = queries_for(&records, recipe, &seed);
        give_values(&records, &seed);
        give_values(&queries, &seed);
        ssjoin_index *index = empty_index(&records, &options);
        vary_question(&options, &seed);
        vary_device(device, &seed);
        device->overrides.bits = 0;
        u32 first = round % 3 ? 1 + random_below(&seed, recipe.count) : recipe.count;
        add_rows(context, index, &records, 0, first);
        /* What this search leaves on the device is then out of date. */
        device->overrides.narrow = 1 + round % 2;
        device->overrides.host = 1 + round / 2 % 2;
        free(outcome(context, index, &queries, NULL, options).at);
        add_rows(context, index, &records, first, recipe.count);
        index = round % 4 ? index : reopened(index);
        struct rows expected = fresh_outcome(context, &queries, &records, options);
        for (u32 way = 0; way < COUNT_OF(narrowed); way++) {
            device->overrides.narrow = FORCE_SKETCHES + way / 2;
            device->overrides.host = FORCE_ON + way % 2;
            expect(context, index, &queries, options, &expected);
            narrowed[way] += shortlist(context) >= 0 && shortlist(context) < (long)recipe.count / 2;
        }
        free(expected.at);
        ssjoin_index_free(index);
        texts_free(&records);
        texts_free(&queries);
    }
    for (u32 way = 0; way < COUNT_OF(narrowed); way++)
        assert_true(FORCE_SKETCHES + way / 2 == FORCE_WHOLE ? !narrowed[way] : narrowed[way] > 20);
}

static void left_to_itself_it_builds_postings_for_the_second_search(void **state)
{
    ssjoin_context *context = *state;
    u64 seed = 3;
    struct recipe recipe = {20000, 8, 5000};
    struct texts records = random_texts(&seed, recipe);
    struct texts queries = random_texts(&seed, (struct recipe){30, 8, 5000});
    ssjoin_options options = {sizeof options, "0", SSJOIN_TFIDF, .answer = SSJOIN_ANSWER_TOP,
                              .top = 3};
    context->devices[0]->overrides =
        (struct overrides){.tiny = context->devices[0]->overrides.tiny};
    ssjoin_index *index = empty_index(&records, NULL);
    add_rows(context, index, &records, 0, recipe.count);
    struct rows expected = fresh_outcome(context, &queries, &records, options);
    for (u32 search = 0; search < 4; search++) {
        /* The last has too little memory for what the device holds by then. */
        options.max_device_memory = search == 3 ? 4 * MIB : 0;
        expect(context, index, &queries, options, &expected);
        assert_int_equal(shortlist(context) > 0, search == 1 || search == 2);
    }
    free(expected.at);
    ssjoin_index_free(index);
    texts_free(&records);
    texts_free(&queries);
}

/* Old norms then bound the scores ever more loosely, until they are renewed. */
static void a_few_queries_stay_exact_as_the_weights_move(void **state)
{
    ssjoin_context *context = *state;
    u64 seed = 4;
    struct recipe recipe = {20600, 6, 3000};
    struct texts all = random_texts(&seed, recipe);
    struct texts records = all;
    ssjoin_options options = {sizeof options,
                              .measure = SSJOIN_TFIDF,
                              .tokens = SSJOIN_TOKENS_WORDS,
                              .answer = SSJOIN_ANSWER_TOP,
                              .top = 5,
                              .flags = SSJOIN_MAY_SKIP};
    struct overrides *forced = &context->devices[0]->overrides;
    *forced = (struct overrides){.tiny = forced->tiny, .narrow = FORCE_POSTINGS};
    ssjoin_index *index = empty_index(&all, &options);
    for (u32 count = 20000, added = 0, step = 1; count <= recipe.count; count += step *= 2) {
        add_rows(context, index, &all, added, count);
        records.records.count = added = count;
        struct texts queries = queries_for(&records, (struct recipe){0, 6, 3000}, &seed);
        queries.records.count = (u32)min64(queries.records.count, 16);
        options.threshold = step % 3 == 1 ? "0" : "0.5";
        struct rows expected = fresh_outcome(context, &queries, &records, options);
        expect(context, index, &queries, options, &expected);
        assert_true(expected.count > 10 && shortlist(context) > 0 && shortlist(context) < 5000);
        free(expected.at);
        texts_free(&queries);
    }
    ssjoin_index_free(index);
    texts_free(&all);
}

/* Their sizes are on both sides of the largest that sketches tell apart. */
static void huge_sets_are_not_filtered_out(void **state)
{
    ssjoin_context *context = *state;
    struct texts records = {0};
    struct text line = {0};
    for (u32 token = 1; token <= 70000; token++) {
        text_format(&line, "%u ", token);
        if (token == 65000 || token == 65535 || token == 70000)
            strings_add(&records.records, line.bytes, line.length);
    }
    ssjoin_options options = {sizeof options, "0.92", .tokens = SSJOIN_TOKENS_INTS};
    ssjoin_index *index = empty_index(&records, &options);
    add_rows(context, index, &records, 0, 3);
    context->devices[0]->overrides.narrow = FORCE_SKETCHES;
    struct rows rows = outcome(context, index, &records, NULL, options);
    assert_int_equal(rows.count - 1, 9);
    free(rows.at);
    free(line.bytes);
    ssjoin_index_free(index);
    texts_free(&records);
}

static void a_failure_adds_nothing_and_the_index_outlives_a_context(void **state)
{
    ssjoin_context *context = *state;
    ssjoin_context *other;
    ssjoin_error failure;
    struct texts good = TEXTS("one thing", "another");
    struct texts bad = TEXTS("one thing", "\xFF");
    ssjoin_input input = texts_input(&bad);
    ssjoin_options options = {sizeof options};
    ssjoin_index *index = empty_index(&good, NULL);
    OK(ssjoin_open(NULL, &other, &error));
    other->devices[0]->overrides.narrow = context->devices[0]->overrides.narrow = FORCE_SKETCHES;
    add_rows(other, index, &good, 0, 2);
    struct rows expected = outcome(other, index, &good, NULL, options);
    ssjoin_close(other);
    assert_int_equal(ssjoin_index_add(context, index, &input, NULL, NULL, &failure),
                     SSJOIN_ERROR_INPUT);
    assert_true(failure.input == 0 && failure.record == 1);
    assert_int_equal(ssjoin_index_describe(index)->records->count, 2);
    expect(context, index, &good, options, &expected);
    assert_int_equal(expected.count - 1, 2);
    options.qgram = 4;
    assert_int_equal(ssjoin_index_search(context, index, &input, &options, &failure),
                     SSJOIN_ERROR_ARGUMENT);
    assert_non_null(strstr(failure.message, "qgram contradicts the index"));
    free(expected.at);
    ssjoin_index_free(index);
    texts_free(&good);
    texts_free(&bad);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_gives_the_answer_of_a_fresh_join),
        cmocka_unit_test(left_to_itself_it_builds_postings_for_the_second_search),
        cmocka_unit_test(a_few_queries_stay_exact_as_the_weights_move),
        cmocka_unit_test(huge_sets_are_not_filtered_out),
        cmocka_unit_test(a_failure_adds_nothing_and_the_index_outlives_a_context),
    };
    return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
