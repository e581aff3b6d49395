/* Small files as people save them, and what must be read from each. */
#include "fixture.h"

#include <stdio.h>

struct reading {
    struct span file;
    const char *records; /* each followed by '|', with ',' between columns; NULL if refused */
    const char *message; /* part of the error or the warning; NULL if there is none */
};

static char warning[MESSAGE_SIZE];

static void note_warning(void *user, ssjoin_message_kind kind, const char *text)
{
    (void)user;
    assert_int_equal(kind, SSJOIN_MESSAGE_WARNING);
    snprintf(warning, sizeof warning, "%s", text);
}

static void check_one(const struct input_spec *spec, const struct reading *reading)
{
    struct io io = {.messenger.call = note_warning};
    io_open(&io, 1024 * MIB, NULL);
    struct input input = {0};
    warning[0] = '\0';
    bool ok = input_parse(&input, &io, spec, reading->file);
    const char *said = ok ? warning : io.error.message;
    if (ok != (reading->records != NULL) ||
        (reading->message ? !strstr(said, reading->message) : said[0] != '\0'))
        fail_msg("<%s> was %s with <%s>", reading->file.bytes, ok ? "read" : "refused", said);
    if (reading->records) {
        struct capture capture;
        capture_open(&capture);
        for (uint64_t i = 0; i < input.count; i++) {
            for (size_t j = 0; j < input.columns.count; j++) {
                const struct text_column *column = input.columns.items[j];
                struct span value = column_string(&column->strings, i);
                if (column->nulls > 0 && !arrow_bit(column->validity.bytes, i))
                    value = span_of("null");
                writer_put_string(&capture.writer, j > 0 ? "," : "");
                writer_put(&capture.writer, value.bytes, value.size);
            }
            writer_put_byte(&capture.writer, '|');
        }
        capture_expect(&capture, (struct span){reading->records, strlen(reading->records)});
    }
    input_free(&input);
    io_close(&io);
    assert_int_equal(io.store.held, 0);
}

#define CHECK(spec, ...)                                                                           \
    do {                                                                                           \
        static const struct reading readings[] = {__VA_ARGS__};                                    \
        for (size_t i = 0; i < COUNT_OF(readings); i++)                                            \
            check_one(&(spec), &readings[i]);                                                      \
    } while (0)

#define READS(file, records) WARNS(file, records, NULL)
#define FAILS(file, message) WARNS(file, NULL, message)
#define WARNS(file, records, message)                                                              \
    {                                                                                              \
        BYTES(file), records, message                                                              \
    }

static const struct input_spec lines = {.path = "f.txt"};
static const struct input_spec csv = {.path = "f.csv", .columns = NAMES("name")};
static const struct input_spec jsonl = {.path = "f.jsonl", .columns = NAMES("name")};

/* clang-format off */
static void line_endings(void **state)
{
    (void)state;
    CHECK(lines,
          READS("", ""),
          READS("\n", "|"),
          READS("a\n\nb\n", "a||b|"),
          READS("a\nb", "a|b|"),
          READS("a\r\n\r\nb", "a||b|"),
          READS("a\r\nb\nc\r", "a|b|c|"),
          READS("a\rb\r\rc", "a|b||c|"),
          READS("a\rb\fc\xe2\x80\xa8\n", "a\rb\fc\xe2\x80\xa8|"));
}

static void encodings(void **state)
{
    (void)state;
    CHECK(lines,
          READS("\xef\xbb\xbf", ""),
          READS("\xef\xbb\xbfé\n", "é|"),
          READS("\xff\xfe\xe9\0\r\0\n\0\x3d\xd8\x00\xde", "é|😀|"),
          READS("\xfe\xff\0\xe9\0\n", "é|"),
          READS("\xff\xfe\0\0\xe9\0\0\0", "é|"),
          FAILS("o\0a\0k\0\n\0", "line 1: byte 0x00 is not valid UTF-8 text; if the file is not binary, add --encoding utf-16le"),
          FAILS("\0o\0a\0k\0\n", "byte 0x00"),
          FAILS("\x1c\4\x38\4\r\0\n\0", "byte 0x00"),
          FAILS("a\n\x80 caf\xe9\n", "line 2: byte 0x80 is not valid UTF-8; for a CSV file from Excel, add --encoding windows-1252"),
          FAILS("é é\n\xff\n", "f.txt, line 2: byte 0xFF is not valid UTF-8"),
          FAILS("\xef\xbb\xbfx\xed\xa0\x80", "byte 0xED"),
          FAILS("\xef\xbb\xbfx\xc0\xaf", "byte 0xC0"),
          FAILS("\xff\xfex\0\n\0y", "line 2: the file ends within a UTF-16LE character"),
          FAILS("\177ELF\2\1\1\0\0\0\0\0", "binary"),
          FAILS("PK\3\4\24\0\0\0\x88", "spreadsheet"),
          FAILS("\x1f\x8b\x08\0\0\0\0\0\0\3K\xe4J", "line 2: the gzip archive is cut off"));
    const struct input_spec japanese = {.path = "f.txt", .encoding = "shift_jis"};
    CHECK(japanese, READS("\x93\x8c\x8b\x9e\n", "東京|"), READS("\xef\xbb\xbfé", "é|"), FAILS("\n\x81 and more", "line 2: the text is not valid shift_jis"),
          READS("\\~\x87\x40", "\\~①|"));
    const struct input_spec western = {.path = "f.txt", .encoding = "CP1252"};
    CHECK(western, READS("\x80", "€|"));
    const struct input_spec right = {.path = "f.txt", .side = INPUT_RIGHT};
    CHECK(right, FAILS("\xe9", "add --right-encoding windows-1252"));
}

