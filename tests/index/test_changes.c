/* Additions, removals and transactions, against a plain list. */
#include <stdatomic.h>

#ifndef _WIN32
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "index/indexes.h"

#define IDS 400
#define TEXT_COUNT 600

/* The live records in order: each one's id, and which of the texts it has. */
struct model {
    u32 count;
    u32 ids[IDS];
    u32 texts[IDS];
};

struct life {
    ssjoin_context *context;
    ssjoin_index *index;
    char path[PATH_SIZE];
    struct texts texts;
    struct model now;
    struct model saved;
    u64 seed;
};

static bool model_remove(struct model *model, u32 id)
{
    u32 kept = 0;
    for (u32 i = 0; i < model->count; i++) {
        model->ids[kept] = model->ids[i];
        model->texts[kept] = model->texts[i];
        kept += model->ids[i] != id;
    }
    bool held = kept < model->count;
    model->count = kept;
    return held;
}

static struct texts spell_out(const struct life *life, const struct model *model)
{
    struct texts texts = {0};
    ssjoin_column column = strings_column(&life->texts.records);
    for (u32 i = 0; i < model->count; i++) {
        char id[16];
        struct excerpt text = column_excerpt(&column, model->texts[i]);
        strings_add(&texts.records, (const char *)text.bytes, text.length);
        strings_add(&texts.values[0], id, (size_t)sprintf(id, "%u", model->ids[i]));
    }
    return texts;
}

static struct model some_records(struct life *life)
{
    struct model some = {1 + random_below(&life->seed, random_below(&life->seed, 4) ? 3 : 60)};
    u32 first = random_below(&life->seed, IDS);
    for (u32 i = 0; i < some.count; i++) {
        some.ids[i] = (first + 7 * i) % IDS;
        some.texts[i] = random_below(&life->seed, TEXT_COUNT);
    }
    return some;
}

static void add(struct life *life, bool replaces)
{
    struct model some = some_records(life);
    struct model next = life->now;
    bool held = false;
    for (u32 i = 0; i < some.count; i++) {
        held |= model_remove(&next, some.ids[i]);
        next.ids[next.count] = some.ids[i];
        next.texts[next.count++] = some.texts[i];
    }
    struct texts texts = spell_out(life, &some);
    ssjoin_input input = texts_input(&texts);
    ssjoin_options options = {sizeof options, .flags = replaces ? SSJOIN_REPLACE : 0};
    assert_int_equal(ssjoin_index_add(life->context, life->index, &input, NULL, &options, NULL),
                     held && !replaces ? SSJOIN_ERROR_INPUT : SSJOIN_OK);
    life->now = held && !replaces ? life->now : next;
    texts_free(&texts);
}

static void remove_some(struct life *life, bool if_present)
{
    struct model some = some_records(life);
    struct model next = life->now;
    bool refused = false;
    for (u32 i = 0; i < some.count; i++)
        refused |= !model_remove(&next, some.ids[i]) && !if_present;
    struct texts texts = spell_out(life, &some);
    ssjoin_input input = texts_input(&texts);
    u64 removed;
    input.text = input.values[0];
    assert_int_equal(ssjoin_index_remove(life->index, &input, if_present ? SSJOIN_IF_PRESENT : 0,
                                         &removed, NULL),
                     refused ? SSJOIN_ERROR_INPUT : SSJOIN_OK);
    assert_int_equal(removed, refused ? 0 : life->now.count - next.count);
    life->now = refused ? life->now : next;
    texts_free(&texts);
}

static void reopen(struct life *life)
{
    ssjoin_index_free(life->index);
    OK(ssjoin_index_open(life->path, NULL, &life->index, &error));
    life->now = life->saved;
}

/* A child saves, and is killed by the first write past some length of the file. */
static void save_until_killed(struct life *life, bool compacts)
{
#ifdef _WIN32
    (void)compacts; /* it has no fork, so every kill comes before the first write */
#else
    struct file_status status;
    assert_true(path_status_of(life->path, &status));
    rlim_t length = (compacts ? 0 : (rlim_t)status.size) + random_below(&life->seed, 3000);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){length, length});
        (void)signal(SIGXFSZ, SIG_DFL);
        _exit((int)(compacts ? ssjoin_index_compact(life->index, NULL)
                             : ssjoin_index_save(life->index, life->path, NULL)));
    }
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_true(ending == 0 || (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGXFSZ));
    life->saved = ending == 0 ? life->now : life->saved;
