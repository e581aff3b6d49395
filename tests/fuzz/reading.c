#include "reading.h"

#include "base/unicode.h"
#include "io/escape.h"
#include "io/pipeline.h"
#include "io/rows.h"
#include "target.h"

#include <sys/mman.h>
#include <unistd.h>

static void add_name(struct names *names, bool wanted, const char *name)
{
    if (wanted)
        names->items[names->count++] = name;
}

static void choose_spec(struct input_spec *spec, unsigned names, unsigned manner)
{
    static const char *const encodings[] = {NULL, "utf-8", "utf-16be", "shift_jis"};
    add_name(&spec->columns, names & 1, "name");
    add_name(&spec->columns, names & 2, "2");
    add_name(&spec->blocks, names & 4, " Größe");
    add_name(&spec->shows, names & 8, "note");
    spec->id = names & 16 ? "id" : NULL;
    spec->shows_optional = true;
    spec->may_be_lines = (manner & 1) && !(names & 4);
    spec->no_header = manner & 2;
    spec->delimiter = manner & 4 ? ' ' : 0;
    spec->encoding = encodings[manner >> 3 & 3];
    spec->no_quotes = manner & 32;
    add_name(&spec->na, manner & 64, "NA");
    add_name(&spec->shows, manner & 128, "meta.a.b");
    spec->keep_cells = true;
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
                              bool dropped)
{
    unsigned char *marks = malloc(input->count / 8 + 1);
    REQUIRE(marks);
    memset(marks, pattern, input->count / 8 + 1);
    rows_write(writer, input, marks, dropped);
    free(marks);
    return take_written(writer);
}

/* All rows are the file itself, and the odd and even rows together lose no byte of it. */
static void check_rows(struct writer *writer, const struct input *input)
{
    struct span parts[] = {write_rows(writer, input, 0, true), write_rows(writer, input, 0, false),
                           write_rows(writer, input, 0x55, true),
                           write_rows(writer, input, 0x55, false)};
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
    check_column(&writer, &input->records, input->count);
    check_column(&writer, &input->keys[0], input->count);
    check_column(&writer, &input->ids, input->count);
    check_column(&writer, &input->shows[0], input->count);
    check_column(&writer, &input->cells, input->count * input->width);
    if (rows_check(input))
        check_rows(&writer, input);
    if (input->count > 0) {
        REQUIRE(input_line_of_record(input, input->count - 1) >= 1);
        escape_cell(&writer, column_string(&input->records, 0), FORMAT_CSV);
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
