#include "query/read.h"

#include <stdlib.h>

#include "arrow/value_text.h"
#include "platform/process.h"
#include "query/prefer.h"
#include "query/token_sets.h"

#define PROGRESS_ROWS 65536

/* ---- From batches to columns ---- */

static bool convert_value(const ssjoin_query *query, const struct query_column *column,
                          struct arrow_value value, struct text *out)
{
    if (column->form == FORM_TOKENS) {
        add_tokens(out, value, query->tokens_are_ids);
        return true;
    }
    if (column->form == FORM_PRESENCE) {
        text_add(out, "1", !arrow_is_empty(value));
        return true;
    }
    return arrow_add_text(out, value, column->form == FORM_KEY);
}

static bool convert(ssjoin_query *query, u32 number, const struct ArrowArray *batch,
                    struct query_column *column)
{
    const struct side *side = &query->sides[number];
    struct store *store = &query->store;
    ssjoin_error *error = &query->error;
    struct text scratch = {0};
    bool ok = column->offsets.size || area_push(store, &column->offsets, 0, error);
    struct paging paging = {0};
    for (u64 row = 0, since_trim = 0; ok && row < (u64)batch->length; row++) {
        struct arrow_value value = batch_value(side, batch, column, row);
        struct span string;
        if (value.type && value.type->kind == ARROW_STRING) {
            string = arrow_bytes(value);
            string.size -= side->table.gap;
        } else {
            scratch.length = 0;
            ok = (convert_value(query, column, value, &scratch) ||
                  refuse_record(SSJOIN_ERROR_TYPE, number, side->count + row, error,
                                "the bytes of column '%s' are not UTF-8", column->name)) &&
                 (!scratch.failed || error_no_memory(error));
            string = (struct span){scratch.bytes, scratch.length};
        }
        if (row % PROGRESS_ROWS == 0 || (!paging.trim && store->paged))
            paging = query_paging(query, false);
        paging_step(&paging, &since_trim, 2 * string.size);
        ok = ok && area_append(store, &column->bytes, string.bytes, string.size, error) &&
             area_push(store, &column->offsets, column->bytes.size, error) &&
             ((row + 1) % PROGRESS_ROWS || query_progress(query, "read"));
    }
    free(scratch.bytes);
    return ok;
}

/* Strings are used where they lie, unless a null has bytes. */
static bool borrow(ssjoin_query *query, const struct side *side, const struct ArrowArray *batch,
                   struct query_column *column)
{
    const struct arrow_type *type = &side->type.children[column->path[0]];
    const struct ArrowArray *array = batch->children[column->path[0]];
    u64 first = (u64)(batch->offset + array->offset);
    u64 count = (u64)batch->length;
    if (type->kind != ARROW_STRING || type->layout != ARROW_OFFSETS)
        return false;
    for (u64 row = 0; array->null_count && row < count; row++)
        if (arrow_is_null(array, (u64)batch->offset + row) &&
            arrow_list_range((struct arrow_value){type, array, first + row}).size)
            return false;
    column->strings = (ssjoin_column){array->buffers[2] ? array->buffers[2] : "",
                                      (const u64 *)array->buffers[1] + first, side->table.gap};
    if (type->width == sizeof(u64))
        return true;
    u64 *wide = store_allocate(&query->store, count + 1, sizeof *wide, &query->error);
    for (u64 i = 0; wide && i <= count; i++)
        wide[i] = ((const u32 *)array->buffers[1])[first + i];
    column->strings.offsets = wide;
    return true;
}

/* Moves the batch, if anything points into it. */
static bool take_batch(ssjoin_query *query, u32 number, struct ArrowArray *batch, bool is_only)
{
    struct side *side = &query->sides[number];
    bool is_needed = false;
    if (batch->n_children != (int64_t)side->type.child_count)
        return error_misuse(&query->error, "a batch of %s does not fit its schema",
                            side->table.name);
    for (u32 i = 0; i < side->column_count && query_ok(query); i++) {
        struct query_column *column = &side->columns[i];
        if (column->form == FORM_TYPED || (is_only && borrow(query, side, batch, column)))
            is_needed = true;
        else
            convert(query, number, batch, column);
    }
    if (is_needed) {
        if (!array_reserve(&side->batches, &side->batch_capacity, side->batch_count + 1,
                           sizeof *batch) ||
            !array_reserve(&side->batch_starts, &side->start_capacity, side->batch_count + 1,
                           sizeof(u64)))
            return error_no_memory(&query->error);
        side->batch_starts[side->batch_count] = side->count;
        side->batches[side->batch_count++] = *batch;
        batch->release = NULL;
    }
    side->count += (u64)batch->length;
    return query_progress(query, "read");
}

/* Passes over empty batches. At the end, and after a failure, the batch is a released one. */
static void next_batch(ssjoin_query *query, struct side *side, struct ArrowArray *batch)
{
    struct ArrowArrayStream *stream = &side->stream;
    for (*batch = (struct ArrowArray){0}; query_ok(query); batch->release(batch)) {
        if (stream->get_next(stream, batch) != 0) {
            const char *reason = stream->get_last_error(stream);
            batch->release = NULL;
            error_set(&query->error, SSJOIN_ERROR_IO, "cannot read %s: %s", side->table.name,
                      reason ? reason : "its stream failed");
        }
        if (!batch->release || batch->length)
            return;
    }
}