#endif
    reopen(life);
}

static void compare(struct life *life)
{
    static const ssjoin_options questions[] = {
        {.threshold = "0.6"},
        {.threshold = "0", .measure = SSJOIN_TFIDF, .answer = SSJOIN_ANSWER_TOP, .top = 3},
        {.threshold = "0.4", .measure = SSJOIN_TFIDF},
        {.threshold = "0", .answer = SSJOIN_ANSWER_TOP, .top = 2, .flags = SSJOIN_ALL_LEFT},
        {.measure = SSJOIN_OSA, .flags = SSJOIN_LIMIT_EDITS, .max_edits = 2},
        {.threshold = "0.5", .answer = SSJOIN_ANSWER_ONE_TO_ONE}};
    struct texts live = spell_out(life, &life->now);
    ssjoin_input input = texts_input(&live);
    assert_int_equal(ssjoin_index_count(life->index), life->now.count);
    for (u32 row = 0; row < life->now.count; row++) {
        struct excerpt id;
        size_t size;
        OK(ssjoin_index_get(life->index, row, 1, (const char **)&id.bytes, &size, &error));
        id.length = size;
        assert_true(same_excerpt(id, column_excerpt(&input.values[0], row)));
    }
    struct model some = some_records(life);
    struct texts queries = spell_out(life, &some);
    ssjoin_options options = questions[random_below(&life->seed, COUNT_OF(questions))];
    struct overrides *forced = &life->context->devices[0]->overrides;
    options.struct_size = sizeof options;
    forced->narrow = random_below(&life->seed, 4);
    forced->host = random_below(&life->seed, 3);
    struct rows expected = fresh_outcome(life->context, &queries, &live, options);
    expect(life->context, life->index, &queries, options, &expected);
    free(expected.at);
    texts_free(&queries);
    texts_free(&live);
}

static void take_step(struct life *life)
{
    u32 step = random_below(&life->seed, 24);
    if (step < 10) {
        add(life, step % 2);
    } else if (step < 14) {
        remove_some(life, step > 10);
    } else if (step < 19) {
        OK(step == 18 ? ssjoin_index_compact(life->index, &error)
                      : ssjoin_index_save(life->index, life->path, &error));
        life->saved = life->now;
    } else if (step == 19) {
        OK(ssjoin_index_roll_back(life->index, &error));
        life->now = life->saved;
    } else if (step == 20) {
        reopen(life);
    } else {
        save_until_killed(life, step == 21);
    }
}

static void any_changes_leave_the_answers_of_a_fresh_join(void **state)
{
    for (u64 seed = 1; seed <= 3; seed++) {
        struct life life = {*state, index_with_ids(), .seed = seed};
        life.texts = random_texts(&life.seed, (struct recipe){TEXT_COUNT, 6, 200});
        OK(ssjoin_index_save(life.index, temporary_path(life.path), &error));
        for (u32 step = 0; step < 200; step++) {
            take_step(&life);
            compare(&life);
        }
        ssjoin_index_free(life.index);
        texts_free(&life.texts);
        discard(life.path);
    }
    ((ssjoin_context *)*state)->devices[0]->overrides = (struct overrides){0};
}

static void expect_ids(ssjoin_index *index, const char *expected)
{
    const ssjoin_input *records = ssjoin_index_describe(index)->records;
    struct text ids = {0};
    for (u64 row = 0; row < records->count; row++) {
        struct excerpt id = column_excerpt(&records->values[0], row);
        text_format(&ids, "%s%.*s", row ? " " : "", (int)id.length, (const char *)id.bytes);
    }
    assert_string_equal(ids.bytes, expected);
    free(ids.bytes);
}

