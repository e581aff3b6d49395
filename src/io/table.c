#include "table.h"

#include "names.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define LISTED_SIZE 64 /* bytes of a name in a message */

static void want(struct table_reader *table, const char *name, ssjoin_column *result, bool optional)
{
    struct wanted *wanted = &table->wanted[table->wanted_count];
    struct field *field = table->input->fields;
    if (table->wanted_count > 0)
        field = wanted[-1].field + (wanted[-1].result != result);
    *wanted = (struct wanted){.name = {name, name ? strlen(name) : 0},
                              .optional = optional,
                              .result = result,
                              .field = field};
    table->wanted_count++;
}

bool table_begin(struct table_reader *table, struct input *input)
{
    const struct input_spec *spec = input->spec;
    *table = (struct table_reader){.input = input};
    if (spec->columns.count == 0)
        want(table, NULL, &input->records, false);
    for (size_t i = 0; i < spec->columns.count; i++)
        want(table, spec->columns.items[i], &input->records, false);
    table->text_count = table->wanted_count;
    for (size_t i = 0; i < spec->blocks.count; i++)
        want(table, spec->blocks.items[i], &input->keys[i], false);
    if (spec->id)
        want(table, spec->id, &input->ids, false);
    for (size_t i = 0; i < spec->shows.count; i++)
        want(table, spec->shows.items[i], &input->shows[i], spec->shows_optional);
    for (size_t i = table->text_count - 1; i < table->wanted_count; i++)
        if (!area_push(&input->io->store, &table->wanted[i].field->offsets, 0, &input->io->error))
            return false;
    return !spec->keep_cells ||
           area_push(&input->io->store, &input->cell_field.offsets, 0, &input->io->error);
}

static bool bind_column(struct table_reader *table, struct wanted *wanted, const struct cell *names,
                        size_t count, size_t *column)
{
    const struct input *input = table->input;
    size_t matches = 0;
    if (!wanted->name.bytes) {
        matches = input->width == 1;
    } else {
        size_t number = name_as_number(wanted->name);
        matches = name_find(names, count, wanted->name, column);
        if (matches == 0 && number >= 1 && number <= input->width) {
            *column = number - 1;
            matches = 1;
        }
    }
    if (matches > 1)
        return error_misuse(
            &input->io->error,
            "%s has %zu columns named '%s'; choose by number, such as %zu for the first",
            input->name, matches, wanted->name.bytes, *column + 1);
    wanted->found = matches == 1;
    return wanted->found || table_miss_column(table, wanted);
}

bool table_bind_columns(struct table_reader *table, const struct cell *names, size_t count,
                        size_t columns[INPUT_MAX_WANTED])
{
    for (size_t i = 0; i < table->wanted_count; i++)
        if (!bind_column(table, &table->wanted[i], names, count, &columns[i]))
            return false;
    return true;
}

/* Writes a cell's value after the area's bytes and `gap` more, and leaves the area's size alone. */
static inline bool decode_cell(struct io *io, struct area *bytes, size_t gap,
                               const struct cell *cell, struct span *value)
{
    if (!area_reserve(&io->store, bytes, cell->size + gap, &io->error))
        return false;
    char *start = bytes->bytes + bytes->size + gap;
    char *end = cell->decode ? cell->decode((struct span){cell->bytes, cell->size}, start)
                             : copy_bytes(start, cell->bytes, cell->size);
    *value = (struct span){start, (size_t)(end - start)};
    return true;
}

/* Adds a wanted cell to the string that starts at `start`, after a space if both have text. */
static inline bool add_value(struct table_reader *table, size_t index, size_t start)
{
    struct input *input = table->input;
    const struct wanted *wanted = &table->wanted[index];
    struct area *bytes = &wanted->field->bytes;
    size_t gap = bytes->size > start;
    struct span value = {0};
    if (wanted->cell.size > 0 && !decode_cell(input->io, bytes, gap, &wanted->cell, &value))
        return false;
    bool is_label = index >= table->text_count + input->spec->blocks.count;
    if (value.size == 0 || (!is_label && missing_is_named(&input->spec->na, value)))
        return true;
    if (index < table->text_count ||
        (!is_label && index >= table->text_count + spec_key_count(input->spec)))
        missing_count(&input->markers, value);
    if (gap)
        bytes->bytes[bytes->size] = ' ';
    bytes->size += gap + value.size;
    return true;
}