static void csv_cells(void **state)
{
    (void)state;
    CHECK(csv,
          READS("", ""),
          READS("id,name\n", ""),
          READS("id,name\r\n1,\"a, \"\"b\"\"\r\nc\"\r\n2,d", "a, \"b\"\r\nc|d|"),
          READS("id,name\r1,a\r2\r3,c,,\r\r", "a||c|"),
          READS("id, name\n1, \"a,b\" \n2,5\" nail\n", "a,b|5\" nail|"),
          READS("name\na\n\"\"\nb\n", "a||b|"),
          WARNS("id,name\n1,a\n\n,\n2,b\n", "a|b|", "line 3: row numbers skip 2 empty rows"),
          FAILS("id,name\n1,a\n2,\"b\n3,c\n", "line 3: a quote opens here and is never closed"),
          FAILS("id,name\n1,\"a\n2,\"b\"\n", "line 2: a quote opens here and is not closed"),
          FAILS("id,name\n1,\"a\" b\n", "line 2: text follows a closing quote"),
          FAILS("id,name\n1,\"a\nb\"\n2,b,c\n", "line 4: too many cells: 3 where the header has 2"),
          FAILS("id,name\n1,a,x\n2,b,y\n", "line 2: too many cells"));
}

static void stray_returns(void **state)
{
    (void)state;
    CHECK(csv,
          READS("id,note,name\n1,call\rback,a\n2,,b\n", "a|b|"),
          READS("id,name\r\n1,a\rb\r\n2,c\r\rd\r\n", "a\rb|c\r\rd|"),
          READS("name\na\rb\nc\r", "a\rb|c|"),
          /* As `paste` makes of files with CRLF. */
          READS("id\r\tname\r\tx\r\n1\r\t\"a\"\r\tx\r\n2\r\tb\r\ty\r\n", "a|b\r|"),
          /* CR still ends the rows of a file that has no other ending, and full rows in any. */
          READS("id,name\r1,\"a\nb\"\r2,c\n", "a\nb|c|"),
          READS("id,name\n1,a\r2,\"b\"\r3,c\n4,d\n", "a|b|c|d|"),
          FAILS("id,name\r1,a\n2,b\r\n3,c\r4,d\n", "line 1: the first row holds a CR"),
          READS("id,name\r,x\n1,a\r,x\n2,b\r,x\n", "a\r|b\r|"),
          WARNS("id,name\r\r\n1,a\r\r\n2,b\r\r\n", "a|b|", "skip 2 empty rows"),
          WARNS("id,name\n\r1,a\n\r2,b\n\r", "a|b|", "skip 2 empty rows"),
          FAILS("id,no\rte,name\n1,x,a\n", "line 1: the first row holds a CR"));
    CHECK(jsonl,
          READS("{\"x\":\"a\rb\",\r\"name\":\"c\rd\"}\n{\"name\":2}\n", "c\rd|2|"),
          READS("{\"name\":1}\r{\"name\":2} \r{\"name\":3}\n{\"name\":4}\r", "1|2|3|4|"));
}

