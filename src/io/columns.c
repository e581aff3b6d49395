#include "columns.h"

#include "arrow/export.h"
#include "base/util.h"

#include <stdlib.h>

static bool cover_rows(struct text_column *column, struct io *io, uint64_t rows)
{
    struct area *validity = &column->validity;
    size_t before = validity->size;
    if (!io_lengthen(io, validity, divide_up(rows, 8)))
        return false;
    memset(validity->bytes + before, 0xff, validity->size - before);
    return true;
}

bool column_set_null(struct text_column *column, struct io *io, uint64_t row)
{
    if (!cover_rows(column, io, row + 1))
        return false;
    ((uint8_t *)column->validity.bytes)[row / 8] &= (uint8_t) ~(1U << row % 8);
    column->nulls++;
    return true;
}

struct text_column *columns_add(struct text_columns *list, struct io *io, struct span name,
                                uint64_t rows)
{
    struct text_column *column = NULL;
    if (array_reserve(&list->items, &list->capacity, list->count + 1, sizeof(void *)))
        column = calloc(1, sizeof *column + name.size + 1);
    if (!column) {
        error_no_memory(&io->error);
        return NULL;
    }
    list->items[list->count++] = column;
    memcpy(column->name, name.bytes, name.size);
    column->position = COLUMN_NOWHERE;
    bool ok = area_push(&io->store, &column->offsets, 0, &io->error);
    for (uint64_t row = 0; row < rows && ok; row++)
        ok = column_append(column, io, &column->cell, row);
    return ok ? column : NULL;
}

size_t columns_find(const struct text_columns *list, size_t first, struct span name,
                    enum name_match least)
{
    while (first < list->count && name_compare(span_of(list->items[first]->name), name) < least)
        first++;
    return first;
}

void columns_remove(struct text_columns *list, struct io *io, size_t index)
{
    struct text_column *column = list->items[index];
    area_free(&io->store, &column->bytes);
    area_free(&io->store, &column->offsets);
    area_free(&io->store, &column->validity);
    free(column);
    memmove(list->items + index, list->items + index + 1, (--list->count - index) * sizeof(void *));
}

bool columns_imitate(struct text_columns *list, struct io *io, const struct text_columns *model)
{
    for (size_t i = 0; i < model->count; i++) {
        const struct text_column *like = model->items[i];
        while (i < list->count && strcmp(list->items[i]->name, like->name) != 0)
            columns_remove(list, io, i);
        if (i == list->count && !columns_add(list, io, span_of(like->name), 0))
            return false;
        struct text_column *column = list->items[i];
        column->bytes.size = column->validity.size = column->nulls = 0;
        column->offsets.size = sizeof(uint64_t);
        column->strings = (ssjoin_column){0};
        column->is_found = false;
        column->cell = like->cell;
        column->position = like->position;
    }
    while (list->count > model->count)
        columns_remove(list, io, model->count);
    return true;
}

bool columns_seal(struct text_columns *list, struct io *io, uint64_t rows)
{
    for (size_t i = 0; i < list->count; i++) {
        struct text_column *column = list->items[i];
        if (column->nulls > 0 && !cover_rows(column, io, rows))
            return false;
        if (!column->strings.offsets)
            column->strings = (ssjoin_column){.bytes = span_of_area(&column->bytes).bytes,
                                              .offsets = area_numbers(&column->offsets)};
    }
    return true;
}

bool columns_finish(struct text_columns *list, struct io *io, uint64_t rows)
{
    for (size_t i = 0; i < list->count; i++) {
        area_fit(&io->store, &list->items[i]->bytes);
        area_fit(&io->store, &list->items[i]->offsets);
    }
    return columns_seal(list, io, rows);
}

void columns_free(struct text_columns *list, struct io *io)
{
    while (list->count > 0)
        columns_remove(list, io, list->count - 1);
    free(list->items);
    *list = (struct text_columns){0};
}

bool column_extend(struct text_column *whole, struct io *io, const struct text_column *part,
                   uint64_t first, uint64_t rows)
{
    const ssjoin_column *strings = part ? &part->strings : NULL;
    size_t size = strings ? strings->offsets[rows] - strings->offsets[0] - rows * strings->gap : 0;
    if (!io_lengthen(io, &whole->bytes, whole->bytes.size + size) ||
        !io_lengthen(io, &whole->offsets, (first + rows + 1) * sizeof(uint64_t)))
        return false;
    area_numbers(&whole->offsets)[first + rows] = whole->bytes.size;
    for (uint64_t i = 0; i < rows && (!part || part->nulls > 0); i++)
        if ((!part || !arrow_bit(part->validity.bytes, i)) &&
            !column_set_null(whole, io, first + i))
            return false;
    return true;
}

void column_copy(struct text_column *whole, struct io *io, const struct text_column *part,
                 struct io *part_io, uint64_t first, uint64_t rows)
{
    uint64_t *offsets = area_numbers(&whole->offsets) + first;
    uint64_t at = offsets[0];
    size_t since_trim = 0;
    for (uint64_t i = 0; i < rows; i++) {
        struct span string = part ? column_string(&part->strings, i) : (struct span){0};
        if (i > 0) /* both ends were set with the room, since the neighbours read them */
            offsets[i] = at;
        if (string.size > 0)
            memcpy(whole->bytes.bytes + at, string.bytes, string.size);
        at += string.size;
        since_trim += string.size + sizeof at;
        if (since_trim >= STORE_STRIDE || i + 1 == rows) {
            since_trim = 0;
            store_trim(&part_io->store);
            store_trim(&io->store);
        }
    }
}
