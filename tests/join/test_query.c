/* Queries as a C program makes them. tests/cli and tests/python have what the options mean. */
#include <errno.h>
#include <stdatomic.h>

#include "arrow/export.h"
#include "support/texts.h"

/* Batches of a `name` and an int32 `code`, which is ten times the row. */
struct test_table {
    struct strings names;
    int32_t *codes;
    u32 batch_rows;
    u32 failing_row; /* unless it is 0 */
    u32 next;
    int unreleased;
    struct ArrowArrayStream stream;
};

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema)
{
    (void)stream;
    return !(arrow_schema_init(schema, "+s", "", 2) &&
             arrow_schema_init(schema->children[0], "U", "name", 0) &&
             arrow_schema_init(schema->children[1], "i", "code", 0));
}

static atomic_int live_batches;
static void (*release_array)(struct ArrowArray *array);

static void release_batch(struct ArrowArray *batch)
{
    live_batches--;
    release_array(batch);
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch)
{
    struct test_table *table = stream->private_data;
    u32 count = (u32)min64(table->batch_rows, table->names.count - table->next);
    *batch = (struct ArrowArray){0};
    if (table->failing_row && table->next >= table->failing_row)
        return EIO;
    if (count == 0)
        return 0;
    assert_true(
        arrow_array_init(batch, count, 1, 2) &&
        arrow_strings_init(batch->children[0], table->names.count, strings_column(&table->names)) &&
        arrow_array_init(batch->children[1], table->names.count, 2, 0));
    batch->children[1]->buffers[1] = table->codes;
    batch->offset = table->next;
    release_array = batch->release;
    batch->release = release_batch;
    live_batches++;
    table->next += count;
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    (void)stream;
    return "the disk is gone";
}

static void release(struct ArrowArrayStream *stream)
{
    ((struct test_table *)stream->private_data)->unreleased--;
    stream->release = NULL;
}

/* Rows that are a multiple of `kinds` apart are copies. */
static struct test_table table_of(u32 count, u32 kinds, u32 batch_rows)
{
    struct test_table table = {.codes = allocate(count, sizeof(int32_t)), .batch_rows = batch_rows};
    for (u32 i = 0; i < count; i++) {
        char name[32];
        strings_add(
            &table.names, name,
            (size_t)snprintf(name, sizeof name, "%llx", (unsigned long long)mix64(i % kinds + 1)));
        table.codes[i] = 10 * (int32_t)i;
    }
    return table;
}

/* `options` has names and values in turn, and ends in NULL. */
static ssjoin_status bind_query(ssjoin_query **query, struct test_table *table,
                                const char *const *options, struct ArrowSchema *schema,
                                ssjoin_error *error)
{
    assert_int_equal(ssjoin_query_new(NULL, query, error), SSJOIN_OK);
    for (; *options; options += 2)
        ssjoin_query_set(*query, options[0], options[1], error);
    table->unreleased++;
    table->stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, table};
    return ssjoin_query_bind(*query,
                             &(ssjoin_table){sizeof(ssjoin_table), &table->stream, .gap = 1}, NULL,
                             schema, error);
}

#define OPTIONS(...) ((const char *const[]){"column", "name", __VA_ARGS__, NULL})

static void finish(ssjoin_query *query, struct test_table *table)
{
    ssjoin_query_free(query);
    assert_int_equal(table->unreleased + live_batches, 0);
    free(table->names.text.bytes);
    free(table->names.offsets);
    free(table->codes);
}

static void the_schema_needs_no_device(void **state)
{
    (void)state;
    static const char *const expected[][2] = {
        {"left", "i"},       {"right", "i"},     {"similarity", "g"}, {"edits", "l"},
        {"code_edits", "l"}, {"left_text", "U"}, {"right_text", "U"}};
    struct test_table table = table_of(3, 3, 3);
    struct ArrowSchema schema;
    ssjoin_query *query;
    assert_int_equal(
        bind_query(&query, &table,
                   OPTIONS("id", "CODE", "max_edits", "1", "require", "code:edits:1", "text", NULL),
                   &schema, NULL),
        SSJOIN_OK);
    assert_int_equal(schema.n_children, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(schema.children[i]->name, expected[i][0]);
        assert_string_equal(schema.children[i]->format, expected[i][1]);
    }
    assert_int_equal(table.next, 0);
    schema.release(&schema);
    finish(query, &table);
}

