#include "rows.h"

#include "arrow/export.h"
#include "csv_row.h"
#include "escape.h"
#include "scan.h"

#include <stdlib.h>

#define LEAST_SLICE (4 * MIB)
#define MAX_SLICES 256

/* The same place in the text and in the raw bytes. */
struct paired_offsets {
    const struct input *input;
    size_t text;
    size_t raw;
    size_t since_trim;
    bool as_text;              /* the text is copied, not the raw bytes */
    bool open_line;            /* what was copied does not end in a line break */
    struct csv_parser *parser; /* for rows that get further cells */
};

/* Rows start and end beside these two characters, of which converted text has as many as the raw
 * bytes have. */
static const char *boundaries(const struct input *input)
{
    return input->is_array ? "{}" : "\n\r";
}

static size_t next_boundary(const struct input *input, size_t at)
{
    const char *pair = boundaries(input);
    const char *text = input->text.bytes;
    return (size_t)(scan_find(text + at, text + input->text.size, pair[0], pair[1], pair[1]) -
                    text);
}

static size_t next_raw_boundary(const struct input *input, size_t at)
{
    const char *pair = boundaries(input);
    for (; at + input->unit_size <= input->raw.size; at += input->unit_size) {
        uint32_t unit = 0;
        for (size_t i = 0; i < input->unit_size; i++) {
            size_t byte = input->big_endian ? i : input->unit_size - 1 - i;
            unit = unit << 8 | (unsigned char)input->raw.bytes[at + byte];
        }
        if (unit == (uint32_t)pair[0] || unit == (uint32_t)pair[1])
            return at;
    }
    return input->raw.size;
}

/* Moves to the next boundary, and over it unless it lies at `offset`. */
static void pass_boundary(struct paired_offsets *place, size_t offset)
{
    const struct input *input = place->input;
    size_t text = next_boundary(input, place->text);
    size_t raw = next_raw_boundary(input, place->raw);
    store_walked(&input->io->store, &place->since_trim, text - place->text + raw - place->raw);
    place->text = text + (text < offset);
    place->raw = min64(raw + (text < offset ? input->unit_size : 0), input->raw.size);
}

bool rows_check(const struct input *input)
{
    /* In Shift JIS and its like, the second byte of a character can be that of a brace. */
    if (!input->is_array || input->unit_size != 1)
        return true;
    struct paired_offsets place = {.input = input};
    while (next_boundary(input, place.text) < input->text.size)
        pass_boundary(&place, input->text.size);
    return next_raw_boundary(input, place.raw) == input->raw.size ||
           error_set(&input->io->error, SSJOIN_ERROR_INPUT,
                     "%s: cannot copy the objects of a JSON array in this encoding; convert it to "
                     "UTF-8 with iconv",
                     input->name);
}

/* Moves forward to the start or the end of a row, or to the end of the text. */
static void move_to(struct paired_offsets *place, size_t offset)
{
    const struct input *input = place->input;
    if (offset == input->text.size)
        place->raw = input->raw.size;
    else if (!input->unit_size || place->as_text)
        place->raw = input->mark_size + offset;
    else
        while (place->text < offset)
            pass_boundary(place, offset);
    place->text = offset;
}

static bool is_line_break(char byte)
{
    return byte == '\n' || byte == '\r';
}

/* `is_last` text gets a line break if it lacks one. */
static void show(struct writer *writer, struct span text, bool is_last)
{
    const char *end = text.bytes + text.size;
    for (const char *at = text.bytes; at < end;) {
        const char *stop = scan_line_end(at, end);
        escape_text(writer, (struct span){at, (size_t)(stop - at)}, ESCAPE_TERMINAL);
        if (stop < end || is_last)
            writer_put_byte(writer, '\n');
        at = scan_next_line(stop, end);
    }
}

static void copy_to(struct writer *writer, struct paired_offsets *place, size_t offset)
{
    const struct input *input = place->input;
    struct paired_offsets from = *place;
    move_to(place, offset);
    struct span text = {input->text.bytes + from.text, offset - from.text};
    if (writer->output->is_terminal) {
        show(writer, text, offset == input->text.size);
        return;
    }
    struct span rest =
        place->as_text ? text : (struct span){input->raw.bytes + from.raw, place->raw - from.raw};
    if (place->as_text && text.size > 0)
        place->open_line = !is_line_break(text.bytes[text.size - 1]);
    /* The writer trims its own store, which need not be the input's. */
    for (size_t at = 0; at < rest.size; at += STORE_STRIDE) {
        size_t size = min64(rest.size - at, STORE_STRIDE);
        writer_put(writer, rest.bytes + at, size);
        store_walked(&input->io->store, &place->since_trim, size);
    }
}

