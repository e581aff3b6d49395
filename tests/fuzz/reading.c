#include "reading.h"

#include "base/unicode.h"
#include "io/escape.h"
#include "io/pipeline.h"
#include "io/rows.h"
#include "target.h"

#include <sys/mman.h>
#include <unistd.h>

static void choose_spec(struct input_spec *spec, unsigned names, unsigned manner)
{
    static const char *const encodings[] = {NULL, "latin1", "utf-16be", "shift_jis"};
    static const char *const known[] = {"name", "2", " Größe", "meta.a.b", "note"};
    static const char *wanted[COUNT_OF(known)];
    ssjoin_columns *columns = &spec->columns;
    columns->names.items = wanted;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (names >> i & 1) {
            wanted[columns->names.count++] = known[i];
            columns->needed += i < 3;
        }
    }
    columns->needs_all = names & 128;
    columns->needs_only = !columns->needs_all && columns->needed == 0;
    columns->may_be_lines = manner & 1;
    spec->no_header = manner & 2;
    spec->delimiter = manner & 4 ? ' ' : 0;
    spec->encoding = encodings[manner >> 3 & 3];
    spec->no_quotes = manner & 32;
    spec->backslash_quotes = manner & 64;
    spec->shard_name = manner & 128 ? "note=a%2C%22/fuzz" : NULL;
    spec->keep_rows = true;
}

/* Takes what was written to the output so far. Free its bytes. */
static struct span take_written(struct writer *writer)
{
    writer_flush(writer);
    int fd = writer->output->fd;
    size_t size = (size_t)lseek(fd, 0, SEEK_CUR);
    char *bytes = malloc(size + 1);
    REQUIRE(bytes && pread(fd, bytes, size, 0) == (ssize_t)size && lseek(fd, 0, SEEK_SET) == 0);
    return (struct span){bytes, size};
}

static void require_utf8(struct span text, bool allow_controls)
{
    const char *end = text.bytes + text.size;
    for (const char *at = text.bytes; at < end;) {
        uint32_t code = 0;
        size_t size = unicode_read(at, end, &code);
        REQUIRE(size > 0 && (allow_controls || !unicode_is_control(code)));
        at += size;
    }
}

static void check_column(struct writer *writer, const ssjoin_column *column, uint64_t count)
{
    for (uint64_t i = 0; i < count && column->offsets; i++) {
        REQUIRE(column->offsets[i + 1] >= column->offsets[i] + column->gap);
        require_utf8(column_string(column, i), true);
        escape_cell(writer, column_string(column, i), i % 2 ? FORMAT_JSONL : FORMAT_TSV);
    }
    struct span written = take_written(writer);
    require_utf8(written, false);
    free((char *)written.bytes);
}

static struct span write_rows(struct writer *writer, const struct input *input, int pattern,
                              bool as_part)
{
    uint8_t *selection = malloc(input->count / 8 + 1);
    REQUIRE(selection);
    memset(selection, pattern, input->count / 8 + 1);
    if (as_part)
        REQUIRE(rows_append(writer, input, selection, true));
    else
        rows_write(writer, input, selection);
    free(selection);
    return take_written(writer);
}

/* All rows are the file itself, and the odd and even rows together lose no byte of it. */
static void check_rows(struct writer *writer, const struct input *input)
{
    struct span parts[] = {
        write_rows(writer, input, 0xff, false), write_rows(writer, input, 0, false),
        write_rows(writer, input, 0x55, false), write_rows(writer, input, 0xaa, false),
        write_rows(writer, input, 0xaa, true)};
    require_utf8(parts[4], true);
    REQUIRE(parts[0].size == input->raw.size);
    REQUIRE(memcmp(parts[0].bytes, input->raw.bytes, input->raw.size) == 0);
    /* An array has one comma fewer than objects. */
    REQUIRE(input->is_array || parts[2].size + parts[3].size == parts[0].size + parts[1].size);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        free((char *)parts[i].bytes);
}

static void check_input(const struct input *input)
{
    static struct outfile output;
    static struct writer writer;
    if (!writer.bytes) {
        output = (struct outfile){.io = input->io, .fd = memfd_create("output", 0)};
        REQUIRE(output.fd >= 0 && writer_open(&writer, &output));
    }
    for (size_t i = 0; i < input->columns.count; i++)
        check_column(&writer, &input->columns.items[i]->strings, input->count);
    if (rows_check(input))
        check_rows(&writer, input);
    if (input->count > 0) {
        REQUIRE(input_line_of_record(input, input->count - 1) >= 1);
        escape_cell(&writer, column_string(&input->columns.items[0]->strings, 0), FORMAT_CSV);
        free((char *)take_written(&writer).bytes);
    }
}

void fuzz_reading(const uint8_t *data, size_t size, enum file_format format)
{
    static struct io io;
    io_open(&io, 256 * MIB, NULL);
    if (size < 2)
        return;
    struct input_spec spec = {.path = "fuzz", .format = format};
    choose_spec(&spec, data[0], data[1]);
    struct input input = {0};
    io.error.status = SSJOIN_OK;
    if (input_parse(&input, &io, &spec, (struct span){(const char *)data + 2, size - 2}))
        check_input(&input);
    else
        REQUIRE(strstr(io.error.message, "fuzz") || strstr(io.error.message, "memory"));
    input_free(&input);
    REQUIRE(io.store.held == 0 && !io.store.paged);
}
