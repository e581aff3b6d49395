/* Inputs that span many pieces and threads, in memory and beyond the budget. */
#include "fixture.h"

#include "io/rows.h"

/* Nine bytes, so that characters and CRLF straddle the pieces' edges in every way. */
#define LINE "€😀"
#define LINES 1100000

static void check_every_record(const struct input_spec *spec, struct span file, uint64_t budget,
                               const char *record)
{
    struct io io = {0};
    io_open(&io, budget, NULL);
    struct input input = {0};
    assert_true(input_parse(&input, &io, spec, file));
    assert_int_equal(input.count, LINES);
    assert_true(io.store.held <= budget / 4 + MIB);
    assert_int_equal(io.store.paged != NULL, budget < 16 * MIB);
    size_t size = strlen(record);
    uint64_t right = 0;
    for (uint64_t i = 0; i < LINES; i++) {
        struct span found = column_string(&input.columns.items[0]->strings, i);
        right += found.size == size && memcmp(found.bytes, record, size) == 0;
    }
    assert_int_equal(right, LINES);
    input_free(&input);
    io_close(&io);
    assert_true(io.store.held == 0 && !io.store.paged);
}

static void check_both_budgets(const struct input_spec *spec, struct span file, const char *record)
{
    check_every_record(spec, file, 1024 * MIB, record);
    check_every_record(spec, file, 8 * MIB, record);
    free((char *)file.bytes);
}

static void lines_are_found_across_pieces(void **state)
{
    (void)state;
    static const struct input_spec spec = {.path = "f.txt"};
    check_both_budgets(&spec, repeat("", LINE "\r\n", LINES, ""), LINE);
    check_both_budgets(&spec, repeat(LINE "\n", LINE "\r\n", LINES - 2, LINE), LINE);
    static const struct input_spec western = {.path = "f.txt", .encoding = "cp1252"};
    check_both_budgets(&western, repeat("", "caf\xe9\r", LINES, ""), "café");
}

static void tables_grow_and_spill(void **state)
{
    (void)state;
    const struct input_spec spec = {.path = "f.csv", .columns = NAMES("b")};
    check_both_budgets(&spec, repeat("a,b\n", "1,\"x\"\"y\"\n", LINES, ""), "x\"y");
}

/* Reads a file, and writes its columns and then two thirds of its rows. Free the bytes. */
static struct span digest(const struct input_spec *spec, struct span file, bool is_serial)
{
    struct capture columns;
    struct capture rows;
    struct input input = {0};
    capture_open(&columns);
    capture_open(&rows);
    rows.io.is_serial = is_serial;
    rows.output.kind = is_serial ? OUTFILE_STREAM : OUTFILE_DRAFT;
    if (!input_parse(&input, &rows.io, spec, file)) {
        writer_put_string(&columns.writer, rows.io.error.message);
        input.count = 0;
    }
    uint8_t *selection = calloc(input.count / 8 + 1, 1);
    for (uint64_t row = 0; row < input.count; row++) {
        for (size_t i = 0; i < input.columns.count; i++) {
            const struct text_column *column = input.columns.items[i];
            struct span value = column_string(&column->strings, row);
            bool is_null = column->nulls > 0 && !arrow_bit(column->validity.bytes, row);
            writer_put(&columns.writer, value.bytes, value.size);
            writer_put_byte(&columns.writer, is_null ? '0' : '|');
        }
        if (mix64(row) % 3)
            arrow_set_bit(selection, row);
    }
    if (input.count > 0)
        rows_write(&rows.writer, &input, selection);
    free(selection);
    input_free(&input);
    struct span written = capture_take(&rows);
    writer_put(&columns.writer, written.bytes, written.size);
    free((char *)written.bytes);
    return capture_take(&columns);
}

/* Rows are drawn from the first `usual` kinds, but for one late row of the last kind. */
static void check_threads(const struct input_spec *spec, const char *head, const char *const *kinds,
                          size_t usual, const char *found)
{
    struct text file = {0};
    text_add(&file, head, strlen(head));
    for (uint64_t row = 0; row < 700000; row++) {
        const char *kind = kinds[row == 600000 ? usual : mix64(row) % usual];
        text_add(&file, kind, strlen(kind));
    }
    struct span one = digest(spec, (struct span){file.bytes, file.length}, true);
    struct span many = digest(spec, (struct span){file.bytes, file.length}, false);
    assert_non_null(strstr(one.bytes, found));
    assert_true(one.size == many.size && memcmp(one.bytes, many.bytes, one.size) == 0);
    free((char *)one.bytes);
    free((char *)many.bytes);
    free(file.bytes);
}

static void threads_read_and_write_as_one_does(void **state)
{
    (void)state;
    const struct input_spec named = {.path = "-", .columns = NAMES("b"), .keep_rows = true};
    const struct input_spec all = {.path = "f.jsonl", .columns.needs_all = true, .keep_rows = true};
    const struct input_spec lines = {.path = "f.txt", .keep_rows = true};
    const char *csv[] = {"1,a plain row of some length\r\n", "\n",
                         "2,\"cells\n3,that\n4,look like rows\"\n", "5,late\n"};
    check_threads(&named,
                  "\xef\xbb\xbf"
                  "a,b\n",
                  csv, 3, "|late|");
    csv[2] = "1,2,3\n";
    check_threads(&named, "a,b\n", csv, 2, "line 600002: too many cells");
    const char *json[] = {"{\"a\":\"some words\",\"b\":null}\n", "{\"b\":[1,2,3,4]}\r\n\n",
                          "{\"c\":\"late\"}\n"};
    check_threads(&named, "", json, 2, "|01 2 3 4|");
    check_threads(&all, "", json, 2, "00late|");
    check_threads(&lines, "\xef\xbb\xbf", json, 2, "late");
}

static void a_late_bad_byte_gets_its_line(void **state)
{
    (void)state;
    static const struct input_spec spec = {.path = "f.txt"};
    struct io io = {0};
    io_open(&io, 1024 * MIB, NULL);
    struct input input = {0};
    struct span file = repeat("", LINE "\n", 500000, "\xf0\x9f\n");
    assert_false(input_parse(&input, &io, &spec, file));
    assert_non_null(strstr(io.error.message, "line 500001: byte 0xF0"));
    input_free(&input);
    io_close(&io);
    free((char *)file.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_found_across_pieces),
        cmocka_unit_test(tables_grow_and_spill),
        cmocka_unit_test(threads_read_and_write_as_one_does),
        cmocka_unit_test(a_late_bad_byte_gets_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
