#include "query/side.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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

struct arrow_value side_value(const struct side *side, const struct query_column *column, u64 row)
{
    size_t low = 0;
    for (size_t high = side->batch_count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (side->batch_starts[middle] <= row)
            low = middle;
        else
            high = middle;
    }
    return batch_value(side, &side->batches[low], column, row - side->batch_starts[low]);
}

void side_free(struct side *side, struct store *store)
{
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