/* A cell that stays in its file's own manner, so it gets no guard against spreadsheets. */
static void put_csv_cell(struct writer *writer, const struct input *input, const struct cell *cell)
{
    char buffer[NAME_MAX_SIZE];
    struct span text = cell->bytes ? name_of_cell(cell, buffer) : span_of("");
    const char *end = text.bytes + text.size;
    bool quoted =
        !input->spec->no_quotes && (scan_find(text.bytes, end, input->delimiter, '"', '"') < end ||
                                    scan_line_end(text.bytes, end) < end);
    writer_put_byte(writer, input->delimiter);
    writer_put_string(writer, quoted ? "\"" : "");
    for (const char *at = text.bytes; at < end; at++) {
        if (quoted && (*at == '"' || (*at == '\\' && input->spec->backslash_quotes)))
            writer_put_byte(writer, input->spec->backslash_quotes ? '\\' : '"');
        writer_put_byte(writer, *at);
    }
    writer_put_string(writer, quoted ? "\"" : "");
}

/* Copies up to the last cell of the row at `start`, and adds `cells`. */
static void extend_csv_row(struct writer *writer, struct paired_offsets *place, size_t start,
                           const struct cell *cells)
{
    const struct input *input = place->input;
    struct csv_parser *parser = place->parser;
    parser->at = input->text.bytes + start;
    if (!csv_next_row(parser))
        return; /* the file has changed, which is found afterwards */
    size_t width = min64(parser->width, input->width);
    const char *end = parser->cells[width - 1].bytes + parser->cells[width - 1].size;
    end += end < parser->end && *end == '"';
    copy_to(writer, place, (size_t)(end - input->text.bytes));
    for (; width < input->width; width++)
        writer_put_byte(writer, input->delimiter);
    for (size_t i = 0; i < input->folder_keys.count; i++)
        put_csv_cell(writer, input, &cells[i]);
    move_to(place, (size_t)(scan_line_end(end, parser->at) - input->text.bytes));
}

/* Copies up to the brace that closes the object before `end`, and adds the folders' keys. */
static void extend_object(struct writer *writer, struct paired_offsets *place, size_t end)
{
    const struct input *input = place->input;
    const struct folder_keys *keys = &input->folder_keys;
    struct span object = span_trim((struct span){input->text.bytes, end});
    struct span inner = span_trim((struct span){object.bytes, object.size - 1});
    copy_to(writer, place, (size_t)(inner.bytes + inner.size - input->text.bytes));
    for (size_t i = 0; i < keys->count; i++) {
        char buffer[NAME_MAX_SIZE];
        writer_put_string(writer, i > 0 || inner.bytes[inner.size - 1] != '{' ? "," : "");
        escape_cell(writer, name_of_cell(&keys->names[i], buffer), FORMAT_JSONL);
        writer_put_string(writer, keys->values[i].bytes ? ":" : ":null");
        if (keys->values[i].bytes)
            escape_cell(writer, name_of_cell(&keys->values[i], buffer), FORMAT_JSONL);
    }
}

static const uint64_t *row_ends(const struct input *input)
{
    return input->format == FORMAT_LINES ? area_numbers(&input->starts) + 1
                                         : area_numbers(&input->ends);
}

/* Where the text is cut before a record: what is no row goes with the record before it. */
static size_t cut_before(const struct input *input, uint64_t record)
{
    return record < input->count ? area_numbers(&input->starts)[record] : input->text.size;
}

