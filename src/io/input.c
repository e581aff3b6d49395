#include "input.h"

#include "base/system.h"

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

bool input_fail_record(const struct input *input, uint64_t record, const char *problem)
{
    bool has_lines = input->format != FORMAT_PARQUET;
    return input_check_unchanged(input) &&
           error_set(&input->io->error, SSJOIN_ERROR_INPUT, "%s, %s %" PRIu64 ": %s", input->name,
                     has_lines ? "line" : "row",
                     has_lines ? input_line_of_record(input, record) : record + 1, problem);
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

bool input_fail_changed(const struct input *input)
{
    return error_set(&input->io->error, SSJOIN_ERROR_INPUT, INPUT_CHANGED, input->name);
}

bool input_check_status(const struct input *input, const struct stat *then, const struct stat *now)
{
    return (now->st_size == then->st_size && system_modified_ns(now) == system_modified_ns(then)) ||
           input_fail_changed(input);
}

bool input_check_unchanged(const struct input *input)
{
    struct stat now;
    return input->file.kind != AREA_FILE || fstat(input->fd, &now) != 0 ||
           input_check_status(input, &input->file_status, &now);
}

void input_warn_of_markers(const struct input *first, const struct input *second)
{
    for (size_t i = 0; i < MISSING_MARKERS; i++) {
        uint64_t left = first->markers.of[i];
        uint64_t right = second ? second->markers.of[i] : 0;
        if (left + right < 2)
            continue;
        const char *marker = missing_markers[i];
        const char *quote = strpbrk(marker, "\\#<(") ? "'" : ""; /* for the shell */
        io_warn(first->io,
                "%s%s%s: %" PRIu64 " compared values are just %s, and are compared as that text; "
                "if they are missing values, add --na %s%s%s",
                left ? first->name : "", left && right ? " and " : "", right ? second->name : "",
                left + right, marker, quote, marker, quote);
    }
}

static void trim(void *user)
{
    struct io *io = user;
    store_trim_with(&io->store, io->pool);
}

ssjoin_input input_for_library(const struct input *input)
{
    return (ssjoin_input){.struct_size = sizeof(ssjoin_input),
                          .count = input->count,
                          .text = input->records,
                          .keys = input->keys,
                          .key_count = (uint32_t)spec_key_count(input->spec),
                          .trim = store_trims(&input->io->store) ? trim : NULL,
                          .user = input->io,
                          .values = input->keys + spec_key_count(input->spec)};
}
