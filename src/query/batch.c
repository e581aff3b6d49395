#include "query/batch.h"

#include <math.h>
#include <stdlib.h>

#include "arrow/builder.h"
#include "base/digits.h"
#include "query/result.h"

#define MOST_LABELLED_ROWS 65536
#define MOST_BYTES (32 * MIB) /* of strings in a batch of several rows */

/* One field of some rows. */
struct cells {
    const ssjoin_query *query;
    const struct result_field *field;
    const struct row_range *range;
};

static u64 record_at(const struct cells *c, u64 row)
{
    const ssjoin_batch *rows = c->range->rows;
    return (c->field->is_right ? rows->right : rows->left)[c->range->first + row];
}

static bool is_indexed(const struct cells *c, u64 record)
{
    return c->field->may_be_indexed && record >= c->field->side->count;
}

static u64 position_of(const struct side *side, u64 record)
{
    return side->positions ? side->positions[record] : record;
}

static size_t file_of(const ssjoin_table *table, u64 record)
{
    return range_holding(table->file_starts, table->file_count, record);
}

/* NOLINTBEGIN(clang-analyzer-core.NullDereference): a result has a field only if its rows do. */
static const double *fractions(const struct cells *c)
{
    const ssjoin_batch *rows = c->range->rows;
    const struct result_field *field = c->field;
    return (field->kind == FIELD_SIMILARITY   ? rows->similarity
            : field->kind == FIELD_CONFIDENCE ? rows->confidence
                                              : rows->scores[field->rule]) +
           c->range->first;
}

/* ---- Nulls ---- */

static bool is_null(const struct cells *c, u64 row)
{
    const struct result_field *field = c->field;
    u64 record = record_at(c, row);
    if (record == SSJOIN_NO_RECORD)
        return true;
    if (field->kind == FIELD_RULE_SCORE || field->kind == FIELD_RULE_EDITS)
        return isnan(fractions(c)[row]);
    if (field->kind == FIELD_STRINGS && !field->is_id)
        return !(is_indexed(c, record) ? field->indexed : field->column);
    return (field->kind == FIELD_FILE || field->kind == FIELD_ROW) && is_indexed(c, record);
}

static bool mark_nulls(const struct cells *c, struct ArrowArray *array)
{
    const struct query_plan *plan = &c->query->plan;
    if (!c->field->is_right ||
        !(ASKED(plan, ALL_LEFT) || plan->options.may_be_missing || c->field->may_be_indexed))
        return true;
    u8 *valid = arrow_own_buffer(array, 0, calloc(c->range->count / 8 + 1, 1));
    for (size_t row = 0; valid && row < c->range->count; row++) {
        if (is_null(c, row))
            array->null_count++;
        else
            arrow_set_bit(valid, row);
    }
    return valid;
}

/* ---- Numbers ---- */

static u64 integer_at(const struct cells *c, u64 row)
{
    const struct result_field *field = c->field;
    u64 record = record_at(c, row);
    switch (field->kind) {
    case FIELD_POSITION:
        return is_indexed(c, record) ? record - field->side->count
                                     : position_of(field->side, record);
    case FIELD_ROW:
        record = position_of(field->side, record);
        return record - field->side->table.file_starts[file_of(&field->side->table, record)];
    case FIELD_SIZE:
        return c->range->sizes[record];
    case FIELD_EDITS:
        return c->range->rows->edits[c->range->first + row];
    default:
        return (u64)fractions(c)[row];
    }
}

/* NOLINTEND(clang-analyzer-core.NullDereference) */

static bool make_numbers(const struct cells *c, struct ArrowArray *array)
{
    const struct result_field *field = c->field;
    const ssjoin_batch *rows = c->range->rows;
    size_t count = c->range->count;
    const void *ready = field->kind >= FIELD_SIMILARITY ? (const void *)fractions(c)
                        : field->kind == FIELD_POSITION && !field->side->positions
                            ? (field->is_right ? rows->right : rows->left) + c->range->first
                            : NULL;
    if (!arrow_array_init(array, count, 2, 0) || !mark_nulls(c, array))
        return false;
    array->buffers[1] = ready;
    if (ready && c->range->may_borrow && !field->may_be_indexed)
        return true;
    u64 *values = arrow_own_buffer(array, 1, malloc((count + 1) * sizeof *values));
    if (values && ready)
        memcpy(values, ready, count * sizeof *values);
    for (size_t row = 0; values && (!ready || field->may_be_indexed) && row < count; row++)
        if (!ready || is_indexed(c, values[row]))
            values[row] = arrow_is_null(array, row) ? 0 : integer_at(c, row);
    return values;
}

/* ---- Strings ---- */

static size_t make_string(const void *context, u64 row, char *out)
{
    const struct cells *c = context;
    const struct result_field *field = c->field;
    u64 record = record_at(c, row);
    if (is_null(c, row))
        return 0;
    if (field->kind == FIELD_KEPT_IN)
        return put_string(span_of(record < c->query->sides[0].count ? "input" : "index"), out);
    const ssjoin_table *table = &field->side->table;
    if (field->kind == FIELD_FILE)
        return put_string(span_of(table->files[file_of(table, position_of(field->side, record))]),
                          out);
    bool is_other = is_indexed(c, record);
    const struct query_column *column = is_other ? field->indexed : field->column;
    record -= is_other ? field->side->count : 0;
    if (column)
        return put_string(side_string(is_other ? c->query->sides + 1 : field->side, column, record),
                          out);
    char digits[DIGITS_MAX]; /* a position among ids */
    char *end = digits_integer(digits, record + c->query->client.spells_flags);
    return put_string((struct span){digits, (size_t)(end - digits)}, out);
}

