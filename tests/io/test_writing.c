#include "fixture.h"

#include "base/digits.h"
#include "io/escape.h"
#include "io/rows.h"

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
    struct input_spec spec = {.path = path, .encoding = "latin1", .keep_rows = true};
    struct input input = {0};
    struct capture capture;
    capture_open(&capture);
    assert_true(input_parse(&input, &capture.io, &spec, file));
    rows_write(&capture.writer, &input, &dropped, true);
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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