static void quotes_as_text(void **state)
{
    (void)state;
    const struct input_spec tsv = {.path = "f.tsv", .columns = NAMES("name")};
    CHECK(tsv,
          FAILS("id\tname\n1\t\"a\n2\t12\"\n3\tc\n", "line 2: a quote opens a cell"),
          FAILS("name\n\"a\nb\nc\n12\"\ne\n", "line 2: a quote opens a cell"),
          FAILS("id\tname\tx\n1\t\"a\t5\"\n", "--no-quotes"),
          READS("id\tname\n1\t\"a\nb\"\n2\t\"c\td\"\n", "a\nb|c\td|"),
          FAILS("id\tname\n1\t\"a\n2\tb\n", "--no-quotes"),
          FAILS("id\tname\n1\t\"a\n2\t\"b\" c\n", "--no-quotes"));
    CHECK(csv, FAILS("id,name\n1,\"a\" b\n", "--no-quotes"));
    const struct input_spec quoted = {.path = "f.tsv", .columns = ONLY, .format = FORMAT_CSV, .delimiter = '\t'};
    CHECK(quoted, READS("name\n\"a\n\tb\"\nc\n", "a\n\tb|c|"));
    const struct input_spec plain = {.path = "f.tsv", .columns = NAMES("name"), .no_quotes = true};
    CHECK(plain,
          READS("id\tname\n1\t\"a\n2\t12\"\n3\t\"\"\n", "\"a|12\"|\"\"|"),
          READS("\"id,name\n1,\"a\n", "\"a|"));
}

static void backslash_quotes(void **state)
{
    (void)state;
    CHECK(csv,
          READS("name,x\n\"C:\\\",\"a\"\n\"x\\\"\"y\",5\" b\n", "C:\\|x\\\"y|"),
          FAILS("name,x\n\"8\\\", oak\",b\n", "--backslash-quotes"),
          FAILS("name,x,y\n\"8\\\", oak\",b\n", "--backslash-quotes"),
          FAILS("name,x\n\"a \\\"b\\\" c\",d\n", "--backslash-quotes"),
          FAILS("name,x\n\"8\\\"\",a\n\"9\",b\n", "--backslash-quotes"));
    const struct input_spec escaped = {.path = "f.csv", .columns = NAMES("name"), .backslash_quotes = true};
    CHECK(escaped,
          READS("name,x\n\"8\\\", oak\",b\n\"\\\\\",c\n\"C:\\d\\\"\",e", "8\", oak|\\|C:\\d\"|"),
          FAILS("name\n\"a\\", "never closed"));
}

static void all_columns(void **state)
{
    (void)state;
    struct input_spec all = {.path = "-", .columns = NAMES("ID")};
    all.columns.needs_all = true;
    CHECK(all,
          READS("a,id,a\n1,2,3\n4\n", "1,2,3|4,,|"),
          READS("{\"a\":1,\"id\":2}\n{\"b\":[3,4],\"A\":5}", "1,2,null|5,null,3 4|"),
          FAILS("a,b\n1,2\n", "no column 'ID'"));
    struct input_spec optional = {.path = "f.csv", .columns = NAMES("a", "b", "c")};
    optional.columns.needed = 1;
    CHECK(optional, READS("c,a\n1,2\n", "2,1|"));
}

static void folder_keys(void **state)
{
    (void)state;
    const struct input_spec shard = {.path = "-", .columns = NAMES("name", "City", "n"),
                                     .shard_name = "city=S%C3%A3o%2F%ff/x/n=__HIVE_DEFAULT_PARTITION__/a=b.csv"};
    CHECK(shard,
          READS("name\noak\n", "oak,São/?,null|"),
          READS("name,city\noak,York\n", "oak,York,null|"),
          WARNS("Trees\nid;name\n1;oak\n", "oak,São/?,null|", "line 2: this is the header"),
          READS("{\"name\":\"oak\",\"n\":1}\n{}", "oak,São/?,1|null,São/?,null|"));
}

static void csv_layouts(void **state)
{
    (void)state;
    CHECK(csv,
          READS("id;name\n1,5;a, b, c\n", "a, b, c|"),
          READS("id\tname\n1\t\"Big\" Joe\n", "\"Big\" Joe|"),
          READS("\"id\"|\"name\"\n1|a;b\n", "a;b|"),
          READS("sep=:\r\nid:name\r\n1:a\r\n", "a|"),
          READS("\n\nid,\" NAME\xc2\xa0\"\n1,a\n", "a|"),
          READS("Name,name\na,b\n", "b|"),
          READS(",name\n0,a\n", "a|"),
          READS("name\na;b\nc;d\n", "a;b|c;d|"),
          WARNS("Report\nid,name\n1,a\n", "a|", "line 2: this is the header"),
          WARNS("Report;;\nid;name;x\n1;a;b\n", "a|", "line 2: this is the header"),
          WARNS("Saved 3 May, 2024\n\nid,name\n1,a\n", "a|", "line 3: this is the header"),
          WARNS("Name\nid,name\n1,a\n2,b\n", "a|b|", "line 2: this is the header"),
          FAILS("id,kind\n1,name\n2,x\n", "f.csv has no column 'name'; its columns are 'id', 'kind'"),
          FAILS("Report\nid;kind\n1;a\n", "its columns are 'id', 'kind'"),
          FAILS("\"name\"\t\"x\"\n\"1\"\t\"a\"\t\"\"\n\"2\"\t\"b\"\t\"c\"\n", "holds row names"),
          FAILS("name\n1,a\n2,b\n", "holds row names"),
          FAILS("name,name\na,b\n", "has 2 columns named 'name'"));
}

