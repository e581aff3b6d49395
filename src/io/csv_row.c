#include "csv_row.h"

#include "scan.h"

#include <stdlib.h>

#define OR_NO_QUOTES "; if quotes are just text in this file, add --no-quotes"

bool csv_parser_open(struct csv_parser *parser, const struct input *input)
{
    *parser = (struct csv_parser){
        .at = input->text.bytes,
        .end = input->text.bytes + input->text.size,
        .delimiter = input->delimiter,
        .no_quotes = input->spec->no_quotes,
        .backslash_quotes = input->spec->backslash_quotes,
        .lf_rows = input->lf_rows,
        .table_width = input->width,
        .cells = malloc(min64(input->text.size + 1, INPUT_MAX_COLUMNS) * sizeof(struct cell))};
    return parser->cells || error_no_memory(&input->io->error);
}

bool csv_rows_end_in_lf(const struct csv_parser *parser)
{
    const char *end = parser->at + min64((size_t)(parser->end - parser->at), STORE_STRIDE);
    bool in_quotes = false;
    const char *at = parser->at;
    for (; at < end && *at != '\n'; at++)
        in_quotes ^= *at == '"' && !parser->no_quotes;
    return end - at > 1 && !in_quotes;
}

static char *undouble_quotes(struct span cell, char *out)
{
    for (size_t i = 0; i < cell.size; i++) {
        *out++ = cell.bytes[i];
        i += cell.bytes[i] == '"';
    }
    return out;
}

static char *remove_backslashes(struct span cell, char *out)
{
    for (size_t i = 0; i < cell.size; i++) {
        i += cell.bytes[i] == '\\' && i + 1 < cell.size &&
             (cell.bytes[i + 1] == '"' || cell.bytes[i + 1] == '\\');
        *out++ = cell.bytes[i];
    }
    return out;
}

static const char *skip_spaces(const struct csv_parser *parser, const char *at)
{
    while (at < parser->end && *at == ' ' && parser->delimiter != ' ')
        at++;
    return at;
}

static const char *reject(struct csv_parser *parser, const char *at, const char *problem)
{
    parser->at = at;
    parser->problem = problem;
    return NULL;
}

static const char *skip_returns(const struct csv_parser *parser, const char *at)
{
    while (at < parser->end && *at == '\r')
        at++;
    return at;
}

/* Whether the CR at `at`, in the row's last cell so far, ends the row. Among rows that end in LF,
 * one alone does so only between two full rows, as where files were put together. */
__attribute__((cold, noinline)) static bool return_ends_row(const struct csv_parser *parser,
                                                            const char *at)
{
    if (!parser->lf_rows || at == parser->at)
        return true;
    at = skip_returns(parser, at);
    if (at == parser->end || *at == '\n')
        return true;
    if (parser->width != parser->table_width || parser->width == 1)
        return false;
    size_t width = 1;
    for (const char *stop = scan_line_end(at, parser->end); at < stop; at++)
        width += *at == parser->delimiter;
    return width >= parser->table_width;
}

/* These read a cell, and return the place of the delimiter or line break after it, or NULL. */

static inline const char *read_bare(const struct csv_parser *parser, const char *at,
                                    struct cell *cell)
{
    const char *stop = scan_find(at, parser->end, parser->delimiter, '\n', '\r');
    while (stop < parser->end && *stop == '\r' && !return_ends_row(parser, stop))
        stop = scan_find(skip_returns(parser, stop), parser->end, parser->delimiter, '\n', '\r');
    *cell = (struct cell){.bytes = at, .size = (size_t)(stop - at)};
    return stop;
}

/* Returns the quote that closes a cell, or `end`. */
static const char *find_close(const struct csv_parser *parser, const char *end, struct cell *cell)
{
    char escape = parser->backslash_quotes ? '\\' : '"';
    const char *at = scan_find(cell->bytes, end, '"', escape, escape);
    while (end - at > 1 && (parser->backslash_quotes ? *at == '\\' : at[1] == '"')) {
        cell->decode = parser->backslash_quotes ? remove_backslashes : undouble_quotes;
        at = scan_find(at + 2, end, '"', escape, escape);
    }
    return at < end && *at == '"' ? at : end;
}

static const char *read_quoted(struct csv_parser *parser, const char *start, const char *open,
                               struct cell *cell)
{
    /* The bound keeps an unclosed quote from walking over all of a huge file. */
    const char *end = open + min64((size_t)(parser->end - open), INPUT_MAX_LINE + 4);
    *cell = (struct cell){.bytes = open + 1};
    const char *close = find_close(parser, end, cell);
    if (close == end)
        return reject(parser, open,
                      end == parser->end ? "a quote opens here and is never closed" OR_NO_QUOTES
                                         : "a quote opens here and is not closed within the "
                                           "limit on a row's length" OR_NO_QUOTES);
    cell->size = (size_t)(close - cell->bytes);
    parser->check_quotes |= parser->delimiter == '\t' || close[-1] == '\\';
    const char *stop = skip_spaces(parser, close + 1);
    if (stop < parser->end && *stop == '\r' && !return_ends_row(parser, stop)) {
        const char *after = skip_returns(parser, stop);
        return *after == parser->delimiter ? after : stop;
    }
    if (stop == parser->end || *stop == parser->delimiter || *stop == '\n' || *stop == '\r')
        return stop;
    if (scan_line_end(open, close) < close)
        return reject(parser, open,
                      "a quote opens here and is not closed at the end of a cell" OR_NO_QUOTES);
    /* Most programs write tab-separated text without quoting, so there this is just text. */
    if (parser->delimiter == '\t')
        return read_bare(parser, start, cell);
    return reject(
        parser, close,
        "text follows a closing quote; within a quoted cell, write a quote as \"\"" OR_NO_QUOTES);
}

bool csv_next_row(struct csv_parser *parser)
{
    const char *at = parser->at;
    parser->check_quotes = false;
    for (size_t width = 1; width <= INPUT_MAX_COLUMNS; width++) {
        parser->width = width;
        const char *first = skip_spaces(parser, at);
        struct cell *cell = &parser->cells[width - 1];
        bool quoted = first < parser->end && *first == '"' && !parser->no_quotes;
        at = quoted ? read_quoted(parser, at, first, cell) : read_bare(parser, at, cell);
        if (!at)
            return false;
        if (at == parser->end || *at != parser->delimiter) {
            parser->at = scan_next_line(at, parser->end);
            return true;
        }
        at++;
    }
    reject(parser, parser->at,
           "the row has more columns than the limit of " IO_TEXT(INPUT_MAX_COLUMNS));
    return false;
}

bool csv_cell_is_blank(const struct cell *cell)
{
    for (size_t i = 0; i < cell->size; i++)
        if (cell->bytes[i] != ' ' && cell->bytes[i] != '\t' && cell->bytes[i] != '\r')
            return false;
    return true;
}

bool csv_row_is_empty(const struct csv_parser *parser, const char *start)
{
    for (size_t i = 0; i < parser->width; i++)
        if (!csv_cell_is_blank(&parser->cells[i]))
            return false;
    return parser->width > 1 || parser->cells[0].bytes == start;
}
