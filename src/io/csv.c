/* CSV and TSV: binds the wanted columns to the header, and collects their cells. */
#include "csv_layout.h"
#include "names.h"
#include "stages.h"

#include <inttypes.h>
#include <stdlib.h>

struct reader {
    struct table table;
    struct csv_parser parser;
    size_t width;                     /* of the table */
    size_t columns[TABLE_MAX_WANTED]; /* of each wanted one */
};

static bool next_row(struct reader *reader)
{
    return csv_next_row(&reader->parser) ||
           table_fail_at(&reader->table, reader->parser.at, reader->parser.problem);
}

/* The parser holds the header, if there is one. */
static bool bind_column(struct reader *reader, size_t index)
{
    const struct input *input = reader->table.input;
    struct wanted *wanted = &reader->table.wanted[index];
    size_t *column = &reader->columns[index];
    bool has_header = !input->spec->no_header;
    size_t matches = 0;
    if (!wanted->name.bytes) {
        matches = reader->width == 1;
    } else {
        size_t number = name_as_number(wanted->name);
        matches = has_header ? csv_find_column(&reader->parser, wanted->name, column) : 0;
        if (matches == 0 && number >= 1 && number <= reader->width) {
            *column = number - 1;
            matches = 1;
        }
    }
    if (matches > 1)
        return error_misuse(
            &input->io->error,
            "%s has %zu columns named '%s'; choose by number, such as %zu for the first",
            input->name, matches, wanted->name.bytes, *column + 1);
    wanted->found = matches == 1;
    return wanted->found || wanted->optional || table_fail_column(&reader->table, wanted);
}

static bool read_header(struct reader *reader, const struct csv_layout *layout)
{
    const struct input *input = reader->table.input;
    if (!next_row(reader))
        return false;
    reader->width = reader->parser.width;
    if (input->spec->no_header) {
        reader->width = max64(reader->width, layout->usual_width);
        reader->parser.at = layout->first_row;
    }
    table_list_columns(&reader->table, input->spec->no_header ? NULL : reader->parser.cells,
                       reader->width);
    for (size_t i = 0; i < reader->table.wanted_count; i++)
        if (!bind_column(reader, i))
            return false;
    if (layout->title)
        io_warn(input->io, "%s, line %" PRIu64 ": this is the header; the text above is not joined",
                input->name,
                input_line_at(input, input->text, (size_t)(layout->first_row - input->text.bytes)));
    return true;
}

/* Blank cells beyond the last column are only trailing delimiters. */
static bool check_width(const struct reader *reader, const char *start)
{
    const struct csv_parser *parser = &reader->parser;
    const struct input *input = reader->table.input;
    for (size_t i = reader->width; i < parser->width; i++) {
        if (!csv_cell_is_blank(&parser->cells[i])) {
            table_fail_at(&reader->table, start, "too many cells: ");
            error_append(
                &input->io->error, "%zu where %s %zu; a cell that holds the delimiter needs quotes",
                parser->width, input->spec->no_header ? "the first rows have" : "the header has",
                reader->width);
            return false;
        }
    }
    return true;
}

static bool read_rows(struct reader *reader)
{
    struct csv_parser *parser = &reader->parser;
    struct table *table = &reader->table;
    while (parser->at < parser->end) {
        const char *start = parser->at;
        if (!next_row(reader))
            return false;
        if (csv_row_is_empty(parser, start)) {
            table_skip_empty_row(table, start, parser->at);
            continue;
        }
        for (size_t i = 0; i < table->wanted_count; i++) {
            bool present = table->wanted[i].found && reader->columns[i] < parser->width;
            table->wanted[i].cell = present ? parser->cells[reader->columns[i]] : (struct cell){0};
        }
        if (!check_width(reader, start) || !table_add_row(table, start, parser->at))
            return false;
    }
    table_finish(table);
    return true;
}

static bool read_table(struct reader *reader, struct input *input)
{
    if (!table_begin(&reader->table, input))
        return false;
    struct csv_layout layout = csv_find_layout(&reader->table, &reader->parser);
    if (input->spec->may_be_lines && !layout.has_names && layout.usual_width <= 1) {
        area_free(&input->io->store, &input->fields[0].offsets);
        return lines_read(input);
    }
    reader->parser.delimiter = layout.delimiter;
    reader->parser.at = layout.first_row;
    if (layout.first_row < reader->parser.end && !read_header(reader, &layout))
        return false;
    return read_rows(reader);
}

bool csv_read(struct input *input)
{
    struct reader reader = {
        .parser = {
            .at = input->text.bytes,
            .end = input->text.bytes + input->text.size,
            .cells = malloc(min64(input->text.size + 1, INPUT_MAX_COLUMNS) * sizeof(struct cell))}};
    bool ok = reader.parser.cells ? read_table(&reader, input) : error_no_memory(&input->io->error);
    free(reader.parser.cells);
    return ok;
}
