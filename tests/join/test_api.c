/* The library through its header: errors, callbacks, threads, and the scores of other tools. */
#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "platform/thread.h"
#include "support/brute_force.h"

static ssjoin_status join(ssjoin_context *context, struct texts *texts, ssjoin_options options,
                          struct rows *rows, ssjoin_error *error)
{
    ssjoin_input input = texts_input(texts);
    options.struct_size = sizeof options;
    if (rows) {
        options.on_batch = rows_take;
        options.user = rows;
    }
    return ssjoin_run(context, &input, NULL, &options, error);
}

static void assert_score(void **state, ssjoin_tokens tokens, const char *x, const char *y,
                         double score)
{
    struct texts texts = TEXTS(x, y);
    struct rows rows = {0};
    assert_int_equal(
        join(*state, &texts, (ssjoin_options){.threshold = "0.01", .tokens = tokens}, &rows, NULL),
        0);
    assert_rows_equal(&rows, &(struct rows){&(struct plain_row){0, 1, score}, 1});
    free(rows.at);
    texts_free(&texts);
}

/* The values are those of PostgreSQL 15 and py_stringmatching 0.4.7. */
static void scores_are_those_of_other_tools(void **state)
{
    assert_score(state, SSJOIN_TOKENS_PG_TRGM, "word", "two words", 4.0 / 11);
    assert_score(state, SSJOIN_TOKENS_PG_TRGM, "रिपब्लिक ऑफ माल्टा", "रिपब्लिक ऑफ मॉरिशस", 13.0 / 25);
    assert_score(state, SSJOIN_TOKENS_PY_STRINGMATCHING, "word", "two words", 2.0 / 15);
}

static void turkish_letters_fold_to_one_case(void **state)
{
    assert_score(state, SSJOIN_TOKENS_QGRAMS, "IŞIK İZMİR", "Işık izmir", 1);
    assert_score(state, SSJOIN_TOKENS_PG_TRGM, "IŞIK a", "Işık a", 4.0 / 10);
}

/* A program that was built against the first release passes a struct without `flags`. */
static void pairs_are_counted_unless_skipping_is_asked_for(void **state)
{
    struct texts texts = TEXTS("oak", "oak", "oak");
    ssjoin_input input = texts_input(&texts);
    ssjoin_options options = {offsetof(ssjoin_options, flags), .answer = SSJOIN_ANSWER_CLUSTERS,
                              .flags = SSJOIN_MAY_SKIP};
    assert_int_equal(ssjoin_run(*state, &input, NULL, &options, NULL), SSJOIN_OK);
    assert_int_equal(ssjoin_last_summary(*state)->pairs, 3);
    options.struct_size = sizeof options;
    assert_int_equal(ssjoin_run(*state, &input, NULL, &options, NULL), SSJOIN_OK);
    assert_true(ssjoin_last_summary(*state)->pairs == SSJOIN_UNCOUNTED);
    assert_non_null(strstr(ssjoin_last_summary(*state)->json, "\"pairs\":null"));
    options.flags = 2;
    assert_int_equal(ssjoin_run(*state, &input, NULL, &options, NULL), SSJOIN_ERROR_ARGUMENT);
    texts_free(&texts);
}

static void assert_bad_record(void **state, ssjoin_tokens tokens, const char *record,
                              const char *why)
{
    struct texts left = TEXTS("1", "2");
    struct texts right = TEXTS("3", "", record, "4", record);
    ssjoin_input inputs[] = {texts_input(&left), texts_input(&right)};
    ssjoin_options options = {sizeof options, .tokens = tokens};
    ssjoin_error error;
    for (options.shards = 1; options.shards < 3; options.shards++) {
        assert_int_equal(ssjoin_run(*state, &inputs[0], &inputs[1], &options, &error),
                         SSJOIN_ERROR_INPUT);
        assert_int_equal(error.input, 1);
        assert_int_equal(error.record, 2);
        assert_non_null(strstr(error.message, why));
        assert_null(ssjoin_last_summary(*state));
    }
    texts_free(&left);
    texts_free(&right);
}