static void writers_that_took_no_turn_lose_nothing(void **state)
{
    char path[PATH_SIZE];
    ssjoin_index *one = index_with_ids();
    ssjoin_index *other;
    ssjoin_index *before;
    OK(add_numbered(*state, one, 0, 4, 0, &error));
    OK(ssjoin_index_save(one, temporary_path(path), &error));
    OK(ssjoin_index_open(path, NULL, &other, &error));
    OK(ssjoin_index_snapshot(other, &before, &error));
    OK(add_numbered(*state, other, 3, 6, SSJOIN_REPLACE, &error));
    OK(remove_numbered(other, 0, 2, &error));
    OK(add_numbered(*state, one, 8, 9, 0, &error));
    OK(remove_numbered(one, 1, 2, &error));
    OK(ssjoin_index_compact(one, &error));
    OK(ssjoin_index_save(other, path, &error));
    expect_ids(other, "2 8 3 4 5");
    expect_ids(one, "0 2 3 8");
    OK(add_numbered(*state, one, 5, 6, 0, &error));
    FAILS(ssjoin_index_save(one, path, &error), SSJOIN_ERROR_IO, "'5', which another writer");
    OK(ssjoin_index_roll_back(one, &error));
    OK(ssjoin_index_refresh(one, &error));
    expect_ids(one, "2 8 3 4 5");
    ssjoin_index_free(other);
    expect_ids(before, "0 1 2 3");
    FAILS(remove_numbered(before, 0, 1, &error), SSJOIN_ERROR_ARGUMENT, "snapshot");
    ssjoin_index_free(before);
    ssjoin_index_free(one);
    discard(path);
}

static bool find_batch(ssjoin_index *index, struct texts *texts, u8 *chosen)
{
    ssjoin_input input = texts_input(texts);
    bool taken;
    OK(ssjoin_index_find_batch(index, &input, chosen, &taken, &error));
    return taken;
}

static void a_batch_is_known_in_any_order_until_its_rows_are_gone(void **state)
{
    ssjoin_index *index = index_with_ids();
    struct texts batch = numbered(0, 100);
    struct texts fewer = numbered(0, 99);
    struct texts reversed = {0};
    ssjoin_input input = texts_input(&batch);
    for (u32 i = 100; i-- > 0;) {
        struct excerpt text = column_excerpt(&input.text, i);
        struct excerpt id = column_excerpt(&input.values[0], i);
        strings_add(&reversed.records, (const char *)text.bytes, text.length);
        strings_add(&reversed.values[0], (const char *)id.bytes, id.length);
    }
    const u8 chosen[13] = {0x0E};
    u8 found[13];
    ssjoin_options options = {sizeof options, .flags = SSJOIN_AS_BATCH};
    OK(ssjoin_index_add(*state, index, &input, (const u8[13]){0}, &options, &error));
    assert_false(find_batch(index, &batch, found));
    OK(ssjoin_index_add(*state, index, &input, chosen, &options, &error));
    for (u32 i = 200; i < 220; i++)
        OK(add_numbered(*state, index, i, i + 1, SSJOIN_AS_BATCH, &error));
    OK(remove_numbered(index, 1, 3, &error));
    OK(ssjoin_index_compact(index, &error));
    assert_false(find_batch(index, &fewer, found));
    assert_true(find_batch(index, &batch, found));
    assert_memory_equal(found, chosen, sizeof found);
    assert_true(find_batch(index, &reversed, found));
    assert_memory_equal(found, ((const u8[13]){[12] = 0x07}), sizeof found);
    OK(remove_numbered(index, 3, 4, &error));
    assert_false(find_batch(index, &batch, found));
    ssjoin_index_free(index);
    texts_free(&batch);
    texts_free(&fewer);
    texts_free(&reversed);
}

