#include "query/labels.h"

#include <inttypes.h>
#include <stdlib.h>

#include "arrow/value_text.h"
#include "base/names.h"

#define CELLS 3 /* of a label: its two records, and its verdict */

const char *const record_number_names[2] = {"left_record", "right_record"};

static u32 find_child(const struct arrow_type *type, const char *name)
{
    for (u32 i = 0; type->kind == ARROW_STRUCT && i < type->child_count; i++) {
        const char *own = type->schema->children[i]->name;
        if (own && name_compare(span_of(own), span_of(name)) != NAME_DIFFERENT)
            return i;
    }
    return NONE;
}

static bool find_children(ssjoin_query *query, const struct arrow_type *type, u32 children[CELLS])
{
    static const char *const names[CELLS] = {"left", "right", "match"};
    struct label_table *labels = &query->labels;
    for (u32 i = 0; i < CELLS; i++) {
        children[i] = find_child(type, names[i]);
        if (i < 2 && children[i] == NONE) {
            children[i] = find_child(type, record_number_names[i]);
            labels->has_numbers[i] = true;
        }
        if (children[i] == NONE || !arrow_has_text(&type->children[children[i]]))
            return error_misuse(&query->error,
                                "%s has no column '%s'; labels need left, right and match",
                                labels->name.bytes, names[i]);
    }
    return true;
}

static void read_batch(struct label_table *labels, const struct arrow_type *type,
                       const u32 children[CELLS], const struct ArrowArray *batch)
{
    for (u64 row = 0; row < (u64)batch->length; row++, labels->count++) {
        for (u32 i = 0; i < CELLS; i++) {
            arrow_add_text(&labels->cells,
                           arrow_value_at(&type->children[children[i]],
                                          batch->children[children[i]], (u64)batch->offset + row),
                           false);
            text_add(&labels->ends, &(u64){labels->cells.length}, sizeof(u64));
        }
    }
}

bool labels_read(ssjoin_query *query, const char *name, struct ArrowArrayStream *stream)
{
    struct label_table *labels = &query->labels;
    struct ArrowSchema schema = {0};
    struct arrow_type type = {0};
    u32 children[CELLS] = {0};
    text_format(&labels->name, "%s", name);
    text_add(&labels->cells, "", 0);
    text_add(&labels->ends, &(u64){0}, sizeof(u64));
    int failure = stream->get_schema(stream, &schema);
    if (!failure && (labels->name.failed || !arrow_type_init(&type, &schema)))
        error_no_memory(&query->error);
    if (!failure && query_ok(query) && find_children(query, &type, children)) {
        struct ArrowArray batch;
        while (!(failure = stream->get_next(stream, &batch)) && batch.release) {
            read_batch(labels, &type, children, &batch);
            batch.release(&batch);
        }
    }
    const char *reason = failure ? stream->get_last_error(stream) : NULL;
    if (failure)
        error_set(&query->error, SSJOIN_ERROR_IO, "cannot read %s: %s", name,
                  reason ? reason : "its stream failed");
    arrow_type_free(&type);
    ARROW_RELEASE(&schema);
    return query_ok(query) &&
           (!(labels->cells.failed || labels->ends.failed) || error_no_memory(&query->error));
}

static struct span cell_of(const struct label_table *labels, u64 label, u32 i)
{
    ssjoin_column cells = {labels->cells.bytes, (const u64 *)(const void *)labels->ends.bytes, 0};
    return column_string(&cells, label * CELLS + i);
}

static bool refuse_label(ssjoin_query *query, u64 label, u32 i, const char *problem)
{
    struct span cell = cell_of(&query->labels, label, i);
    return error_misuse(&query->error, "%s, label %" PRIu64 ": '%.*s' %s", query->labels.name.bytes,
                        label + 1, (int)min64(cell.size, 200), cell.bytes, problem);
}

/* Without the quote that keeps a spreadsheet from running it, as the report and the CSV writer add
 * one. An id that had such a quote of its own has one more. */
static struct span unguarded(struct span id)
{
    size_t quotes = 0;
    while (quotes < id.size && id.bytes[quotes] == '\'')
        quotes++;
    bool is_guarded =
        quotes && quotes < id.size && id.bytes[quotes] && strchr("=+-@\t\r", id.bytes[quotes]);
    return (struct span){id.bytes + is_guarded, id.size - is_guarded};
}