static bool read_columns(ssjoin_query *query, u32 number)
{
    static const u64 no_offsets[1] = {0};
    struct side *side = &query->sides[number];
    struct ArrowArray batch;
    struct ArrowArray next;
    for (next_batch(query, side, &batch); batch.release; batch = next) {
        next_batch(query, side, &next);
        take_batch(query, number, &batch, side->count == 0 && !next.release);
        ARROW_RELEASE(&batch);
    }
    for (struct query_column *c = side->columns; c < side->columns + side->column_count; c++) {
        area_fit(&query->store, &c->bytes);
        area_fit(&query->store, &c->offsets);
        if (!c->strings.offsets)
            c->strings =
                (ssjoin_column){c->bytes.bytes ? c->bytes.bytes : "",
                                c->offsets.size ? area_numbers(&c->offsets) : no_offsets, 0};
    }
    return query_ok(query);
}

/* ---- From columns to an input ---- */

struct joining {
    struct column_list columns;
    ssjoin_names missing;
    bool may_be_missing[UINT8_MAX + 1]; /* by mark_of, which rules nearly all values out at once */
};

/* Of a trimmed value. */
static u8 mark_of(struct span value)
{
    return value.size
               ? (u8)((u8)value.bytes[0] + 37U * (u8)value.bytes[value.size - 1] + value.size)
               : 0;
}

static size_t join_values(const void *context, u64 row, char *out)
{
    const struct joining *joining = context;
    size_t length = 0;
    for (u32 i = 0; i < joining->columns.count; i++) {
        struct span value = column_string(&joining->columns.items[i]->strings, row);
        if (value.size == 0 || (joining->may_be_missing[mark_of(span_trim(value))] &&
                                span_is_among(value, joining->missing)))
            continue;
        length += put_string((struct span){" ", length > 0}, out ? out + length : NULL);
        length += put_string(value, out ? out + length : NULL);
    }
    return length;
}

/* The columns' values that are not missing, between spaces. That is a copy only if it must be. */
static ssjoin_column join_columns(ssjoin_query *query, u64 count, struct column_list columns,
                                  ssjoin_names missing)
{
    struct joining joining = {columns, .missing = missing};
    for (u32 i = 0; i < missing.count; i++)
        joining.may_be_missing[mark_of(span_of(missing.items[i]))] = true;
    ssjoin_column first = columns.items[0]->strings;
    struct string_maker maker = {join_values, &joining, .paging = query_paging(query, false)};
    if (columns.count == 1 &&
        (missing.count == 0 || strings_measure(&maker, query_pool(query, count), count) ==
                                   first.offsets[count] - first.offsets[0] - count * first.gap))
        return first;
    return strings_make(maker, query_pool(query, count), count, &query->store, NULL, &query->error);
}

static void trim(void *query)
{
    struct paging paging = query_paging(query, false);
    paging.trim(paging.user);
}

/* The compared columns apart, or NULL. Plain lines are only a text, in which no word is missing. */
static const ssjoin_column *list_fields(ssjoin_query *query, const struct side *side)
{
    if (!ASKED(&query->plan, LINK) || side->table.kind == SSJOIN_TABLE_LINES)
        return NULL;
    ssjoin_column *fields =
        store_allocate(&query->store, side->compared.count, sizeof *fields, &query->error);
    for (u32 i = 0; fields && i < side->compared.count; i++)
        fields[i] = side->compared.items[i]->strings;
    return fields;
}

/* The usual words are missing only in a table's values. In a key, NA is Namibia. */
static bool make_input(ssjoin_query *query, u32 number)
{
    struct side *side = &query->sides[number];
    ssjoin_names named = values_of(&query->plan.arguments, OPTION_NA);
    ssjoin_names missing =
        side->table.kind == SSJOIN_TABLE_LINES ? named : query->plan.options.missing;
    const ssjoin_column *fields = list_fields(query, side);
    /* A link does not need its columns joined, which would be a copy of them all. */
    side->text.strings =
        fields && !given(&query->plan.arguments, OPTION_TEXT) && !plan_index_path(&query->plan)
            ? fields[0]
            : join_columns(query, side->count, side->compared,
                           query->has_token_sets ? (ssjoin_names){0} : missing);
    for (u32 i = 0; i < side->keys.count; i++)
        query->keys[number][i] =
            join_columns(query, side->count, (struct column_list){&side->keys.items[i], 1}, named);
    for (u32 i = 0; i < side->required.count; i++)
        query->values[number][i] = side->required.items[i]->strings;
    query->call.inputs[number] = (ssjoin_input){.struct_size = sizeof(ssjoin_input),
                                                .count = side->count,
                                                .text = side->text.strings,
                                                .keys = query->keys[number],
                                                .key_count = side->keys.count,
                                                .user = query,
                                                .values = query->values[number],
                                                .fields = fields,
                                                .field_count = fields ? side->compared.count : 0};
    return query_ok(query);
}

bool read_tables(ssjoin_query *query)
{
    const struct query_plan *plan = &query->plan;
    ssjoin_call *call = &query->call;
    query->store = (struct store){.budget = plan_memory(plan) / 4,
                                  .directory = plan->request.temp_dir ? plan->request.temp_dir
                                                                      : system_temp_folder(),
                                  .window = plan_memory(plan) / 16,
                                  .is_lenient = !plan->request.max_memory};
    *call = (ssjoin_call){.input_count = plan->tables, .options = plan->options};
    if (query->has_token_sets && !plan_loads(plan)) {
        call->options.tokens = query->tokens_are_ids ? SSJOIN_TOKENS_INTS : SSJOIN_TOKENS_WORDS;
        call->options.keep = call->options.fold = 0;
    }
    for (u32 side = 0; side < plan->tables; side++)
        if (!read_columns(query, side) || !make_input(query, side))
            return false;
    if (plan->preference_count)
        call->options.order = order_by_preference(query);
    call->inputs[0].trim = query_paging(query, false).trim ? trim : NULL;
    return query_ok(query);
}