static void an_id_is_held_once_and_an_empty_one_names_nothing(void **state)
{
    ssjoin_index *index = index_with_ids();
    struct texts texts = TEXTS("a", "b", "c", "d");
    const char *const ids[] = {"", "x", "", "x"};
    for (u32 i = 0; i < COUNT_OF(ids); i++)
        strings_add(&texts.values[0], ids[i], strlen(ids[i]));
    ssjoin_input input = texts_input(&texts);
    ssjoin_error failure;
    assert_int_equal(ssjoin_index_add(*state, index, &input, (const u8[]){0xE}, NULL, &failure),
                     SSJOIN_ERROR_INPUT);
    assert_true(failure.record == 3 && strstr(failure.message, "also has the id 'x'"));
    OK(ssjoin_index_add(*state, index, &input, (const u8[]){0x7}, NULL, &error));
    OK(ssjoin_index_add(*state, index, &input, (const u8[]){0x5}, NULL, &error));
    assert_int_equal(ssjoin_index_count(index), 5);
    ssjoin_index_free(index);
    texts_free(&texts);
}

struct reader {
    struct thread thread;
    ssjoin_index *index;
    ssjoin_measure measure;
    atomic_bool *stop;
    atomic_uint searches;
    atomic_uint wrong;
};

/* The writer keeps replacing record 7, so its row moves, and every version has just one. */
static void *read_on(void *argument)
{
    struct reader *reader = argument;
    struct texts query = numbered(7, 8);
    ssjoin_input input = texts_input(&query);
    ssjoin_context *context;
    reader->wrong = ssjoin_open(NULL, &context, NULL) != SSJOIN_OK;
    for (; !reader->wrong && !*reader->stop; reader->searches++) {
        struct rows rows = {0};
        ssjoin_options options = {sizeof options, "0.9", reader->measure, .on_batch = rows_take,
                                  .user = &rows};
        ssjoin_index *snapshot;
        const char *id = "";
        size_t size = 0;
        reader->wrong += ssjoin_index_snapshot(reader->index, &snapshot, NULL) ||
                         ssjoin_index_search(context, snapshot, &input, &options, NULL) ||
                         rows.count != 1 ||
                         ssjoin_index_get(snapshot, rows.at->right, 1, &id, &size, NULL) ||
                         size != 1 || *id != '7';
        ssjoin_index_free(snapshot);
        free(rows.at);
    }
    ssjoin_close(context);
    texts_free(&query);
    return NULL;
}

static void readers_go_on_while_a_writer_changes_the_index(void **state)
{
    char path[PATH_SIZE];
    ssjoin_index *index = index_with_ids();
    OK(add_numbered(*state, index, 0, 20000, 0, &error));
    OK(ssjoin_index_save(index, temporary_path(path), &error));
    ssjoin_index_free(index);
    OK(ssjoin_index_open(path, NULL, &index, &error));
    atomic_bool stop = false;
    struct reader readers[4];
    for (u32 i = 0; i < COUNT_OF(readers); i++) {
        readers[i] = (struct reader){
            .index = index, .measure = i % 2 ? SSJOIN_TFIDF : SSJOIN_JACCARD, .stop = &stop};
        assert_true(thread_start(&readers[i].thread, read_on, &readers[i]));
    }
    for (u32 i = 1; i <= 300; i++) {
        OK(add_numbered(*state, index, 7, 9, SSJOIN_REPLACE, &error));
        OK(remove_numbered(index, 100 + i, 101 + i, &error));
        if (i % 20 == 0)
            OK(i % 100 ? ssjoin_index_save(index, path, &error)
                       : ssjoin_index_compact(index, &error));
        for (struct reader *one = &readers[i % COUNT_OF(readers)];
             one->searches < i / 4 && !one->wrong;)
            thread_yield();
    }
    stop = true;
    for (u32 i = 0; i < COUNT_OF(readers); i++) {
        thread_join(&readers[i].thread);
        assert_int_equal(readers[i].wrong, 0);
    }
    ssjoin_index_free(index);
    discard(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_changes_leave_the_answers_of_a_fresh_join),
        cmocka_unit_test(writers_that_took_no_turn_lose_nothing),
        cmocka_unit_test(a_batch_is_known_in_any_order_until_its_rows_are_gone),
        cmocka_unit_test(an_id_is_held_once_and_an_empty_one_names_nothing),
        cmocka_unit_test(readers_go_on_while_a_writer_changes_the_index),
    };
    return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
