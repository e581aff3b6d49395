#include "query/side.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "arrow/value_text.h"
#include "base/names.h"

struct arrow_value batch_value(const struct side *side, const struct ArrowArray *batch,
                               const struct query_column *column, u64 row)
{
    struct arrow_value value =
        arrow_value_at(&side->type.children[column->path[0]], batch->children[column->path[0]],
                       (u64)batch->offset + row);
    for (u32 step = 1; step < column->steps; step++)
        value = arrow_member(value, column->path[step]);
    return value;
}

size_t range_holding(const u64 *starts, size_t count, u64 row)
{
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (starts[middle] <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct arrow_value side_value(const struct side *side, const struct query_column *column, u64 row)
{
    size_t at = range_holding(side->batch_starts, side->batch_count, row);
    return batch_value(side, &side->batches[at], column, row - side->batch_starts[at]);
}

struct span side_string(const struct side *side, const struct query_column *column, u64 row)
{
    if (!side->index)
        return column_string(&column->strings, row);
    struct side *shared = (struct side *)side;
    struct span string = {"", 0};
    ssjoin_error error;
    if (ssjoin_index_get(side->index, row, column->stored_number, &string.bytes, &string.size,
                         &error) != SSJOIN_OK &&
        !atomic_exchange(&shared->is_damaged, true))
        shared->damage = error;
    return string;
}

const char *lasting_name(const struct side *side, const struct query_column *column,
                         const char *given_name)
{
    if (!name_as_number(span_of(given_name)) || column->steps != 1)
        return given_name;
    const struct ArrowSchema *field = side->schema.children[column->path[0]];
    for (int64_t i = 0; field->name && i < side->schema.n_children; i++) {
        const struct ArrowSchema *other = side->schema.children[i];
        if (other != field && other->name &&
            name_compare(span_of(other->name), span_of(field->name)) != NAME_DIFFERENT)
            return given_name;
    }
    /* It is stored with its NUL. */
    struct span own = arrow_metadata(field, ARROW_NAME_KEY);
    if (own.size > 1 && own.bytes[own.size - 1] == '\0')
        return own.bytes;
    return field->name && *field->name ? field->name : given_name;
}

struct span side_text(const struct side *side, const struct query_column *column, u64 row,
                      struct text *scratch)
{
    if (column->form != FORM_TYPED)
        return side_string(side, column, row);
    scratch->length = 0;
    arrow_add_text(scratch, side_value(side, column, row),
                   arrow_type_has(column->type, ARROW_BINARY));
    return (struct span){scratch->length ? scratch->bytes : "", scratch->length};
}

void side_free(struct side *side, struct store *store)
{
    ssjoin_index_free(side->index);
    for (u32 i = 0; i < side->column_count; i++) {
        area_free(store, &side->columns[i].bytes);
        area_free(store, &side->columns[i].offsets);
    }
    for (size_t i = 0; i < side->batch_count; i++)
        ARROW_RELEASE(&side->batches[i]);
    arrow_type_free(&side->type);
    ARROW_RELEASE(&side->schema);
    ARROW_RELEASE(&side->stream);
    free(side->columns);
    free(side->listed);
    free(side->batches);
    free(side->batch_starts);
}

bool refuse_record(ssjoin_status status, u32 side, u64 record, ssjoin_error *error,
                   const char *format, ...)
{
    if (error->status != SSJOIN_OK)
        return false;
    *error = (ssjoin_error){.status = status, .input = side, .record = record};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}