/* Leaves the array unmade if they have more than *room bytes, which it lowers. */
static bool make_strings(ssjoin_query *query, const struct cells *c, u64 *room,
                         struct ArrowArray *array)
{
    size_t count = c->range->count;
    struct string_maker maker = {make_string, c, .paging = query_paging(query, true)};
    u64 size = strings_measure(&maker, query_pool(query, count), count);
    if (size > *room)
        return true;
    *room -= size;
    if (!arrow_array_init(array, count, 3, 0) || !mark_nulls(c, array))
        return false;
    u64 *offsets = arrow_own_buffer(array, 1, malloc((count + 1) * sizeof *offsets));
    char *bytes = arrow_own_buffer(array, 2, malloc(size + 1));
    if (offsets && bytes)
        strings_write(&maker, offsets, bytes);
    return offsets && bytes;
}

static bool make_typed(const struct cells *c, struct ArrowArray *array)
{
    struct arrow_builder builder;
    bool ok = arrow_builder_init(&builder, c->field->column->type);
    for (size_t row = 0; ok && row < c->range->count; row++) {
        u64 record = record_at(c, row);
        arrow_builder_add(&builder, record == SSJOIN_NO_RECORD
                                        ? (struct arrow_value){0}
                                        : side_value(c->field->side, c->field->column, record));
    }
    return arrow_builder_finish(&builder, array) && ok;
}

/* ---- Batches ---- */

/* Leaves the batch released if its strings take more than `room`. */
static bool make_batch(ssjoin_query *query, const struct row_range *range, u64 room,
                       struct ArrowArray *batch)
{
    const struct result *result = query->result;
    bool ok = arrow_array_init(batch, range->count, 1, result->count);
    for (u32 i = 0; ok && i < result->count; i++) {
        struct cells cells = {query, &result->fields[i], range};
        struct ArrowArray *array = batch->children[i];
        ok = cells.field->kind == FIELD_TYPED     ? make_typed(&cells, array)
             : cells.field->kind >= FIELD_STRINGS ? make_strings(query, &cells, &room, array)
                                                  : make_numbers(&cells, array);
        if (ok && !array->release) {
            batch->release(batch);
            break;
        }
    }
    return ok;
}

bool batch_of_rows(ssjoin_query *query, struct row_range *range, struct ArrowArray *batch)
{
    u64 room = min64(plan_memory(&query->plan) / 32, MOST_BYTES);
    for (u32 i = 0; i < query->result->count; i++)
        if (query->result->fields[i].kind >= FIELD_STRINGS)
            range->count = min64(range->count, min64(MOST_LABELLED_ROWS, room / 64));
    for (;; range->count = divide_up(range->count, 4)) {
        if (!make_batch(query, range, range->count > 1 ? room : UINT64_MAX, batch))
            return false;
        if (batch->release)
            return true;
    }
}

static bool make_examples(ssjoin_query *query, const ssjoin_summary *summary, size_t count,
                          struct ArrowArray *array)
{
    u64 *records = calloc(4 * (count + 1), sizeof *records);
    if (!records)
        return false;
    double *scores = (double *)(records + 2 * count);
    ssjoin_batch all = {0, records, records + count, scores, .confidence = scores + count};
    for (size_t band = 0; band < summary->band_count; band++) {
        const ssjoin_batch *some = summary->bands[band].examples;
        for (size_t i = 0; i < some->count; i++, all.count++) {
            records[all.count] = some->left[i];
            records[count + all.count] = some->right[i];
            scores[all.count] = some->similarity[i];
            scores[count + all.count] = some->confidence ? some->confidence[i] : 0;
        }
    }
    bool ok = make_batch(query, &(struct row_range){&all, .count = count}, UINT64_MAX, array);
    free(records);
    return ok;
}

bool batch_of_bands(ssjoin_query *query, const ssjoin_summary *summary, struct ArrowArray *batch)
{
    size_t count = summary->band_count;
    void *values[4];
    if (!arrow_array_init(batch, count, 1, COUNT_OF(values)))
        return false;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (!arrow_array_init(batch->children[i], count, 2, i == 3))
            return false;
        values[i] = arrow_own_buffer(batch->children[i], 1, calloc(count + 1, sizeof(u64)));
        if (!values[i])
            return false;
    }
    int32_t *ends = values[3];
    for (size_t i = 0; i < count; i++) {
        const ssjoin_band *band = &summary->bands[i];
        ((double *)values[0])[i] = band->low;
        ((double *)values[1])[i] = band->high;
        ((u64 *)values[2])[i] = band->pairs;
        ends[i + 1] = ends[i] + (int32_t)band->examples->count;
    }
    return make_examples(query, summary, (size_t)ends[count], batch->children[3]->children[0]);
}