static void bad_records_are_named(void **state)
{
    const char *ill_formed[] = {"a\xFF",        "\x80",       "ab\xC3",           "\xC0\xAF",
                                "\xED\xA0\x80", "\xE2\x82 x", "\xF4\x90\x80\x80", "\xC3\xA9\xA9"};
    for (size_t i = 0; i < COUNT_OF(ill_formed); i++)
        assert_bad_record(state, SSJOIN_TOKENS_QGRAMS, ill_formed[i], "UTF-8");
    assert_bad_record(state, SSJOIN_TOKENS_INTS, "1 two 3", "'two'");
    assert_bad_record(state, SSJOIN_TOKENS_INTS, "7 -1", "'-1'");
    assert_bad_record(state, SSJOIN_TOKENS_INTS, "1.5", "'1.5'");
    assert_bad_record(state, SSJOIN_TOKENS_INTS, "+ 1", "'+'");
    assert_bad_record(state, SSJOIN_TOKENS_INTS, "18446744073709551615 18446744073709551616",
                      "'18446744073709551616'");
}

static void bad_columns_are_refused_unread(void **state)
{
    ssjoin_error error;
    u64 offsets[] = {0, 1, SSJOIN_MAX_RECORD_BYTES + 2};
    ssjoin_input input = {sizeof input, 2, .text = {"a", offsets, 0}};
    assert_int_equal(ssjoin_run(*state, &input, NULL, NULL, &error), SSJOIN_ERROR_INPUT);
    assert_int_equal(error.record, 1);
    offsets[2] = 0;
    assert_int_equal(ssjoin_run(*state, &input, NULL, NULL, &error), SSJOIN_ERROR_ARGUMENT);
    input.count = SSJOIN_MAX_RECORDS + (u64)1;
    assert_int_equal(ssjoin_run(*state, &input, NULL, NULL, &error), SSJOIN_ERROR_ARGUMENT);
    assert_int_equal(ssjoin_run(*state, NULL, NULL, NULL, NULL), SSJOIN_ERROR_ARGUMENT);
    assert_int_equal(ssjoin_run(NULL, &input, NULL, NULL, NULL), SSJOIN_ERROR_ARGUMENT);
    input = (ssjoin_input){.struct_size = sizeof input};
    assert_int_equal(ssjoin_run(*state, &input, NULL, NULL, &error), SSJOIN_OK);
    assert_int_equal(ssjoin_last_summary(*state)->pairs, 0);
}

static void sizes_and_sets_are_exported(void **state)
{
    struct texts texts = TEXTS("c b a a", "", "c", "b c");
    struct plain_row sizes[] = {{0, 3, 0}, {1, 0, 0}, {2, 1, 0}, {3, 2, 0}};
    struct plain_row sets[] = {{2, 2, 0}, {3, 1, 0}, {3, 2, 0}, {0, 0, 0}, {0, 1, 0}, {0, 2, 0}};
    struct rows expected[] = {{sizes, COUNT_OF(sizes)}, {sets, COUNT_OF(sets)}};
    for (u32 i = 0; i < 2; i++) {
        struct rows rows = {0};
        ssjoin_options options = {.tokens = SSJOIN_TOKENS_WORDS, .answer = SSJOIN_ANSWER_SIZES + i};
        assert_int_equal(join(*state, &texts, options, &rows, NULL), SSJOIN_OK);
        assert_rows_equal(&rows, &expected[i]);
        free(rows.at);
    }
    texts_free(&texts);
}

struct watcher {
    u32 calls;
    u32 cancel_at;
    double done;
    bool fell;
};

static int watch_progress(void *user, const ssjoin_progress *progress)
{
    struct watcher *watcher = user;
    watcher->fell |= progress->done < watcher->done;
    watcher->done = progress->done;
    return ++watcher->calls == watcher->cancel_at;
}

static int watch_batch(void *user, const ssjoin_batch *batch)
{
    (void)batch;
    struct watcher *watcher = user;
    return ++watcher->calls == watcher->cancel_at;
}

