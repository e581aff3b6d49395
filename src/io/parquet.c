#include "parquet.h"

#include "helper.h"
#include "table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAGIC "PAR1"
#define MAGIC_SIZE 4

bool parquet_is_content(const struct input *input)
{
    struct span raw = input->raw;
    /* Text can start so too. A file that was cut off is still known by its name. */
    return raw.size >= 2 * MAGIC_SIZE && memcmp(raw.bytes, MAGIC, MAGIC_SIZE) == 0 &&
           (memcmp(raw.bytes + raw.size - MAGIC_SIZE, MAGIC, MAGIC_SIZE) == 0 ||
            format_of_path(input->spec->path) == FORMAT_PARQUET);
}

static bool send_number(struct io *io, uint64_t number)
{
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%" PRIu64, number);
    return helper_send_string(io, digits);
}

/* ---- Reading ---- */

struct parquet_reader {
    struct table_reader table;
    size_t columns[INPUT_MAX_WANTED]; /* of each wanted one */
};

/* A frame of strings: a width, their count, their offsets, and their bytes. */
struct strings {
    uint64_t width;
    uint64_t count;
    ssjoin_column column;
};

static struct strings strings_of(struct span frame)
{
    const uint64_t *numbers = (const uint64_t *)(const void *)frame.bytes;
    const uint64_t *offsets = numbers + 2;
    return (struct strings){
        numbers[0], numbers[1], {(const char *)(offsets + numbers[1] + 1), offsets, 0}};
}

static struct cell cell_at(const struct strings *strings, uint64_t index)
{
    struct span text = column_string(&strings->column, index);
    return (struct cell){.bytes = text.bytes, .size = text.size};
}

/* The first `width` names are the file's columns, and the others are paths into those. */
static bool take_names(void *user, struct span frame)
{
    struct parquet_reader *reader = user;
    struct table_reader *table = &reader->table;
    struct strings names = strings_of(frame);
    struct cell *cells = malloc((names.count + 1) * sizeof *cells);
    if (!cells)
        return error_no_memory(&table->input->io->error);
    for (size_t i = 0; i < names.count; i++)
        cells[i] = cell_at(&names, i);
    table->input->width = names.width;
    table_list_columns(table, cells, names.count);
    bool ok = table_bind_columns(table, cells, names.count, reader->columns);
    free(cells);
    return ok;
}

/* `width` rows of each column that was found, one column after the other. */
static bool take_rows(void *user, struct span frame)
{
    struct table_reader *table = user;
    struct strings values = strings_of(frame);
    const char *nowhere = table->input->text.bytes;
    for (uint64_t row = 0; row < values.width; row++) {
        uint64_t at = row;
        for (size_t i = 0; i < table->wanted_count; i++) {
            if (table->wanted[i].found) {
                table->wanted[i].cell = cell_at(&values, at);
                at += values.width;
            }
        }
        if (!table_add_row(table, nowhere, nowhere))
            return false;
    }
    return true;
}

static bool begin_request(const struct input *input, const char *verb)
{
    const struct input_spec *spec = input->spec;
    return helper_send_string(input->io, verb) && helper_send_string(input->io, spec->path) &&
           helper_send_string(input->io, spec->shard_name ? spec->shard_name : "");
}

static bool read_table(struct input *input)
{
    struct io *io = input->io;
    struct parquet_reader reader = {0};
    struct table_reader *table = &reader.table;
    if (!table_begin(table, input) || !begin_request(input, "names") ||
        !helper_ask(io, take_names, &reader) || !begin_request(input, "values"))
        return false;
    for (size_t i = 0; i < table->wanted_count; i++) {
        bool is_key = i >= table->text_count && i < table->text_count + spec_key_count(input->spec);
        if (table->wanted[i].found &&
            !(send_number(io, reader.columns[i]) && send_number(io, is_key)))
            return false;
    }
    if (!helper_ask(io, take_rows, table))
        return false;
    table_finish(table);
    return true;
}

bool parquet_read(struct input *input)
{
    ssjoin_error *error = &input->io->error;
    input->format = FORMAT_PARQUET;
    input->text = (struct span){"", 0};
    if (!helper_exists())
        return error_set(error, SSJOIN_ERROR_INPUT, "cannot read %s: " HELPER_ADVICE, input->name);
    if (input->compression || !S_ISREG(input->file_status.st_mode) ||
        strcmp(input->spec->path, "-") == 0)
        return error_set(error, SSJOIN_ERROR_INPUT,
                         "cannot read %s: Parquet is read from its end, so give the path of the "
                         "file itself, not a pipe or an archive",
                         input->name);
    return input->spec->skip_values || read_table(input);
}

/* ---- Writing ---- */

static bool take_bytes(void *user, struct span frame)
{
    struct outfile *output = user;
    outfile_write_converted(output, frame.bytes, frame.size);
    return !output->failed;
}

bool parquet_sift_begin(struct io *io, const unsigned char *marks, uint64_t first, uint64_t end,
                        bool dropped)
{
    struct span bits = {(const char *)marks + first / 8, end / 8 + 1 - first / 8};
    return helper_send_string(io, "sift") && helper_send(io, bits) && send_number(io, first % 8) &&
           send_number(io, end - first) && send_number(io, dropped);
}

bool parquet_sift_add(struct io *io, const char *path, const char *name)
{
    return helper_send_string(io, path) && helper_send_string(io, name);
}

bool parquet_sift_end(struct outfile *output)
{
    return helper_ask(output->io, take_bytes, output);
}

static bool convert(struct outfile *output, const char *bytes, size_t size)
{
    struct io *io = output->io;
    return helper_send_string(io, bytes ? "report" : "end_report") &&
           (!bytes || helper_send(io, (struct span){bytes, size})) &&
           helper_ask(io, take_bytes, output);
}

bool parquet_convert(struct outfile *output, const struct parquet_column *columns, size_t count)
{
    struct io *io = output->io;
    bool ok = helper_send_string(io, "begin_report");
    for (size_t i = 0; i < count && ok; i++)
        ok = helper_send_string(io, columns[i].name) && helper_send_string(io, columns[i].type);
    output->convert = convert;
    return ok && helper_ask(io, take_bytes, output);
}
