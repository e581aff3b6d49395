#include "table_writer.h"

#include "arrow/export.h"
#include "base/digits.h"
#include "escape.h"
#include "plugin.h"

#include <stdlib.h>

/* Few enough rows that a slice seldom fills its buffer and has to wait for its turn. */
#define NUMBER_ROWS 8192
#define STRING_ROWS 1024
#define MAX_NUMBERS 32 /* columns of a table that is only numbers */

enum cell_kind {
    CELL_INTEGER,
    CELL_POSITION,
    CELL_FRACTION,
    CELL_TEXT,
    CELL_ID
};

struct written_column {
    struct span name;
    enum cell_kind kind;
};

static char delimiter_of(enum file_format format)
{
    return format == FORMAT_TSV ? '\t' : ',';
}

static bool find_kind(const struct ArrowSchema *field, enum cell_kind *kind)
{
    if (strcmp(field->format, "l") == 0)
        *kind = arrow_metadata_is(field, ARROW_ROLE_KEY, "position") ? CELL_POSITION : CELL_INTEGER;
    else if (strcmp(field->format, "U") == 0)
        *kind = arrow_metadata_is(field, ARROW_ROLE_KEY, "id") ? CELL_ID : CELL_TEXT;
    else
        *kind = CELL_FRACTION;
    return *kind != CELL_FRACTION || strcmp(field->format, "g") == 0;
}

static void write_header(struct table_writer *table)
{
    for (size_t i = 0; i < table->width; i++) {
        if (i > 0)
            writer_put_byte(&table->writer, delimiter_of(table->format));
        escape_cell(&table->writer, table->columns[i].name, table->format);
    }
    writer_put_byte(&table->writer, '\n');
}

static bool open_table(struct table_writer *table, struct outfile *output, enum file_format format,
                       bool has_header, const struct ArrowSchema *schema)
{
    struct io *io = output->io;
    table->writer.output = output;
    table->format = format;
    if (format_is_binary(format)) {
        if (output->is_terminal)
            return error_misuse(&io->error, "%s is not for a terminal; give -o a file",
                                format_name(format));
        table->plugged = io->plugin->begin(output, format, has_header, schema);
        return table->plugged != NULL;
    }
    table->width = (size_t)schema->n_children;
    table->columns = calloc(table->width + 1, sizeof *table->columns);
    if (!table->columns)
        return error_no_memory(&io->error);
    for (size_t i = 0; i < table->width; i++) {
        const struct ArrowSchema *field = schema->children[i];
        table->columns[i].name = span_of(field->name);
        if (!find_kind(field, &table->columns[i].kind))
            return error_misuse(&io->error, "cannot write the type of the column '%s' as text",
                                field->name);
    }
    if (!writer_open(&table->writer, output))
        return false;
    if (has_header && format != FORMAT_JSONL)
        write_header(table);
    return true;
}

bool table_writer_open(struct table_writer *table, struct outfile *output, enum file_format format,
                       const struct ArrowSchema *schema)
{
    format = format ? format : FORMAT_TSV;
    return open_table(table, output, format, format != FORMAT_TSV, schema);
}

/* `values` starts at the batch's first row. */
static inline char *put_number(char *out, enum cell_kind kind, const void *values, size_t row)
{
    if (kind == CELL_FRACTION)
        return digits_similarity(out, ((const double *)values)[row]);
    int64_t number = ((const int64_t *)values)[row];
    if (number >= 0)
        return digits_integer(out, (uint64_t)number + (kind == CELL_POSITION));
    *out = '-';
    return digits_integer(out + 1, -(uint64_t)number);
}

static const void *numbers_of(const struct ArrowArray *batch, size_t column)
{
    const struct ArrowArray *array = batch->children[column];
    return (const int64_t *)array->buffers[1] + array->offset + batch->offset;
}