static void copy_rows(struct writer *writer, struct paired_offsets *place, const uint8_t *selection,
                      uint64_t first, uint64_t end)
{
    const struct input *input = place->input;
    const uint64_t *starts = area_numbers(&input->starts);
    const uint64_t *ends = row_ends(input);
    uint64_t previous = first;
    bool any_kept = false;
    bool adds_keys = place->as_text && input->folder_keys.count > 0;
    for (uint64_t record = first; record < end && !writer->output->failed; record++) {
        if (arrow_bit(selection, input->first + record)) {
            if (adds_keys && input->format == FORMAT_JSONL)
                extend_object(writer, place, ends[record]);
            else if (adds_keys)
                extend_csv_row(writer, place, starts[record], input->folder_keys.values);
            any_kept = true;
            continue;
        }
        /* An array's object takes the comma before it along, or failing that the one after. */
        bool comma_before = input->is_array && any_kept;
        bool comma_after = input->is_array && !any_kept && record + 1 < input->count;
        copy_to(writer, place, comma_before ? ends[record - 1] : starts[record]);
        move_to(place, comma_after ? starts[record + 1] : min64(ends[record], input->text.size));
        store_walked(&input->io->store, &place->since_trim,
                     (record - previous) * 2 * sizeof *starts);
        previous = record;
    }
    copy_to(writer, place, cut_before(input, end));
}

/* Runs of records that threads copy by themselves. */
struct row_slices {
    const struct input *input;
    const uint8_t *selection;
    uint64_t rows;                    /* in each */
    uint64_t offsets[MAX_SLICES + 1]; /* in the output */
};

static void measure_slice(void *user, size_t slice, size_t thread)
{
    (void)thread;
    struct row_slices *slices = user;
    const struct input *input = slices->input;
    const uint64_t *starts = area_numbers(&input->starts);
    const uint64_t *ends = row_ends(input);
    uint64_t first = slice * slices->rows;
    uint64_t end = min64(first + slices->rows, input->count);
    uint64_t size = cut_before(input, end) + (slice ? -starts[first] : input->mark_size);
    size_t since_trim = 0;
    for (uint64_t record = first; record < end; record++) {
        if (!arrow_bit(slices->selection, input->first + record)) {
            size -= min64(ends[record], input->text.size) - starts[record];
        }
        store_walked(&input->io->store, &since_trim, 2 * sizeof *starts);
    }
    slices->offsets[slice + 1] = size;
}

static void write_slice(void *user, size_t slice, struct writer *writer)
{
    const struct row_slices *slices = user;
    const struct input *input = slices->input;
    uint64_t first = slice * slices->rows;
    struct paired_offsets place = {.input = input, .raw = input->mark_size};
    if (slice > 0)
        move_to(&place, cut_before(input, first));
    else if (!writer->output->is_terminal)
        writer_put(writer, input->raw.bytes, input->mark_size);
    copy_rows(writer, &place, slices->selection, first, min64(first + slices->rows, input->count));
}

void rows_write(struct writer *writer, const struct input *input, const uint8_t *selection)
{
    struct row_slices slices = {input, selection, input->count, {0}};
    size_t count = min64(min64(input->text.size / LEAST_SLICE, input->count), MAX_SLICES);
    if (count < 2 || writer->threads < 2 || input->unit_size || input->is_array ||
        !outfile_has_places(writer->output)) {
        write_slice(&slices, 0, writer);
        return;
    }
    slices.rows = divide_up(input->count, count);
    count = divide_up(input->count, slices.rows);
    io_run(input->io, writer->threads, count, measure_slice, &slices);
    for (size_t i = 0; i < count; i++)
        slices.offsets[i + 1] += slices.offsets[i];
    writer_run_at(writer, count, slices.offsets, write_slice, &slices);
}

bool rows_append(struct writer *writer, const struct input *input, const uint8_t *selection,
                 bool is_first)
{
    struct csv_parser parser;
    struct paired_offsets place = {.input = input,
                                   .text = is_first ? 0 : input->header_end,
                                   .as_text = true,
                                   .parser = &parser};
    if (!csv_parser_open(&parser, input))
        return false;
    if (is_first && input->header_end > 0 && input->folder_keys.count > 0)
        extend_csv_row(writer, &place, input->header_start, input->folder_keys.names);
    copy_rows(writer, &place, selection, 0, input->count);
    if (place.open_line)
        writer_put_byte(writer, '\n');
    free(parser.cells);
    return true;
}

void rows_describe_header(const struct input *input, struct text *header)
{
    size_t size = input->header_end;
    while (size > 0 && is_line_break(input->text.bytes[size - 1]))
        size--;
    text_add(header, input->text.bytes, size);
    const struct folder_keys *keys = &input->folder_keys;
    for (size_t i = 0; i < keys->count && input->format != FORMAT_JSONL; i++)
        text_format(header, "/%.*s", (int)keys->names[i].size, keys->names[i].bytes);
}
