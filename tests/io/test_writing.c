#include "fixture.h"

#include "base/digits.h"
#include "io/escape.h"
#include "io/rows.h"
#include "io/table_writer.h"

#include <inttypes.h>

static void check_similarity(double value)
{
    char ours[DIGITS_MAX];
    char theirs[DIGITS_MAX];
    *digits_similarity(ours, value) = '\0';
    snprintf(theirs, sizeof theirs, "%.6f", value);
    assert_string_equal(ours, theirs);
}

static void similarities_print_as_printf_does(void **state)
{
    (void)state;
    for (int all = 1; all <= 700; all++)
        for (int common = 0; common <= all; common++)
            check_similarity((double)common / all);
    for (int tie = 1; tie < 2000000; tie += 14)
        check_similarity(tie / 2e6);
    static const double edges[] = {0.9999995, 0.99999951, 999, 999.9999999, 1000, 67108864};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        check_similarity(edges[i]);
}

static void check_integer(uint64_t value)
{
    char ours[DIGITS_MAX];
    char theirs[DIGITS_MAX];
    *digits_integer(ours, value) = '\0';
    snprintf(theirs, sizeof theirs, "%" PRIu64, value);
    assert_string_equal(ours, theirs);
}

static void integers_print_as_printf_does(void **state)
{
    (void)state;
    uint64_t power = 1;
    for (int digits = 0; digits < 20; digits++, power *= 10) {
        check_integer(power - 1);
        check_integer(power);
        check_integer(power / 7 * 5);
    }
    check_integer(UINT64_MAX);
}

static void check_cell(enum file_format format, bool terminal, const char *text, const char *cell)
{
    struct capture capture;
    capture_open(&capture);
    capture.output.is_terminal = terminal;
    escape_cell(&capture.writer, (struct span){text, strlen(text)}, format);
    capture_expect(&capture, (struct span){cell, strlen(cell)});
}

static void text_stays_text(void **state)
{
    (void)state;
    const char *nasty = "é\t\r\n\\\"\033[2J\302\233";
    check_cell(FORMAT_TSV, false, nasty, "é\\t\\r\\n\\\\\"\\x1b[2J\\x9b");
    check_cell(FORMAT_JSONL, false, nasty, "\"é\\t\\r\\n\\\\\\\"\\u001b[2J\\u009b\"");
    check_cell(FORMAT_CSV, false, nasty, "\"é\t\r\n\\\"\"\033[2J\302\233\"");
    check_cell(FORMAT_CSV, true, nasty, "\"é\t\r\n\\\"\"\\x1b[2J\\x9b\"");
}

static void a_csv_cell_is_never_a_formula(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"=1+1", "'=1+1"},     {"@a", "'@a"},
                                           {" =a", "' =a"},       {"-1+2", "'-1+2"},
                                           {"+", "'+"},           {"\t=1", "\"'\t=1\""},
                                           {"=a,b", "\"'=a,b\""}, {"-1.5", "-1.5"},
                                           {"a=b", "a=b"},        {"", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_cell(FORMAT_CSV, false, cases[i][0], cases[i][1]);
}

/* Some slices overflow their buffers, and some are empty. */
static void write_slice(void *user, size_t slice, struct writer *writer)
{
    (void)user;
    size_t size = slice % 7 == 3 ? 2 * WRITER_CAPACITY + 1 : slice % 5 * 1000;
    for (size_t i = 0; i < size; i++)
        writer_put_byte(writer, (char)('a' + slice % 26));
}

static void parallel_slices_keep_their_order(void **state)
{
    (void)state;
    struct capture capture;
    capture_open(&capture);
    for (size_t slice = 0; slice < 100; slice++)
        write_slice(NULL, slice, &capture.writer);
    struct span serial = capture_take(&capture);
    capture_open(&capture);
    writer_run(&capture.writer, 100, write_slice, NULL);
    capture_expect(&capture, serial);
    free((char *)serial.bytes);
}

static void check_rows(const char *path, struct span file, unsigned char dropped, struct span kept)
{
    struct input_spec spec = {
        .path = path, .encoding = "latin1", .keep_rows = true, .columns = ONLY};
    struct input input = {0};
    struct capture capture;
    capture_open(&capture);
    assert_true(input_parse(&input, &capture.io, &spec, file));
    rows_write(&capture.writer, &input, &(uint8_t){(uint8_t)~dropped});
    input_free(&input);
    capture_expect(&capture, kept);
}

#define CHECK_ROWS(path, file, dropped, kept)                                                      \
    check_rows(path, (struct span)BYTES(file), dropped, (struct span)BYTES(kept))

static void rows_are_copied_byte_for_byte(void **state)
{
    (void)state;
    CHECK_ROWS("f.txt", "\xef\xbb\xbfx\r\ny\nz", 1, "\xef\xbb\xbfy\nz");
    CHECK_ROWS("f.txt", "x\r\ny\r\nz", 4, "x\r\ny\r\n");
    CHECK_ROWS("f.csv", "sep=;\nh\n\xe9\n\"\xe8\n\"\n\n\xe0", 2, "sep=;\nh\n\xe9\n\n\xe0");
    /* The dropped character, U+0A0A, is made of the bytes of line feeds. */
    CHECK_ROWS("f.txt", "\xff\xfex\0\r\0\n\0\n\n\r\0\n\0z\0", 2, "\xff\xfex\0\r\0\n\0z\0");
    CHECK_ROWS("f.jsonl", "{\"a\": 1 }\n{\"a\":2}\n", 2, "{\"a\": 1 }\n");
}

