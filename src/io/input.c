#include "input.h"

#include "arrow/export.h"
#include "platform/file.h"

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
    return input_check_unchanged(input) &&
           error_set(&input->io->error, SSJOIN_ERROR_INPUT, "%s, line %" PRIu64 ": %s", input->name,
                     input_line_of_record(input, record), problem);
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

bool input_check_status(const struct input *input, const struct file_status *then,
                        const struct file_status *now)
{
    return (now->size == then->size && now->modified == then->modified) ||
           input_fail_changed(input);
}

bool input_check_unchanged(const struct input *input)
{
    struct file_status now;
    return input->file.kind != AREA_FILE || !file_status_of(input->fd, &now) ||
           input_check_status(input, &input->status, &now);
}

bool input_fail_column(const struct input *input, const char *column)
{
    ssjoin_error *error = &input->io->error;
    if (column)
        error_misuse(error, "%s has no column '%s'", input->name, column);
    else
        error_misuse(error, "%s has several columns, so choose with --column", input->name);
    return error_append(error, "; its columns are %s", input->own_names);
}

bool input_finish_columns(struct input *input)
{
    struct text_columns *columns = &input->columns;
    const ssjoin_names *wanted = &input->spec->columns.names;
    if (input->is_blank)
        columns_free(columns, input->io);
    for (size_t i = columns->count; i-- > 0;)
        if (!columns->items[i]->is_found && !columns->items[i]->is_needed)
            columns_remove(columns, input->io, i);
    for (size_t i = 0; i < wanted->count && input->is_blank; i++)
        if (!columns_add(columns, input->io, span_of(wanted->items[i]), 0))
            return false;
    return (columns->count > 0 || columns_add(columns, input->io, span_of(""), input->count)) &&
           columns_finish(columns, input->io, input->count);
}

static bool make_schema(void *user, struct ArrowSchema *schema)
{
    const struct text_columns *columns = user;
    bool ok = arrow_schema_init(schema, "+s", "", columns->count);
    for (size_t i = 0; i < columns->count && ok; i++) {
        const char *own = columns->items[i]->own_name;
        ok = arrow_schema_init(schema->children[i], "U", columns->items[i]->name, 0) &&
             (!*own || arrow_add_metadata(schema->children[i], ARROW_NAME_KEY,
                                          (struct span){own, strlen(own) + 1}));
    }
    return ok;
}

bool input_export(const struct input *input, struct ArrowArrayStream *stream)
{
    const struct text_columns *columns = &input->columns;
    struct ArrowArray batch;
    bool ok = arrow_array_init(&batch, input->count, 1, columns->count);
    for (size_t i = 0; i < columns->count && ok; i++) {
        const struct text_column *column = columns->items[i];
        ok = arrow_strings_init(batch.children[i], input->count, column->strings);
        if (ok && column->nulls > 0) {
            batch.children[i]->buffers[0] = column->validity.bytes;
            batch.children[i]->null_count = (int64_t)column->nulls;
        }
    }
    if (!ok)
        ARROW_RELEASE(&batch);
    return (ok && arrow_stream_init(stream, &batch, make_schema, (void *)columns)) ||
           error_no_memory(&input->io->error);
}