static bool add_cells(struct table_reader *table)
{
    struct io *io = table->input->io;
    size_t text_start = table->wanted[0].field->bytes.size;
    for (size_t i = 0; i < table->wanted_count; i++) {
        struct field *field = table->wanted[i].field;
        if (!add_value(table, i, i < table->text_count ? text_start : field->bytes.size))
            return false;
        if (i + 1 >= table->text_count &&
            !area_push(&io->store, &field->offsets, field->bytes.size, &io->error))
            return false;
    }
    return true;
}

bool table_keep_cells(struct table_reader *table, const struct cell *cells, size_t count)
{
    struct input *input = table->input;
    struct io *io = input->io;
    struct field *field = &input->cell_field;
    for (size_t i = 0; input->spec->keep_cells && i < input->width; i++) {
        struct span value = {0};
        if (i < count && cells[i].size > 0 && !decode_cell(io, &field->bytes, 0, &cells[i], &value))
            return false;
        field->bytes.size += value.size;
        if (!area_push(&io->store, &field->offsets, field->bytes.size, &io->error))
            return false;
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
    if (++input->count > SSJOIN_MAX_RECORDS)
        return input_check_count(input, input->count);
    table->inner_empty_rows = table->empty_rows;
    store_walked(&io->store, &table->since_trim,
                 2 * size + (table->wanted_count + 2) * sizeof(uint64_t));
    return (input->spec->skip_values || add_cells(table)) &&
           area_push(&io->store, &input->starts, offset, &io->error) &&
           (!input->spec->keep_rows ||
            area_push(&io->store, &input->ends, offset + size, &io->error));
}

void table_skip_empty_row(struct table_reader *table, const char *start, const char *end)
{
    if (table->empty_rows++ == 0)
        table->first_empty_row = start;
    store_walked(&table->input->io->store, &table->since_trim, (size_t)(end - start));
}

ssjoin_column field_finish(struct io *io, struct field *field)
{
    area_fit(&io->store, &field->bytes);
    area_fit(&io->store, &field->offsets);
    return (ssjoin_column){.bytes = span_of_area(&field->bytes).bytes,
                           .offsets = area_numbers(&field->offsets)};
}

void table_finish(struct table_reader *table)
{
    struct input *input = table->input;
    for (size_t i = table->text_count - 1; i < table->wanted_count; i++) {
        struct wanted *wanted = &table->wanted[i];
        if (wanted->found || !wanted->optional || input->count == 0)
            *wanted->result = field_finish(input->io, wanted->field);
    }
    input->cells = field_finish(input->io, &input->cell_field);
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

void table_list_columns(const struct table_reader *table, const struct cell *names, size_t count)
{
    char *out = table->input->column_list;
    const char *end = out + sizeof table->input->column_list;
    if (!names) {
        snprintf(out, (size_t)(end - out), "1 to %zu, as there is no header", count);
        return;
    }
    size_t listed = 0;
    for (; listed < min64(count, TABLE_MAX_LISTED) && end - out > 2 * LISTED_SIZE; listed++) {
        char buffer[NAME_MAX_SIZE];
        struct span name = name_of_cell(&names[listed], buffer);
        out += snprintf(out, (size_t)(end - out), "%s'%.*s'", listed > 0 ? ", " : "",
                        (int)min64(name.size, LISTED_SIZE), name.bytes);
    }
    if (count == 0 || listed < count)
        snprintf(out, (size_t)(end - out), count == 0 ? "none" : " and more");
}

bool table_miss_column(const struct table_reader *table, const struct wanted *missing)
{
    struct input *input = table->input;
    if (missing->optional)
        return true;
    if (missing->name.bytes && input->spec->may_lack) {
        input->lacks[missing - table->wanted] = missing->name.bytes;
        return true;
    }
    if (missing->name.bytes)
        error_misuse(&input->io->error, "%s has no column '%s'", input->name, missing->name.bytes);
    else
        error_misuse(&input->io->error, "%s has several columns, so choose with --column",
                     input->name);
    error_append(&input->io->error, "; its columns are %s", input->column_list);
    return false;
}

bool table_fail_at(const struct table_reader *table, const char *at, const char *problem)
{
    struct span text = table->input->text;
    return input_fail_at(table->input, text, (size_t)(at - text.bytes), problem);
}