/* A hash table of the ids that the labels name on one side. */
struct wanted_id {
    struct span id;
    u64 record; /* + 1 */
    bool is_repeated;
};

static struct wanted_id *slot_of(struct wanted_id *table, u64 size, struct span id)
{
    u64 slot = hash_bytes(id.bytes, id.size, 0) % size;
    while (table[slot].id.bytes &&
           (table[slot].id.size != id.size || memcmp(table[slot].id.bytes, id.bytes, id.size) != 0))
        slot = (slot + 1) % size;
    return &table[slot];
}

static bool find_ids(ssjoin_query *query, u32 i, const struct side *side, u64 *records)
{
    const struct label_table *labels = &query->labels;
    u64 size = 2 * labels->count + 1;
    struct wanted_id *table = store_allocate(&query->store, size, sizeof *table, &query->error);
    if (!table)
        return false;
    for (u64 label = 0; label < labels->count; label++) {
        struct span id = unguarded(cell_of(labels, label, i));
        slot_of(table, size, id)->id = id;
    }
    struct text scratch = {0};
    for (u64 record = 0; record < side->count; record++) {
        struct wanted_id *wanted =
            slot_of(table, size, side_text(side, side->id, record, &scratch));
        wanted->is_repeated |= wanted->id.bytes && wanted->record;
        wanted->record = wanted->id.bytes ? record + 1 : 0;
    }
    free(scratch.bytes);
    for (u64 label = 0; label < labels->count && !scratch.failed; label++) {
        const struct wanted_id *found = slot_of(table, size, unguarded(cell_of(labels, label, i)));
        if (!found->record || found->is_repeated)
            return refuse_label(query, label, i,
                                found->record ? "is the id of several records of "
                                              : "is the id of no record of ") ||
                   error_append(&query->error, "%s", side->table.name);
        records[label] = found->record - 1;
    }
    return !scratch.failed || error_no_memory(&query->error);
}

static bool find_numbers(ssjoin_query *query, u32 i, const struct side *side, u64 *records)
{
    const struct label_table *labels = &query->labels;
    u64 first = labels->has_numbers[i] || query->client.spells_flags;
    for (u64 label = 0; label < labels->count; label++) {
        struct span cell = span_trim(cell_of(labels, label, i));
        u64 number = span_is(cell, "0") ? 0 : name_as_number(cell);
        if ((number == 0 && !span_is(cell, "0")) || number < first || number - first >= side->count)
            return refuse_label(query, label, i, "is not the number of a record of ") ||
                   error_append(&query->error, "%s; if it is an id, give %s", side->table.name,
                                SPELLED(&query->plan.arguments, OPTION_ID));
        records[label] = number - first;
    }
    return true;
}

bool labels_resolve(ssjoin_query *query, ssjoin_options *options)
{
    static const char *const verdicts[] = {"0", "1", "false", "true",  "no", "yes",
                                           "n", "y", "wrong", "right", NULL};
    const struct label_table *table = &query->labels;
    if (!given(&query->plan.arguments, OPTION_LABELS))
        return true;
    if (!table->name.bytes)
        return error_misuse(&query->error, "the query was not given its table of labels");
    u64 *records = store_allocate(&query->store, 2 * table->count, sizeof(u64), &query->error);
    ssjoin_label *labels =
        store_allocate(&query->store, table->count, sizeof *labels, &query->error);
    for (u32 i = 0; i < 2 && query_ok(query); i++) {
        const struct side *side = i ? right_side(query) : query->sides;
        (side->id && !table->has_numbers[i] ? find_ids : find_numbers)(query, i, side,
                                                                       records + i * table->count);
    }
    options->labels = labels;
    for (u64 label = 0; label < table->count && query_ok(query); label++) {
        struct span cell = span_trim(cell_of(table, label, 2));
        int verdict = find_choice(verdicts, cell.bytes, cell.size);
        if (cell.size && verdict < 0)
            return refuse_label(query, label, 2, "is neither 1 for a match nor 0 for none");
        if (!plan_has_right(&query->plan) && records[label] == records[table->count + label])
            return refuse_label(query, label, 0, "is paired with itself");
        if (cell.size)
            labels[options->label_count++] =
                (ssjoin_label){records[label], records[table->count + label], verdict % 2};
    }
    return query_ok(query);
}