static void a_mistake_is_refused_when_binding(void **state)
{
    (void)state;
    static const char *const mistakes[][3] = {
        {"tops", "1", "unknown option 'tops'"},
        {"top", "0", "bad top '0': give a whole number from 1 to 4294967295"},
        {"sizes", NULL, "sizes needs clusters"},
        {"block", "town", "left has no column 'town'; its columns are 'name', 'code'"},
        {"origin", NULL, "origin applies to files, but no input is a path"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        struct test_table table = table_of(3, 3, 3);
        ssjoin_query *query;
        ssjoin_error error;
        assert_int_equal(
            bind_query(&query, &table, OPTIONS(mistakes[i][0], mistakes[i][1]), NULL, &error),
            SSJOIN_ERROR_ARGUMENT);
        assert_string_equal(error.message, mistakes[i][2]);
        finish(query, &table);
    }
}

static void rows_are_pulled_whatever_the_batches(void **state)
{
    for (u32 batch_rows = 7; batch_rows < 10000; batch_rows *= 30) {
        struct test_table table = table_of(1000, 500, batch_rows);
        struct ArrowArrayStream result;
        struct ArrowArray batch;
        ssjoin_query *query;
        const ssjoin_outcome *outcome;
        int32_t next = 0;
        assert_int_equal(bind_query(&query, &table, OPTIONS("id", "code"), NULL, NULL), SSJOIN_OK);
        assert_int_equal(ssjoin_query_run(query, *state, &result, NULL), SSJOIN_OK);
        for (; result.get_next(&result, &batch) == 0 && batch.release; batch.release(&batch)) {
            for (int64_t i = 0; i < batch.length; i++, next += 10) {
                assert_int_equal(((const int32_t *)batch.children[0]->buffers[1])[i], next);
                assert_int_equal(((const int32_t *)batch.children[1]->buffers[1])[i], next + 5000);
            }
        }
        result.release(&result);
        assert_int_equal(next, 5000);
        assert_int_equal(ssjoin_query_outcome(query, &outcome, NULL), SSJOIN_OK);
        assert_int_equal(outcome->count, 500);
        finish(query, &table);
    }
}

static void a_dedup_selects_rows(void **state)
{
    struct test_table table = table_of(10, 3, 4);
    ssjoin_query *query;
    const ssjoin_outcome *outcome;
    assert_int_equal(bind_query(&query, &table,
                                OPTIONS("dedup", NULL, "prefer", "code", "id", "code"), NULL, NULL),
                     SSJOIN_OK);
    assert_int_equal(ssjoin_query_visit(query, *state, NULL, NULL), SSJOIN_OK);
    assert_int_equal(ssjoin_query_outcome(query, &outcome, NULL), SSJOIN_OK);
    assert_memory_equal(outcome->selection, "\x80\x03", 2);
    assert_string_equal(outcome->summary, "10 records, 3 rows kept, 7 duplicates removed (largest "
                                          "cluster: 4 records, the first of them 0)");
    finish(query, &table);
}

static void a_run_can_be_cancelled_or_dropped(void **state)
{
    for (int is_dropped = 0; is_dropped < 2; is_dropped++) {
        struct test_table table = table_of(20000, 1, 20000);
        struct ArrowArrayStream result;
        struct ArrowArray batch;
        ssjoin_query *query;
        const ssjoin_outcome *outcome;
        int failure = 0;
        assert_int_equal(bind_query(&query, &table, OPTIONS("unsorted", NULL), NULL, NULL),
                         SSJOIN_OK);
        assert_int_equal(ssjoin_query_run(query, *state, &result, NULL), SSJOIN_OK);
        assert_int_equal(result.get_next(&result, &batch), 0);
        if (!is_dropped)
            ssjoin_query_cancel(query);
        do
            batch.release(&batch);
        while (!is_dropped && (failure = result.get_next(&result, &batch)) == 0 && batch.release);
        assert_int_equal(failure, is_dropped ? 0 : ECANCELED);
        result.release(&result);
        assert_int_equal(ssjoin_query_outcome(query, &outcome, NULL), SSJOIN_CANCELLED);
        finish(query, &table);
    }
}

static void a_stream_that_fails_fails_the_query(void **state)
{
    struct test_table table = table_of(10, 3, 2);
    struct ArrowArrayStream result;
    struct ArrowArray batch;
    ssjoin_query *query;
    table.failing_row = 6;
    assert_int_equal(bind_query(&query, &table, OPTIONS("id", "code"), NULL, NULL), SSJOIN_OK);
    assert_int_equal(ssjoin_query_run(query, *state, &result, NULL), SSJOIN_OK);
    assert_int_equal(result.get_next(&result, &batch), EIO);
    assert_string_equal(result.get_last_error(&result), "cannot read left: the disk is gone");
    result.release(&result);
    finish(query, &table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_schema_needs_no_device),
        cmocka_unit_test(a_mistake_is_refused_when_binding),
        cmocka_unit_test(rows_are_pulled_whatever_the_batches),
        cmocka_unit_test(a_dedup_selects_rows),
        cmocka_unit_test(a_run_can_be_cancelled_or_dropped),
        cmocka_unit_test(a_stream_that_fails_fails_the_query),
    };
    return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