static void a_stray_return_stays_in_its_row(void **state)
{
    (void)state;
    CHECK_ROWS("f.csv", "h\na\rb\nc\rd\ne\n", 2, "h\na\rb\ne\n");
    CHECK_ROWS("f.csv", "h\n\xe9\rb\nc\rd\ne\n", 2, "h\n\xe9\rb\ne\n");
}

static void an_array_stays_an_array(void **state)
{
    (void)state;
    CHECK_ROWS("f.json", "[{\"a\":1}, {\"a\":2},{}]", 0, "[{\"a\":1}, {\"a\":2},{}]");
    CHECK_ROWS("f.json", "[{\"a\":1}, {\"a\":2},{}]", 2, "[{\"a\":1},{}]");
    CHECK_ROWS("f.json", "[{\"a\":1}, {\"a\":2},{}]", 3, "[{}]");
    CHECK_ROWS("f.json", "[\n {\"a\":1},\n {\"a\":2},\n {}\n]\n", 5, "[\n {\"a\":2}\n]\n");
    CHECK_ROWS("f.json", "[{},{},{}]", 7, "[]");
    CHECK_ROWS("f.json", "[{\"a\":\"\xe9}\"}, {\"a\":\"{\xe8\"}, {}]", 5, "[{\"a\":\"{\xe8\"}]");
    CHECK_ROWS("f.json", "\xff\xfe[\0{\0}\0,\0{\0 \0}\0,\0{\0}\0]\0", 5, "\xff\xfe[\0{\0 \0}\0]\0");
}

static void check_appended(const char *path, const char *file, const char *written)
{
    struct input_spec spec = {.path = path,
                              .shard_name = "k=a%2C%22b/n=__HIVE_DEFAULT_PARTITION__/x=1/f",
                              .keep_rows = true,
                              .columns = NAMES("x")};
    struct input input = {0};
    struct capture capture;
    capture_open(&capture);
    assert_true(input_parse(&input, &capture.io, &spec, span_of(file)));
    assert_true(rows_append(&capture.writer, &input, &(uint8_t){0xfd}, true));
    input_free(&input);
    capture_expect(&capture, span_of(written));
}

static void rows_in_one_file_keep_their_folders_keys(void **state)
{
    (void)state;
    check_appended("f.csv", "x,\"y\"\r\n1,\"2\" ,,\r\ngone\r\n3",
                   "x,\"y\",k,n\r\n1,\"2\",\"a,\"\"b\",\r\n3,,\"a,\"\"b\",\n");
    check_appended("f.jsonl", "{\"x\":{} } \n{}\n{ }",
                   "{\"x\":{},\"k\":\"a,\\\"b\",\"n\":null } \n{\"k\":\"a,\\\"b\",\"n\":null }\n");
}

/* A position, a fraction, and with `width` 3 an id whose second value is null. */
static void check_table(enum file_format format, size_t width, const char *written)
{
    static const int64_t positions[] = {7, 0, 41};
    static const double fractions[] = {7, 0.5, 1};
    static const uint64_t offsets[] = {0, 0, 2, 2};
    struct ArrowSchema schema;
    struct ArrowArray batch;
    if (!arrow_schema_init(&schema, "+s", "", width) || !arrow_array_init(&batch, 2, 1, width))
        abort();
    batch.offset = 1;
    for (size_t i = 0; i < width; i++) {
        const char *name = (const char *[]){"l", "g", "U"}[i];
        assert_true(arrow_schema_init(schema.children[i], name, name, 0) &&
                    arrow_add_metadata(schema.children[i], ARROW_ROLE_KEY,
                                       span_of(i ? "id" : "position")) &&
                    arrow_strings_init(batch.children[i], 3, (ssjoin_column){"@a", offsets, 0}));
    }
    batch.children[0]->buffers[1] = positions;
    batch.children[1]->buffers[1] = fractions;
    if (width == 3) {
        batch.children[2]->buffers[0] = "\3";
        batch.children[2]->null_count = 1;
    }
    struct capture capture;
    struct table_writer table = {0};
    capture_open(&capture);
    assert_true(table_writer_open(&table, &capture.output, format, &schema) &&
                table_writer_write(&table, &batch) && table_writer_finish(&table));
    table_writer_close(&table);
    capture_expect(&capture, span_of(written));
    ARROW_RELEASE(&batch);
    ARROW_RELEASE(&schema);
}

static void batches_become_rows(void **state)
{
    (void)state;
    check_table(FORMAT_UNKNOWN, 2, "1\t0.500000\n42\t1.000000\n");
    check_table(FORMAT_CSV, 3, "l,g,U\n1,0.500000,@a\n42,1.000000,\n");
    check_table(FORMAT_JSONL, 3,
                "{\"l\":1,\"g\":0.500000,\"U\":\"@a\"}\n{\"l\":42,\"g\":1.000000,\"U\":null}\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(similarities_print_as_printf_does),
        cmocka_unit_test(integers_print_as_printf_does),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(a_csv_cell_is_never_a_formula),
        cmocka_unit_test(parallel_slices_keep_their_order),
        cmocka_unit_test(rows_are_copied_byte_for_byte),
        cmocka_unit_test(a_stray_return_stays_in_its_row),
        cmocka_unit_test(an_array_stays_an_array),
        cmocka_unit_test(rows_in_one_file_keep_their_folders_keys),
        cmocka_unit_test(batches_become_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
