/* Each likely delimiter splits the first rows. The best is the one that gives a header with the
 * wanted names, and failing that the one that gives the most even rows. */
#include "csv_layout.h"

#include "base/span.h"
#include "scan.h"

#include <string.h>

#define SAMPLE_ROWS 64
#define SAMPLE_BYTES (4 * MIB)

/* A row that is not empty. */
struct row_outline {
    const char *start;
    size_t width;
    size_t filled; /* cells that are not blank */
    bool first_filled;
    bool after_gap; /* an empty row comes just before it */
    bool has_names;
};

struct row_sample {
    char delimiter;
    struct row_outline rows[SAMPLE_ROWS];
    size_t count;
    const char *stop; /* where it ends, or the row that could not be read */
    bool broken;
    size_t usual_width;
    size_t usual_rows; /* how many have that width */
    size_t header;     /* index in `rows` */
    bool has_names;
};

/* Whether the last row has every needed name, and there is one. A number need not be a name. */
static bool row_has_names(const struct input *input, const struct csv_parser *parser)
{
    bool any = false;
    const ssjoin_columns *wanted = &input->spec->columns;
    for (size_t i = 0; i < wanted->needed; i++) {
        struct span name = span_of(wanted->names.items[i]);
        if (name_as_number(name) || folder_keys_find(&input->folder_keys, name))
            continue;
        if (!name_find(parser->cells, parser->width, name, &(size_t){0}))
            return false;
        any = true;
    }
    return any;
}

static struct row_outline shape_of_row(const struct input *input, const struct csv_parser *parser)
{
    struct row_outline outline = {.width = parser->width,
                                  .first_filled = !csv_cell_is_blank(&parser->cells[0]),
                                  .has_names = row_has_names(input, parser)};
    for (size_t i = 0; i < parser->width; i++)
        outline.filled += !csv_cell_is_blank(&parser->cells[i]);
    return outline;
}

static void read_sample(const struct input *input, struct csv_parser parser,
                        struct row_sample *sample)
{
    bool after_gap = false;
    size_t since_trim = 0;
    parser.delimiter = sample->delimiter;
    sample->stop = parser.at;
    while (parser.at < parser.end && sample->count < SAMPLE_ROWS) {
        const char *start = parser.at;
        if (sample->count > 1 && (size_t)(start - sample->rows[0].start) > SAMPLE_BYTES)
            break;
        sample->broken = !csv_next_row(&parser);
        if (sample->broken)
            break;
        sample->stop = parser.at;
        store_walked(&input->io->store, &since_trim, (size_t)(parser.at - start));
        bool empty = csv_row_is_empty(&parser, start);
        if (!empty) {
            struct row_outline *row = &sample->rows[sample->count++];
            *row = shape_of_row(input, &parser);
            row->start = start;
            row->after_gap = after_gap;
        }
        after_gap = empty;
    }
}

static void find_usual_width(struct row_sample *sample)
{
    for (size_t i = 0; i < sample->count; i++) {
        size_t width = sample->rows[i].width;
        size_t rows = 0;
        for (size_t j = 0; j < sample->count; j++)
            rows += sample->rows[j].width == width;
        if (rows > sample->usual_rows ||
            (rows == sample->usual_rows && width > sample->usual_width)) {
            sample->usual_rows = rows;
            sample->usual_width = width;
        }
    }
}

/* Whether the rows above one can be a title. If not, it is data that happens to hold the names. */
static bool can_be_header(const struct row_sample *sample, size_t index)
{
    const struct row_outline *header = &sample->rows[index];
    for (size_t i = 0; i < index && !header->after_gap; i++)
        if (sample->rows[i].width >= header->width && 2 * sample->rows[i].filled > header->filled)
            return false;
    return true;
}

/* The first row that does not look like a title: one cell of text, or short lines and a gap. */
static size_t header_by_shape(const struct row_sample *sample)
{
    const struct row_outline *rows = sample->rows;
    if (sample->usual_width <= 1)
        return 0;
    size_t first = 0;
    while (first < sample->count && rows[first].filled == 1 && rows[first].first_filled)
        first++;
    if (first == sample->count)
        return 0;
    size_t full = first;
    while (full < sample->count && rows[full].width < sample->usual_width)
        full++;
    return full < sample->count && rows[full].after_gap ? full : first;
}

static void find_header(struct row_sample *sample)
{
    for (size_t i = 0; i < sample->count; i++) {
        const struct row_outline *row = &sample->rows[i];
        /* A title may be just the name of a column, so look on for a fuller row. */
        bool better = !sample->has_names || (sample->rows[sample->header].filled == 1 &&
                                             row->filled > 1 && sample->usual_width > 1);
        if (row->has_names && better && can_be_header(sample, i)) {
            sample->header = i;
            sample->has_names = true;
        }
    }
    if (!sample->has_names)
        sample->header = header_by_shape(sample);
}

static bool is_better(const struct row_sample *a, const struct row_sample *b, bool by_names_only)
{
    if (a->has_names || b->has_names)
        return a->has_names &&
               (!b->has_names || a->rows[a->header].filled > b->rows[b->header].filled);
    if (by_names_only || a->usual_width <= 1)
        return false;
    if (b->usual_width <= 1 || a->broken != b->broken)
        return b->usual_width <= 1 || b->broken;
    return a->usual_rows > b->usual_rows ||
           (a->usual_rows == b->usual_rows && a->usual_width > b->usual_width);
}

/* Steps over Excel's first line "sep=;", which may be quoted or padded. Returns its delimiter. */
static char take_sep_line(struct csv_parser *parser)
{
    const char *at = parser->at + (parser->at < parser->end && *parser->at == '"');
    if (parser->end - at < 5 || !span_is_any_case((struct span){at, 4}, "sep="))
        return 0;
    char delimiter = at[4];
    if ((signed char)delimiter <= 0 || strchr("\"\r\n", delimiter))
        return 0;
    const char *line_end = scan_line_end(at, parser->end);
    for (at += 5; at < line_end; at++)
        if (*at != delimiter && *at != '"' && *at != ' ')
            return 0;
    parser->at = scan_next_line(line_end, parser->end);
    return delimiter;
}

struct csv_layout csv_find_layout(const struct input *input, const struct csv_parser *parser)
{
    const struct input_spec *spec = input->spec;
    bool is_tsv = input->format == FORMAT_TSV;
    struct csv_parser body = *parser;
    char stated[2] = {take_sep_line(&body), 0};
    if (spec->delimiter)
        stated[0] = spec->delimiter;
    const char *likely = is_tsv ? "\t,;|" : ",;\t|";
    const char *candidates = stated[0] ? stated : likely;

    struct row_sample best = {0};
    for (const char *delimiter = candidates; *delimiter; delimiter++) {
        struct row_sample sample = {.delimiter = *delimiter};
        read_sample(input, body, &sample);
        find_usual_width(&sample);
        if (!spec->no_header)
            find_header(&sample);
        if (delimiter == candidates || is_better(&sample, &best, is_tsv))
            best = sample;
    }
    return (struct csv_layout){.delimiter = best.delimiter,
                               .first_row = best.count ? best.rows[best.header].start : best.stop,
                               .title = best.header > 0 ? best.rows[0].start : NULL,
                               .usual_width = best.usual_width,
                               .has_names = best.has_names};
}
