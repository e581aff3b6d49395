/* CSV and TSV: binds the wanted columns to the header, and collects their cells. */
#include "csv_layout.h"
#include "stages.h"

#include <inttypes.h>
#include <stdlib.h>

struct csv_reader {
    struct table_reader table;
    struct csv_parser parser;
    size_t usual_width;               /* of the first rows */
    size_t columns[INPUT_MAX_WANTED]; /* of each wanted one */
};

static void warn_at(const struct csv_reader *reader, const char *at, const char *text)
{
    const struct input *input = reader->table.input;
    io_warn(input->io, "%s, line %" PRIu64 ": %s", input->name,
            input_line_at(input, input->text, (size_t)(at - input->text.bytes)), text);
}

static bool next_row(struct csv_reader *reader)
{
    struct csv_parser *parser = &reader->parser;
    const char *odd_quote = parser->odd_quote;
    if (!csv_next_row(parser))
        return table_fail_at(&reader->table, parser->at, parser->problem);
    if (parser->odd_quote != odd_quote)
        warn_at(reader, parser->odd_quote,
                "a quote opens a cell that holds line breaks and tabs, so it may have swallowed "
                "rows; if quotes are just text in this file, add --no-quotes");
    return true;
}

/* The first row gives the table's width, so nothing tells whether a CR within it ends a row. */
static void check_first_row(const struct csv_reader *reader, const char *start)
{
    const struct csv_parser *parser = &reader->parser;
    for (size_t i = 0; i < parser->width; i++) {
        const struct cell *cell = &parser->cells[i];
        bool quoted = cell->bytes > start && cell->bytes[-1] == '"';
        if (!quoted && cell->size > 1 && memchr(cell->bytes, '\r', cell->size - 1)) {
            warn_at(reader, start,
                    "a CR within the first row is read as text, since rows end in LF");
            return;
        }
    }
}

static bool read_header(struct csv_reader *reader, const struct csv_layout *layout)
{
    struct input *input = reader->table.input;
    if (!next_row(reader))
        return false;
    check_first_row(reader, layout->first_row);
    input->width = reader->parser.width;
    if (input->spec->no_header) {
        input->width = max64(input->width, layout->usual_width);
        reader->parser.at = layout->first_row;
    }
    reader->parser.table_width = input->width;
    table_list_columns(&reader->table, input->spec->no_header ? NULL : reader->parser.cells,
                       input->width);
    if (!table_bind_columns(&reader->table, reader->parser.cells,
                            input->spec->no_header ? 0 : reader->parser.width, reader->columns))
        return false;
    if (!input->spec->no_header)
        input->header_end = (size_t)(reader->parser.at - input->text.bytes);
    if (layout->title)
        warn_at(reader, layout->first_row, "this is the header; the text above is not joined");
    return input->spec->no_header ||
           table_keep_cells(&reader->table, reader->parser.cells, reader->parser.width);
}

static bool fail_width(const struct csv_reader *reader, const char *start)
{
    const struct input *input = reader->table.input;
    ssjoin_error *error = &input->io->error;
    size_t width = reader->parser.width;
    bool has_header = !input->spec->no_header;
    table_fail_at(&reader->table, start, "too many cells: ");
    error_append(error, "%zu where %s %zu; a cell that holds the delimiter needs quotes", width,
                 has_header ? "the header has" : "the first rows have", input->width);
    if (has_header && width == input->width + 1 && width == reader->usual_width)
        error_append(error, "; if the first column holds row names, as R writes them, add a name "
                            "for it to the header, or save with row.names = FALSE");
    return false;
}

/* Blank cells beyond the last column are only trailing delimiters. */
static bool check_width(const struct csv_reader *reader, const char *start)
{
    const struct csv_parser *parser = &reader->parser;
    for (size_t i = parser->table_width; i < parser->width; i++)
        if (!csv_cell_is_blank(&parser->cells[i]))
            return fail_width(reader, start);
    return true;
}

static bool read_rows(struct csv_reader *reader)
{
    struct csv_parser *parser = &reader->parser;
    struct table_reader *table = &reader->table;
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
        if (!check_width(reader, start) || !table_add_row(table, start, parser->at) ||
            !table_keep_cells(table, parser->cells, parser->width))
            return false;
    }
    table_finish(table);
    return true;
}

static bool read_table(struct csv_reader *reader, struct input *input)
{
    if (!table_begin(&reader->table, input))
        return false;
    struct csv_layout layout = csv_find_layout(&reader->table, &reader->parser);
    if (input->spec->may_be_lines && !layout.has_names && layout.usual_width <= 1) {
        area_free(&input->io->store, &input->fields[0].offsets);
        return lines_read(input);
    }
    reader->usual_width = layout.usual_width;
    reader->parser.delimiter = layout.delimiter;
    reader->parser.lf_rows = layout.lf_rows;
    reader->parser.at = layout.first_row;
    if (layout.first_row < reader->parser.end && !read_header(reader, &layout))
        return false;
    return read_rows(reader);
}

bool csv_read(struct input *input)
{
    struct csv_reader reader = {
        .parser = {
            .at = input->text.bytes,
            .end = input->text.bytes + input->text.size,
            .no_quotes = input->spec->no_quotes,
            .cells = malloc(min64(input->text.size + 1, INPUT_MAX_COLUMNS) * sizeof(struct cell))}};
    bool ok = reader.parser.cells ? read_table(&reader, input) : error_no_memory(&input->io->error);
    free(reader.parser.cells);
    return ok;
}
