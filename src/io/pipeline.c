#include "pipeline.h"

#include "parquet.h"
#include "stages.h"

#include <string.h>

static bool asks_for_table(const struct input_spec *spec)
{
    return spec->columns.count || spec->blocks.count || spec->shows.count || spec->id ||
           spec->delimiter || spec->no_header;
}

static enum file_format choose_format(const struct input *input)
{
    const struct input_spec *spec = input->spec;
    enum file_format format = spec->format ? spec->format : format_of_path(spec->path);
    if (format != FORMAT_UNKNOWN && format != FORMAT_PARQUET)
        return format;
    if (!asks_for_table(spec))
        return FORMAT_LINES;
    size_t at = 0;
    while (at < input->text.size && strchr(" \t\r\n", input->text.bytes[at]))
        at++;
    return at < input->text.size && input->text.bytes[at] == '{' ? FORMAT_JSONL : FORMAT_CSV;
}

static bool parse(struct input *input)
{
    if (!raw_unpack(input))
        return false;
    if (parquet_is_content(input))
        return parquet_read(input);
    if (!encoding_decode(input))
        return false;
    if (input->unit_size && !input->spec->keep_rows) {
        raw_close(input);
        area_free(&input->io->store, &input->unpacked);
        input->raw = (struct span){"", 0};
    }
    input->format = choose_format(input);
    bool (*read_table)(struct input *) = input->format == FORMAT_JSONL ? jsonl_read : csv_read;
    bool ok = input->format == FORMAT_LINES ? lines_read(input) : read_table(input);
    input->is_blank = input->count == 0 && input->header_end == 0;
    return ok;
}

static void begin(struct input *input, struct io *io, const struct input_spec *spec)
{
    input->io = io;
    input->spec = spec;
    input->name = strcmp(spec->path, "-") == 0 ? "standard input" : spec->path;
}

bool input_read(struct input *input, struct io *io, const struct input_spec *spec)
{
    begin(input, io, spec);
    return raw_load(input) && parse(input);
}

bool input_parse(struct input *input, struct io *io, const struct input_spec *spec,
                 struct span bytes)
{
    begin(input, io, spec);
    input->raw = bytes;
    return parse(input);
}

static void free_field(struct io *io, struct field *field)
{
    area_free(&io->store, &field->bytes);
    area_free(&io->store, &field->offsets);
}

static void free_text(struct input *input)
{
    raw_close(input);
    area_free(&input->io->store, &input->unpacked);
    area_free(&input->io->store, &input->decoded);
    area_free(&input->io->store, &input->starts);
    area_free(&input->io->store, &input->ends);
    input->raw = input->text = (struct span){"", 0};
}

bool input_keep_only_results(struct input *input)
{
    if (!input_check_unchanged(input))
        return false;
    if (input->format != FORMAT_LINES) /* lines are read where they lie */
        free_text(input);
    return true;
}

void input_free(struct input *input)
{
    if (!input->io)
        return;
    free_text(input);
    for (size_t i = 0; i < INPUT_MAX_FIELDS; i++)
        free_field(input->io, &input->fields[i]);
    free_field(input->io, &input->cell_field);
}
