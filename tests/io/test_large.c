/* Inputs that span many pieces and threads, in memory and beyond the budget. */
#include "fixture.h"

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
        cmocka_unit_test(a_late_bad_byte_gets_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