static void every_callback_can_cancel(void **state)
{
    u64 seed = 1;
    struct texts texts = random_texts(&seed, (struct recipe){200, 8, 50, 0, false});
    struct watcher watcher;
    ssjoin_options options = {
        .on_batch = watch_batch, .on_progress = watch_progress, .user = &watcher, .shards = 2};
    u32 cancel_at = 1;
    for (;; cancel_at++) {
        watcher = (struct watcher){.cancel_at = cancel_at};
        ssjoin_status status = join(*state, &texts, options, NULL, NULL);
        assert_false(watcher.fell);
        if (status == SSJOIN_OK)
            break;
        assert_int_equal(status, SSJOIN_CANCELLED);
        assert_int_equal(watcher.calls, cancel_at);
    }
    assert_true(cancel_at > 10 && watcher.calls < cancel_at && watcher.done == 1);
    texts_free(&texts);
}

struct thread_job {
    struct texts texts;
    struct rows rows;
    ssjoin_status status;
};

static void *run_errand(void *argument)
{
    struct thread_job *errand = argument;
    ssjoin_context *context;
    errand->status = ssjoin_open(NULL, &context, NULL);
    for (u32 i = 0; i < 5 && errand->status == SSJOIN_OK; i++)
        errand->status = join(context, &errand->texts, (ssjoin_options){.threshold = "1/2"},
                              i ? NULL : &errand->rows, NULL);
    ssjoin_close(context);
    return NULL;
}

static void two_threads_join_at_once(void **state)
{
    (void)state;
    u64 seed = 2;
    struct thread threads[2];
    struct thread_job errands[2];
    for (u32 i = 0; i < 2; i++) {
        errands[i] = (struct thread_job){
            .texts = random_texts(&seed, (struct recipe){800, 12, 200, 0, false})};
        assert_true(thread_start(&threads[i], run_errand, &errands[i]));
    }
    for (u32 i = 0; i < 2; i++) {
        thread_join(&threads[i]);
        struct rows expected =
            brute_force_pairs(&errands[i].texts, NULL, &(ssjoin_options){.threshold = "1/2"});
        assert_int_equal(errands[i].status, SSJOIN_OK);
        assert_rows_equal(&errands[i].rows, &expected);
        free(expected.at);
        free(errands[i].rows.at);
        texts_free(&errands[i].texts);
    }
}

#ifndef _WIN32
static void use_after_fork_is_an_error(void **state)
{
    pid_t child = fork();
    ssjoin_context *another;
    if (child == 0)
        _exit(ssjoin_self_test(*state, NULL) == SSJOIN_OK ? 0
                                                          : (int)ssjoin_open(NULL, &another, NULL));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == SSJOIN_ERROR_ARGUMENT);
}
#endif

static void a_missing_device_lists_the_others(void **state)
{
    (void)state;
    ssjoin_context *context;
    ssjoin_error error;
    ssjoin_context_options options = {sizeof options, .devices = &(u32){999}, .device_count = 1};
    assert_int_equal(ssjoin_open(&options, &context, &error), SSJOIN_ERROR_ARGUMENT);
    assert_null(context);
    assert_non_null(strstr(error.message, "no device 999"));
    assert_non_null(strstr(error.message, "\n  0: "));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_are_those_of_other_tools),
        cmocka_unit_test(turkish_letters_fold_to_one_case),
        cmocka_unit_test(pairs_are_counted_unless_skipping_is_asked_for),
        cmocka_unit_test(bad_records_are_named),
        cmocka_unit_test(bad_columns_are_refused_unread),
        cmocka_unit_test(sizes_and_sets_are_exported),
        cmocka_unit_test(every_callback_can_cancel),
        cmocka_unit_test(two_threads_join_at_once),
#ifndef _WIN32
        cmocka_unit_test(use_after_fork_is_an_error),
#endif
        cmocka_unit_test(a_missing_device_lists_the_others),
    };
    return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
