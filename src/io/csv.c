/* CSV and TSV: binds the wanted columns to the header, and collects their cells. */
#include "csv_layout.h"
#include "parts.h"
#include "scan.h"
#include "stages.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct csv_reader {
    struct table_reader *table;
    struct csv_parser parser;
    size_t usual_width; /* of the first rows */
};

/* Adds to a row's failure. Spark, PHP and MySQL write quotes so. */
static bool suggest_backslashes(const struct csv_reader *reader, const char *start,
                                const char *stop)
{
    const struct csv_parser *parser = &reader->parser;
    stop = scan_line_end(stop, parser->end);
    for (const char *at = start; at + 1 < stop && !parser->backslash_quotes; at++)
        if (at[0] == '\\' && at[1] == '"')
            return error_append(&reader->table->input->io->error,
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
        parser->delimiter == '\t' && reader->table->input->spec->format != FORMAT_CSV;
    bool after_backslash = false;
    for (size_t i = 0; i < parser->width; i++) {
        const struct cell *cell = &parser->cells[i];
        if (!is_quoted(cell, start)) {
            if (after_backslash && memchr(cell->bytes, '"', cell->size))
                return table_fail_at(reader->table, cell->bytes, "a quote closes no cell") ||
                       suggest_backslashes(reader, start, cell->bytes);
        } else if (may_be_unquoted && may_swallow(parser, cell)) {
            return table_fail_at(reader->table, cell->bytes - 1,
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
        return table_fail_at(reader->table, parser->at, parser->problem) ||
               suggest_backslashes(reader, start, parser->at);
    return !parser->check_quotes || check_quotes(reader, start);
}

/* The first row gives the table's width, so nothing tells whether a CR within it ends a row. */
static bool check_first_row(const struct csv_reader *reader, const char *start)
{
    const struct csv_parser *parser = &reader->parser;
    for (size_t i = 0; i < parser->width; i++) {
        const struct cell *cell = &parser->cells[i];
        if (!is_quoted(cell, start) && cell->size > 1 && memchr(cell->bytes, '\r', cell->size - 1))
            return table_fail_at(reader->table, start,
                                 "the first row holds a CR, which may or may not end it, since "
                                 "others end in LF; save the file with one kind of line break");
    }
    return true;
}

static bool add_own_columns(const struct csv_reader *reader)
{
    const struct input *input = reader->table->input;
    if (!input->spec->columns.needs_all && input->width > 1)
        return input_fail_column(input, NULL);
    for (size_t i = 0; i < input->width; i++) {
        char buffer[NAME_MAX_SIZE];
        struct span name = {buffer, (size_t)snprintf(buffer, sizeof buffer, "%zu", i + 1)};
        if (!input->spec->no_header)
            name = name_of_cell(&reader->parser.cells[i], buffer);
        struct text_column *column = table_add_own(reader->table, name);
        if (!column)
            return false;
        column->position = i;
    }
    return true;
}

static void note_own_name(const struct csv_reader *reader, struct text_column *column)
{
    char buffer[NAME_MAX_SIZE];
    const struct cell *names = reader->parser.cells;
    struct span name = span_trim(name_of_cell(&names[column->position], buffer));
    if (name.size < sizeof column->own_name &&
        name_find(names, reader->table->input->width, name, &(size_t){0}) == 1)
        memcpy(column->own_name, name.bytes, name.size);
}

/* Finds a wanted column by its name, or else by its number. */
static bool add_wanted_column(const struct csv_reader *reader, size_t wanted)
{
    const struct input *input = reader->table->input;
    struct span name = span_of(input->spec->columns.names.items[wanted]);
    size_t number = name_as_number(name);
    size_t position = number >= 1 && number <= input->width ? number - 1 : COLUMN_NOWHERE;
    size_t matches =
        input->spec->no_header ? 0 : name_find(reader->parser.cells, input->width, name, &position);
    if (matches > 1)
        return error_misuse(
            &input->io->error,
            "%s has %zu columns named '%s'; choose by number, such as %zu for the first",
            input->name, matches, name.bytes, position + 1);
    if (position != COLUMN_NOWHERE && spec_takes_all(input->spec))
        return true;
    struct text_column *column = table_add_wanted(reader->table, wanted);
    if (column) {
        column->position = position;
        column->is_found |= position != COLUMN_NOWHERE;
        if (matches == 0 && position != COLUMN_NOWHERE && !input->spec->no_header)
            note_own_name(reader, column);
    }
    return column != NULL;
}

static bool read_header(struct csv_reader *reader, const struct csv_layout *layout)
{
    struct input *input = reader->table->input;
    const struct input_spec *spec = input->spec;
    if (!next_row(reader) || !check_first_row(reader, layout->first_row))
        return false;
    input->width = reader->parser.width;
    if (spec->no_header) {
        input->width = max64(input->width, layout->usual_width);
        reader->parser.at = layout->first_row;
    } else {
        input->header_start = (size_t)(layout->first_row - input->text.bytes);
        input->header_end = (size_t)(reader->parser.at - input->text.bytes);
    }
    reader->parser.table_width = input->width;
    table_note_names(reader->table, spec->no_header ? NULL : reader->parser.cells, input->width);
    bool ok = !spec_takes_all(spec) || add_own_columns(reader);
    for (size_t i = 0; i < spec->columns.names.count && ok; i++)
        ok = add_wanted_column(reader, i);
    if (!ok || !table_complete_columns(reader->table))
        return false;
    if (layout->title)
        io_warn(input->io, "%s, line %" PRIu64 ": this is the header; the text above is not joined",
                input->name, input_line_at(input, input->text, input->header_start));
    return true;
}

static bool fail_width(const struct csv_reader *reader, const char *start)
{
    const struct input *input = reader->table->input;
    ssjoin_error *error = &input->io->error;
    size_t width = reader->parser.width;
    bool has_header = !input->spec->no_header;
    table_fail_at(reader->table, start, "too many cells: ");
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

static bool read_until(struct csv_reader *reader, const char *until)
{
    struct csv_parser *parser = &reader->parser;
    struct table_reader *table = reader->table;
    const struct text_columns *columns = &table->input->columns;
    while (parser->at < until) {
        const char *start = parser->at;
        if (!next_row(reader))
            return false;
        if (csv_row_is_empty(parser, start)) {
            table_skip_empty_row(table, start, parser->at);
            continue;
        }
        for (size_t i = 0; i < columns->count; i++) {
            struct text_column *column = columns->items[i];
            if (column->position < parser->width)
                column->cell = parser->cells[column->position];
            else if (column->position != COLUMN_NOWHERE)
                column->cell = (struct cell){.bytes = ""};
        }
        if (!check_width(reader, start) || !table_add_row(table, start, parser->at))
            return false;
    }
    return true;
}

static bool read_rows(void *user, struct table_reader *table, const char **at, const char *until)
{
    struct csv_reader own = {.table = table};
    struct csv_reader *reader = user ? user : &own;
    if (!user && !csv_parser_open(&own.parser, table->input))
        return false;
    reader->parser.at = *at;
    bool ok = read_until(reader, until);
    *at = reader->parser.at;
    free(own.parser.cells);
    return ok;
}

static bool read_table(struct csv_reader *reader, struct input *input)
{
    reader->parser.lf_rows = input->lf_rows = csv_rows_end_in_lf(&reader->parser);
    struct csv_layout layout = csv_find_layout(input, &reader->parser);
    if (input->spec->columns.may_be_lines && !layout.has_names && layout.usual_width <= 1 &&
        !input->spec->format && !format_of_path(input->spec->path))
        return lines_read(input);
    reader->usual_width = layout.usual_width;
    reader->parser.delimiter = input->delimiter = layout.delimiter;
    reader->parser.at = layout.first_row;
    if (layout.first_row < reader->parser.end && !read_header(reader, &layout))
        return false;
    return table_read_rows(reader->table, reader->parser.at, read_rows, reader);
}

bool csv_read(struct input *input)
{
    struct table_reader table = {.input = input};
    struct csv_reader reader = {.table = &table};
    bool ok = csv_parser_open(&reader.parser, input) && read_table(&reader, input);
    if (ok && input->format != FORMAT_LINES)
        table_finish(&table);
    free(reader.parser.cells);
    return ok;
}