static void write_row(const struct table_writer *table, struct writer *writer, size_t row)
{
    const struct ArrowArray *batch = table->batch;
    bool is_json = table->format == FORMAT_JSONL;
    uint64_t index = (uint64_t)batch->offset + row;
    for (size_t i = 0; i < table->width; i++) {
        const struct written_column *column = &table->columns[i];
        if (i > 0 || is_json)
            writer_put_byte(writer, i > 0 ? delimiter_of(table->format) : '{');
        if (is_json) {
            escape_cell(writer, column->name, FORMAT_JSONL);
            writer_put_byte(writer, ':');
        }
        if (arrow_is_null(batch->children[i], index))
            writer_put_string(writer, is_json ? "null" : "");
        else if (column->kind == CELL_TEXT)
            escape_cell(writer, arrow_string(batch->children[i], index), table->format);
        else if (column->kind == CELL_ID)
            escape_id(writer, arrow_string(batch->children[i], index), table->format);
        else
            writer_advance(writer, put_number(writer_room(writer, DIGITS_MAX), column->kind,
                                              numbers_of(batch, i), row));
    }
    if (is_json)
        writer_put_byte(writer, '}');
    writer_put_byte(writer, '\n');
}

static void write_any_rows(void *user, size_t slice, struct writer *writer)
{
    const struct table_writer *table = user;
    size_t end = min64((slice + 1) * STRING_ROWS, (uint64_t)table->batch->length);
    for (size_t row = slice * STRING_ROWS; row < end; row++)
        write_row(table, writer, row);
}

/* The usual answer, which can run to billions of rows, has a loop of its own. */
static void write_number_rows(void *user, size_t slice, struct writer *writer)
{
    const struct table_writer *table = user;
    const size_t width = table->width;
    const char delimiter = delimiter_of(table->format);
    const void *values[MAX_NUMBERS];
    enum cell_kind kinds[MAX_NUMBERS];
    for (size_t i = 0; i < width; i++) {
        values[i] = numbers_of(table->batch, i);
        kinds[i] = table->columns[i].kind;
    }
    size_t end = min64((slice + 1) * NUMBER_ROWS, (uint64_t)table->batch->length);
    for (size_t row = slice * NUMBER_ROWS; row < end; row++) {
        char *out = writer_room(writer, width * DIGITS_MAX);
        for (size_t i = 0; i < width; i++) {
            out = put_number(out, kinds[i], values[i], row);
            *out++ = delimiter;
        }
        out[-1] = '\n';
        writer_advance(writer, out);
    }
}

bool table_writer_write(struct table_writer *table, const struct ArrowArray *batch)
{
    struct outfile *output = table->writer.output;
    if (table->plugged)
        return output->io->plugin->write(output, table->plugged, batch);
    bool numbers = table->format != FORMAT_JSONL && table->width > 0 && table->width <= MAX_NUMBERS;
    for (size_t i = 0; i < table->width; i++)
        numbers &= table->columns[i].kind < CELL_TEXT &&
                   (batch->children[i]->null_count == 0 || !batch->children[i]->buffers[0]);
    table->batch = batch;
    writer_run(&table->writer,
               divide_up((uint64_t)batch->length, numbers ? NUMBER_ROWS : STRING_ROWS),
               numbers ? write_number_rows : write_any_rows, table);
    return !output->failed;
}

bool table_writer_finish(struct table_writer *table)
{
    struct outfile *output = table->writer.output;
    if (table->plugged)
        return output->io->plugin->write(output, table->plugged, NULL);
    writer_flush(&table->writer);
    return !output->failed;
}

void table_writer_close(struct table_writer *table)
{
    if (table->plugged)
        table->writer.output->io->plugin->release(table->plugged);
    writer_close(&table->writer);
    free(table->columns);
    *table = (struct table_writer){0};
}

static bool check_stream(struct io *io, struct ArrowArrayStream *stream, int result)
{
    return result == 0 ||
           error_set(&io->error, SSJOIN_ERROR_INPUT, "%s", stream->get_last_error(stream));
}

bool table_write_stream(struct outfile *output, enum file_format format, bool has_header,
                        struct ArrowArrayStream *stream)
{
    struct table_writer table = {0};
    struct ArrowSchema schema = {0};
    struct ArrowArray batch = {0};
    bool ok = check_stream(output->io, stream, stream->get_schema(stream, &schema)) &&
              open_table(&table, output, format, has_header, &schema);
    while (ok && (ok = check_stream(output->io, stream, stream->get_next(stream, &batch))) &&
           batch.release) {
        ok = table_writer_write(&table, &batch);
        ARROW_RELEASE(&batch);
    }
    ok = ok && table_writer_finish(&table);
    table_writer_close(&table);
    ARROW_RELEASE(&schema);
    return ok;
}
