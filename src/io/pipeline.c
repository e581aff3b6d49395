#include "pipeline.h"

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
    if (format != FORMAT_UNKNOWN)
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
    if (!raw_unpack(input) || !encoding_decode(input))
        return false;
    if (input->unit_size && !input->spec->keep_rows) {
        raw_close(input);
        area_free(&input->io->store, &input->unpacked);
        input->raw = (struct span){"", 0};
    }
    input->format = choose_format(input);
    if (input->format == FORMAT_LINES)
        return lines_read(input);
    return input->format == FORMAT_JSONL ? jsonl_read(input) : csv_read(input);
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

void input_free(struct input *input)
{
    if (!input->io)
        return;
    raw_close(input);
    area_free(&input->io->store, &input->unpacked);
    area_free(&input->io->store, &input->decoded);
    area_free(&input->io->store, &input->starts);
    area_free(&input->io->store, &input->ends);
    for (size_t i = 0; i < INPUT_MAX_FIELDS; i++)
        free_field(input->io, &input->fields[i]);
    free_field(input->io, &input->cell_field);
}