static void choosing_columns(void **state)
{
    (void)state;
    const struct input_spec only = {.path = "f.tsv", .columns = ONLY};
    CHECK(only,
          READS("name\na, b\nc, d\n", "a, b|c, d|"),
          FAILS("a\tb\n1\t2\n", "has several columns, so choose with --column; its columns are 'a', 'b'"));
    const struct input_spec several = {.path = "-", .columns = NAMES("ÉTÉ x", "1")};
    CHECK(several,
          READS("id,été  X\n1,a\n2,\n,c\n", "a,1|,2|c,|"),
          READS(" {\"1\":1,\"été x\":\"a\"}", "a,1|"));
    const struct input_spec bare = {.path = "f.csv", .columns = NAMES("2"), .no_header = true};
    CHECK(bare,
          READS("1\n2;b\n3;c\n", "|b|c|"),
          FAILS("a\nb\n", "its columns are 1 to 1"));
    struct input_spec list = {.path = "f", .columns = NAMES("name")};
    list.columns.may_be_lines = true;
    CHECK(list,
          READS("a\nb, c\nd\n", "a|b, c|d|"),
          READS("name\na\n", "a|"),
          FAILS("id,x\n1,a\n", "no column 'name'"));
}

static void accents_in_names(void **state)
{
    (void)state;
    const struct input_spec composed = {.path = "-", .columns = NAMES("Việt 한")};
    CHECK(composed,
          READS("id,Vie\u0323\u0302t \u1112\u1161\u11ab\n1,a\n", "a|"),
          READS("id,VI\u00ca\u0323T  \ud558\u11ab\n1,a\n", "a|"),
          READS("việt 한,Vie\u0323\u0302t 한\na,b\n", "b|"),
          READS("Vie\u0323\u0302t 한,Việt 한\na,b\n", "b|"),
          READS("{\"Vie\\u0323\\u0302t 한\":\"a\"}", "a|"),
          FAILS("id,Viet 한\n1,a\n", "no column"));
    const struct input_spec decomposed = {.path = "f.csv", .columns = NAMES("cafe\u0301")};
    CHECK(decomposed, READS("cafe,Café\na,b\n", "b|"));
}

static void json_paths(void **state)
{
    (void)state;
    const struct input_spec path = {.path = "f.jsonl", .columns = NAMES("a.b.c")};
    CHECK(path,
          READS("{\"a\":{\"x\":{\"c\":0},\"B\":{\"c\":1}}}\n{\"a\":null}\n{\"a\":{\"b\":[{\"c\":2}]}}", "1|null|2|"),
          READS("{\"a\":[{\"b\":[{\"c\":\"x\\n\"},{\"c\":[1,2]}]},7,[{\"b\":{\"c\":null}},{\"b.c\":3}]]}\n{\"a\":[]}", "x\n 1 2 3|null|"),
          FAILS("{\"a\":[{\"b\":[1]}]}", "no column 'a.b.c'"),
          READS("{\"a\":{\"b.c\":1}}\n{\"a.b\":{\"c\":{\"d\":2,\"e\":3}}}", "1|2 3|"),
          READS("{\"a.b.c\":1,\"a\":{\"b\":{\"c\":0}}}\n{\"a\":{\"b\":{\"c\":0}},\"A.b.c\":2}", "1|2|"),
          READS("{\"a.b\":{},\"a\":{\"b\":{\"c\":1}}}", "1|"),
          FAILS("{\"a\":{\"b\":\"{\\\"c\\\":1}\"}}", "no column 'a.b.c'"));
}

