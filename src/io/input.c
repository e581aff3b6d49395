#include "input.h"

#include "stages.h"

#include <inttypes.h>
#include <string.h>

uint64_t input_line_at(const struct input *input, struct span text, size_t offset)
{
    uint64_t feeds = 0;
    uint64_t returns = 0;
    for (size_t at = 0; at < offset; at += STORE_STRIDE) {
        size_t stop = min64(at + STORE_STRIDE, offset);
        for (size_t i = at; i < stop; i++) {
            feeds += text.bytes[i] == '\n';
            returns += text.bytes[i] == '\r';
        }
        store_trim(&input->io->store);
    }
    return 1 + (feeds > 0 ? feeds : returns);
}

uint64_t input_line_of_record(const struct input *input, uint64_t record)
{
    if (input->format == FORMAT_LINES)
        return record + 1;
    return input_line_at(input, input->text, area_numbers(&input->starts)[record]);
}

bool input_fail_at(const struct input *input, struct span text, size_t offset, const char *problem)
{
    return error_set(&input->io->error, SSJOIN_ERROR_INPUT, "%s, line %" PRIu64 ": %s", input->name,
                     input_line_at(input, text, offset), problem);
}

bool input_fail_long_line(const struct input *input, struct span text, size_t offset)
{
    input_fail_at(input, text, offset, "the line is longer than the limit");
    error_append(&input->io->error, " of %" PRIu64 " MiB", INPUT_MAX_LINE / MIB);
    return false;
}

bool input_check_count(const struct input *input, uint64_t count)
{
    return count <= SSJOIN_MAX_RECORDS ||
           error_set(&input->io->error, SSJOIN_ERROR_INPUT,
                     "%s has more records than the limit of %u", input->name, SSJOIN_MAX_RECORDS);
}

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

void input_warn_of_markers(const struct input *inputs, size_t count)
{
    for (size_t i = 0; i < MISSING_MARKERS; i++) {
        uint64_t left = inputs[0].markers.of[i];
        uint64_t right = count > 1 ? inputs[1].markers.of[i] : 0;
        if (left + right < 2)
            continue;
        const char *marker = missing_markers[i];
        const char *quote = strpbrk(marker, "\\#<(") ? "'" : ""; /* for the shell */
        io_warn(inputs->io,
                "%s%s%s: %" PRIu64 " compared values are just %s, and are compared as that text; "
                "if they are missing values, add --na %s%s%s",
                left ? inputs[0].name : "", left && right ? " and " : "",
                right ? inputs[1].name : "", left + right, marker, quote, marker, quote);
    }
}

static void trim(void *store)
{
    store_trim(store);
}

ssjoin_input input_for_library(const struct input *input)
{
    return (ssjoin_input){.struct_size = sizeof(ssjoin_input),
                          .count = input->count,
                          .text = input->records,
                          .keys = input->keys,
                          .key_count = (uint32_t)input->spec->blocks.count,
                          .trim = input->io->store.paged ? trim : NULL,
                          .user = &input->io->store};
}
