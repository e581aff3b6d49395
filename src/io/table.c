#include "table.h"

#include <inttypes.h>
#include <stdio.h>

void table_note_names(const struct table_reader *table, const struct cell *names, size_t count)
{
    struct input *input = table->input;
    const struct folder_keys *keys = &input->folder_keys;
    if (!names) {
        snprintf(input->own_names, sizeof input->own_names, "1 to %zu, as there is no header",
                 count);
        return;
    }
    folder_keys_remove(&input->folder_keys, names, count);
    snprintf(input->own_names, sizeof input->own_names, "none");
    for (size_t i = 0; i < count + keys->count; i++) {
        char buffer[NAME_MAX_SIZE];
        name_list(input->own_names, sizeof input->own_names,
                  name_of_cell(i < count ? &names[i] : &keys->names[i - count], buffer), i);
    }
}

struct text_column *table_add_wanted(const struct table_reader *table, size_t number)
{
    struct input *input = table->input;
    struct span name = span_of(input->spec->columns.names.items[number]);
    const struct cell *key = folder_keys_find(&input->folder_keys, name);
    struct text_column *column = columns_add(&input->columns, input->io, name, 0);
    if (column) {
        column->is_needed = number < input->spec->columns.needed;
        column->is_found = key != NULL;
        column->cell = key ? *key : (struct cell){0};
    }
    return column;
}

struct text_column *table_add_own(const struct table_reader *table, struct span name)
{
    struct input *input = table->input;
    struct text_column *column = columns_add(&input->columns, input->io, name, input->count);
    if (column)
        column->is_found = true;
    return column;
}

static bool add_folder_key(struct input *input, size_t number)
{
    char buffer[NAME_MAX_SIZE];
    struct span name = name_of_cell(&input->folder_keys.names[number], buffer);
    if (columns_find(&input->columns, 0, name, NAME_ALIKE) < input->columns.count)
        return true;
    struct text_column *column = columns_add(&input->columns, input->io, name, 0);
    if (!column)
        return false;
    column->is_found = true;
    column->cell = input->folder_keys.values[number];
    for (uint64_t row = 0; row < input->count; row++)
        if (!column_append(column, input->io, &column->cell, row))
            return false;
    return true;
}

bool table_complete_columns(const struct table_reader *table)
{
    struct input *input = table->input;
    for (size_t i = 0; i < input->folder_keys.count && input->spec->columns.needs_all; i++)
        if (!add_folder_key(input, i))
            return false;
    for (size_t i = 0; i < input->columns.count && !input->spec->shard_name; i++) {
        const struct text_column *column = input->columns.items[i];
        if (column->is_needed && !column->is_found)
            return input_fail_column(input, column->name);
    }
    return true;
}

bool table_add_row(struct table_reader *table, const char *start, const char *end)
{
    struct input *input = table->input;
    struct io *io = input->io;
    size_t offset = (size_t)(start - input->text.bytes);
    size_t size = (size_t)(end - start);
    if (size > INPUT_MAX_LINE + strlen("\r\n"))
        return input_fail_long_line(input, input->text, offset);
    if (input->count == SSJOIN_MAX_RECORDS)
        return input_check_count(input, input->count + 1);
    for (size_t i = 0; i < input->columns.count && !input->spec->skip_values; i++) {
        struct text_column *column = input->columns.items[i];
        if (!column_append(column, io, &column->cell, input->count))
            return false;
    }
    input->count++;
    table->inner_empty_rows = table->empty_rows;
    store_walked(&io->store, &table->since_trim,
                 2 * size + (input->columns.count + 2) * sizeof(uint64_t));
    return area_push(&io->store, &input->starts, offset, &io->error) &&
           (!input->spec->keep_rows ||
            area_push(&io->store, &input->ends, offset + size, &io->error));
}

void table_skip_empty_row(struct table_reader *table, const char *start, const char *end)
{
    if (table->empty_rows++ == 0)
        table->first_empty_row = start;
    store_walked(&table->input->io->store, &table->since_trim, (size_t)(end - start));
}

void table_finish(const struct table_reader *table)
{
    struct input *input = table->input;
    area_fit(&input->io->store, &input->starts);
    area_fit(&input->io->store, &input->ends);
    /* Empty rows at the end change no row's number, so they need no word. */
    if (table->inner_empty_rows > 0) {
        size_t offset = (size_t)(table->first_empty_row - input->text.bytes);
        io_warn(input->io, "%s, line %" PRIu64 ": row numbers skip %" PRIu64 " empty row%s",
                input->name, input_line_at(input, input->text, offset), table->inner_empty_rows,
                io_plural(table->inner_empty_rows));
    }
}

bool table_fail_at(const struct table_reader *table, const char *at, const char *problem)
{
    struct span text = table->input->text;
    return input_fail_at(table->input, text, (size_t)(at - text.bytes), problem);
}