static void json_arrays(void **state)
{
    (void)state;
    CHECK(jsonl,
          READS("[]", ""),
          READS("[{\"name\":1},{},{\"name\":\"]\"}]\n", "1|null|]|"),
          READS("\xef\xbb\xbf\r\n[\r\n  {\r\n    \"name\": [\r\n1,\r\n2]\r\n  }\r\n]", "1 2|"),
          FAILS("[\n{\"name\":1},\n{\"name\":x}]", "line 3: expected a JSON value (after 1 object)"),
          FAILS("[{\"name\":1},{\"na", "the file ends within its JSON array"),
          FAILS("[{\"name\":1}{}]", "expected ',' or ']'"),
          FAILS("[{\"name\":1}]\n[{\"name\":2}]", "line 2: text follows the JSON array"),
          FAILS("[\"oak\"]", "expected a JSON object"));
}

static void json_values(void **state)
{
    (void)state;
    CHECK(jsonl,
          READS("{\"name\":\"\\u00e9\\ud83d\\ude00\\t\\\"\\/\\ud800x\"}\r\n\r\n", "é😀\t\"/\xef\xbf\xbdx|"),
          READS("{\"name\":null}\n{}\n{\"name\":NaN}\n{\"name\":-1.5e+3}\n{\"name\":true}", "null|null|null|-1.5e+3|true|"),
          READS("{\"name\":[1, \"a\\n\", null, [], \"\", {\"k\" : [2]}]}", "1 a\n 2|"),
          READS("{\"x\":{\"name\":1},\"n\\u0061me\":\"a\",\"NAME\":\"b\"}\n{\" Name\":\"c\"}", "a|c|"),
          WARNS("{\"name\":1}\n\n{\"name\":2}\n", "1|2|", "line 2: row numbers skip 1 empty row"),
          FAILS("{\"a\":1}\n{\"b\":2}\n", "no column 'name'; its columns are 'a', 'b'"),
          FAILS("{\"name\":1}\n{\"name\":\"a\n", "line 2: the line ends within a JSON object"),
          FAILS("{}\n[{\"name\":1}]", "line 2: expected a JSON object"),
          FAILS("{\"name\":1}{\"name\":2}", "text follows"),
          FAILS("{\"name\":\"\\x\"}", "starts no escape"),
          FAILS("{\"name\":1.}", "expected a JSON value"),
          FAILS("{\"name\":[1,]}", "expected a JSON value"),
          FAILS("{\"name\":[1}}", "closing bracket"),
          FAILS("{\"name\":1,}", "no comma before a closing brace"),
          FAILS("```json\n{\"name\":1}", "line 1: JSON allows no comments and no code fences"),
          FAILS("{name:1}", "in double quotes"));
    const struct input_spec only = {.path = "f.ndjson", .columns = ONLY};
    CHECK(only, READS("{\"t\":\"a\"}\n{}", "a|null|"), FAILS("{\"t\":1}\n{\"u\":2}", "several columns"));
}
/* clang-format on */

static void check_made(const struct input_spec *spec, struct span file, const char *records,
                       const char *message)
{
    check_one(spec, &(struct reading){file, records, message});
    free((char *)file.bytes);
}

static void check_nesting(size_t levels, const char *records, const char *message)
{
    struct span closers = repeat("7", "]", levels - 1, "}");
    check_made(&jsonl, repeat("{\"name\":", "[", levels - 1, closers.bytes), records, message);
    free((char *)closers.bytes);
}

static void limits(void **state)
{
    (void)state;
    check_nesting(INPUT_MAX_NESTING, "7|", NULL);
    check_nesting(INPUT_MAX_NESTING + 1, NULL,
                  "line 1: JSON is nested deeper than the limit of 1000");
    check_made(&csv, repeat("name", ",x", INPUT_MAX_COLUMNS - 1, "\na"), "a|", NULL);
    check_made(&csv, repeat("name\na", ",", INPUT_MAX_COLUMNS, ""), NULL,
               "line 2: the row has more columns than the limit of 65536");
    check_made(&jsonl, repeat("{}\n{\"name\":\"", "x", INPUT_MAX_LINE, "\"}"), NULL,
               "line 2: the line is longer than the limit of 64 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(line_endings),     cmocka_unit_test(encodings),
        cmocka_unit_test(csv_cells),        cmocka_unit_test(csv_layouts),
        cmocka_unit_test(choosing_columns), cmocka_unit_test(json_values),
        cmocka_unit_test(stray_returns),    cmocka_unit_test(quotes_as_text),
        cmocka_unit_test(all_columns),      cmocka_unit_test(folder_keys),
        cmocka_unit_test(accents_in_names), cmocka_unit_test(json_paths),
        cmocka_unit_test(json_arrays),      cmocka_unit_test(limits),
        cmocka_unit_test(backslash_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
