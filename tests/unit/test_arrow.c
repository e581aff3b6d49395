/* Arrow values as text. tests/python has every type as PyArrow makes it. */
#include <math.h>

#include "arrow/value_text.h"
#include "support/support.h"

static void assert_text(const char *format, const void *value, const char *expected)
{
    struct ArrowSchema schema = {.format = format};
    struct ArrowArray array = {
        .length = 1, .n_buffers = 2, .buffers = (const void *[]){NULL, value}};
    struct arrow_type type;
    struct text text = {0};
    assert_true(arrow_type_init(&type, &schema));
    assert_true(arrow_add_text(&text, arrow_value_at(&type, &array, 0), false));
    assert_string_equal(text.length ? text.bytes : "", expected);
    free(text.bytes);
}

static void numbers(void **state)
{
    (void)state;
    assert_text("c", &(int8_t){-128}, "-128");
    assert_text("l", &(int64_t){INT64_MIN}, "-9223372036854775808");
    assert_text("L", &(u64){UINT64_MAX}, "18446744073709551615");
    assert_text("_pli128", (u64[]){0, UINT64_MAX}, "-18446744073709551616");
    assert_text("d:9,2", (u64[]){700, 0}, "7.00");
    assert_text("d:9,4,32", &(int32_t){-5}, "-0.0005");
    assert_text("d:9,-2,64", &(int64_t){12}, "1200");
    assert_text("g", &(double){2001}, "2001");
    assert_text("g", &(double){-0.0}, "0");
    assert_text("g", &(double){0.1 + 0.2}, "0.30000000000000004");
    assert_text("g", &(double){-1.5e-7}, "-1.5e-7");
    assert_text("g", &(double){1e300}, "1e+300");
    assert_text("g", &(double){NAN}, "");
    assert_text("f", &(float){0.05F}, "0.05");
    assert_text("e", &(uint16_t){0xc100}, "-2.5");
}

static void times(void **state)
{
    (void)state;
    assert_text("tdD", &(int32_t){-1}, "1969-12-31");
    assert_text("tdD", &(int32_t){11016}, "2000-02-29");
    assert_text("tdD", &(int32_t){-719162}, "0001-01-01");
    assert_text("tdm", &(int64_t){1583280000000}, "2020-03-04");
    assert_text("tss:", &(int64_t){1583280000}, "2020-03-04");
    assert_text("tsu:", &(int64_t){-500000}, "1969-12-31 23:59:59.5");
    assert_text("tsn:Asia/Kolkata", &(int64_t){1583317800000000010},
                "2020-03-04 10:30:00.00000001Z");
    assert_text("ttm", &(int32_t){37800500}, "10:30:00.5");
    assert_text("tDm", &(int64_t){-5005}, "-5.005");
}

static void metadata_is_read_back(void **state)
{
    (void)state;
    struct ArrowSchema schema;
    assert_true(arrow_schema_init(&schema, "l", "n", 0));
    assert_null(arrow_metadata(&schema, "a").bytes);
    assert_true(arrow_add_metadata(&schema, "a", span_of("")) &&
                arrow_add_metadata(&schema, "b", span_of("two")));
    assert_true(arrow_metadata_is(&schema, "a", "") && arrow_metadata_is(&schema, "b", "two"));
    assert_null(arrow_metadata(&schema, "two").bytes);
    schema.release(&schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers), cmocka_unit_test(times),
                                       cmocka_unit_test(metadata_is_read_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
