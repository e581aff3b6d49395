/* CSV and TSV: binds the wanted columns to the header, and collects their cells. */
#include "csv_layout.h"
#include "scan.h"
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

/* Adds to a row's failure. Spark, PHP and MySQL write quotes so. */
static bool suggest_backslashes(const struct csv_reader *reader, const char *start,
                                const char *stop)
{
    const struct csv_parser *parser = &reader->parser;
    stop = scan_line_end(stop, parser->end);
    for (const char *at = start; at + 1 < stop && !parser->backslash_quotes; at++)
        if (at[0] == '\\' && at[1] == '"')
            return error_append(&reader->table.input->io->error,
                                "; if a backslash escapes the quotes in this file, add "
                                "--backslash-quotes");
    return false;
}

static bool is_quoted(const struct cell *cell, const char *row)
{
    return cell->bytes > row && cell->bytes[-1] == '"';
}

/* Many programs write TSV without quoting, and there two stray quotes swallow what lies between. */
static bool may_swallow(const struct csv_parser *parser, const struct cell *cell)
{
    const char *end = cell->bytes + cell->size;
    bool has_tab = memchr(cell->bytes, '\t', cell->size) != NULL;
    bool has_break = scan_line_end(cell->bytes, end) < end;
    return has_break ? has_tab || max64(parser->width, parser->table_width) == 1
                     : has_tab && parser->width < parser->table_width;
}

/* Refuses a row that is as likely to be one of another dialect. */
static bool check_quotes(const struct csv_reader *reader, const char *start)
{
    const struct csv_parser *parser = &reader->parser;
    bool may_be_unquoted =
        parser->delimiter == '\t' && reader->table.input->spec->format != FORMAT_CSV;
    bool after_backslash = false;
    for (size_t i = 0; i < parser->width; i++) {
        const struct cell *cell = &parser->cells[i];
        if (!is_quoted(cell, start)) {
            if (after_backslash && memchr(cell->bytes, '"', cell->size))
                return table_fail_at(&reader->table, cell->bytes, "a quote closes no cell") ||
                       suggest_backslashes(reader, start, cell->bytes);
        } else if (may_be_unquoted && may_swallow(parser, cell)) {
            return table_fail_at(&reader->table, cell->bytes - 1,
                                 "a quote opens a cell that would swallow the rows or cells up to "
                                 "the next quote; if quotes are just text in this file, add "
                                 "--no-quotes, and if they do quote cells, add --format csv "
                                 "--delimiter tab");
        } else if (!parser->backslash_quotes && cell->size > 0) {
            after_backslash |= cell->bytes[cell->size - 1] == '\\';
        }
    }
    return true;
}

static inline bool next_row(struct csv_reader *reader)
{
    struct csv_parser *parser = &reader->parser;
    const char *start = parser->at;
    if (!csv_next_row(parser))
        return table_fail_at(&reader->table, parser->at, parser->problem) ||
               suggest_backslashes(reader, start, parser->at);
    return !parser->check_quotes || check_quotes(reader, start);
}

/* The first row gives the table's width, so nothing tells whether a CR within it ends a row. */
static void check_first_row(const struct csv_reader *reader, const char *start)
{
    const struct csv_parser *parser = &reader->parser;
    for (size_t i = 0; i < parser->width; i++) {
        const struct cell *cell = &parser->cells[i];
        if (!is_quoted(cell, start) && cell->size > 1 &&
            memchr(cell->bytes, '\r', cell->size - 1)) {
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
    return suggest_backslashes(reader, start, reader->parser.at - 1);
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
            .backslash_quotes = input->spec->backslash_quotes,
            .cells = malloc(min64(input->text.size + 1, INPUT_MAX_COLUMNS) * sizeof(struct cell))}};
    bool ok = reader.parser.cells ? read_table(&reader, input) : error_no_memory(&input->io->error);
    free(reader.parser.cells);
    return ok;
}
