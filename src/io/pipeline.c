#include "pipeline.h"

#include "stages.h"

#include <string.h>

static enum file_format choose_format(const struct input *input)
{
    const struct input_spec *spec = input->spec;
    enum file_format format = spec->format ? spec->format : format_of_path(spec->path);
    if (format != FORMAT_UNKNOWN && !format_is_binary(format))
        return format;
    if (spec->columns.names.count == 0 && !spec->delimiter && !spec->no_header)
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
    if (!decode_text(input))
        return false;
    if (input->unit_size && !input->spec->keep_rows) {
        raw_close(input);
        area_free(&input->io->store, &input->unpacked);
        input->raw = (struct span){"", 0};
    }
    input->format = choose_format(input);
    bool (*read_table)(struct input *) = input->format == FORMAT_JSONL ? jsonl_read : csv_read;
    if (input->format == FORMAT_LINES ? !lines_read(input) : !read_table(input))
        return false;
    input->is_blank = input->count == 0 && input->header_end == 0;
    return input->format == FORMAT_LINES ? columns_finish(&input->columns, input->io, input->count)
                                         : input_finish_columns(input);
}

static void begin(struct input *input, struct io *io, const struct input_spec *spec)
{
    input->io = io;
    input->spec = spec;
    input->name = strcmp(spec->path, "-") == 0 ? "standard input" : spec->path;
    folder_keys_read(&input->folder_keys, spec->shard_name);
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

static void free_text(struct input *input)
{
    raw_close(input);
    area_free(&input->io->store, &input->unpacked);
    area_free(&input->io->store, &input->decoded);
    area_free(&input->io->store, &input->starts);
    area_free(&input->io->store, &input->ends);
    input->raw = input->text = (struct span){"", 0};
}

bool input_keep_only_columns(struct input *input)
{
    if (!input_check_unchanged(input))
        return false;
    if (input->columns.items[0]->strings.gap == 0) /* lines may be read where they lie */
        free_text(input);
    return true;
}

void input_free(struct input *input)
{
    if (!input->io)
        return;
    free_text(input);
    columns_free(&input->columns, input->io);
}
