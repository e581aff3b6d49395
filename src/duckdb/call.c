#include "duckdb/call.h"

#include <stdio.h>
#include <stdlib.h>

#include "duckdb/vectors.h"
#include "ssjoin_steps.h"

void print_warning(void *user, ssjoin_message_kind kind, const char *text)
{
    (void)user;
    if (kind == SSJOIN_MESSAGE_WARNING)
        (void)fprintf(stderr, "ssjoin: warning: %s\n", text);
}

static bool copy_string(struct text *copy, struct span string, ssjoin_error *error)
{
    copy->length = 0;
    text_add(copy, string.bytes, string.size);
    return !copy->failed || error_no_memory(error);
}

static bool set_option(ssjoin_query *query, char *word, ssjoin_error *error)
{
    char *value = strchr(word, '=');
    if (value)
        *value++ = '\0';
    return ssjoin_query_set(query, word, value, error) == SSJOIN_OK;
}

bool call_read(struct call *call, struct scalar_call *scalar)
{
    ssjoin_error *error = &scalar->error;
    duckdb_list_entry list = list_at(argument(scalar, 0), scalar->row);
    duckdb_vector words = duckdb_list_vector_get_child(argument(scalar, 0));
    const ssjoin_client client = {sizeof client, .on_message = print_warning};
    struct text word = {0};
    bool ok = ssjoin_query_new(&client, &call->query, error) == SSJOIN_OK;
    for (idx_t i = 0; ok && i < list.length; i++)
        ok = copy_string(i < 2 ? &call->tables[i] : &word, string_at(words, list.offset + i),
                         error) &&
             (i < 2 || set_option(call->query, word.bytes, error));
    free(word.bytes);
    ok = ok && (!call->column ||
                ssjoin_query_set(call->query, "column", call->column, error) == SSJOIN_OK);
    if (ok)
        ssjoin_query_as_parts(call->query, NULL, NULL);
    return ok &&
           ssjoin_query_check(call->query, call_tables(call), &call->request, error) == SSJOIN_OK;
}

void call_free(struct call *call)
{
    ssjoin_query_free(call->query);
    free(call->tables[0].bytes);
    free(call->tables[1].bytes);
}

/* ---- Tables ---- */

static bool move_schema(void *user, struct ArrowSchema *schema)
{
    struct ArrowSchema *own = user;
    *schema = *own;
    own->release = NULL;
    return schema->release;
}

bool call_bind_arrow(struct call *call, struct ArrowSchema schemas[2], struct ArrowArray batches[2],
                     struct ArrowSchema *result, ssjoin_error *error)
{
    struct ArrowArrayStream streams[2] = {{0}};
    ssjoin_table tables[2];
    bool ok = error->status == SSJOIN_OK;
    for (u32 side = 0; ok && side < call_tables(call); side++) {
        tables[side] =
            (ssjoin_table){sizeof *tables, &streams[side], .name = call->tables[side].bytes};
        ok = arrow_stream_init(&streams[side], &batches[side], move_schema, &schemas[side]) ||
             error_no_memory(error);
    }
    ok = ok && ssjoin_query_bind(call->query, tables, call_tables(call) == 2 ? tables + 1 : NULL,
                                 result, error) == SSJOIN_OK;
    for (u32 side = 0; side < 2; side++) {
        ARROW_RELEASE(&streams[side]);
        ARROW_RELEASE(&batches[side]);
        ARROW_RELEASE(&schemas[side]);
    }
    return ok;
}

/* Which of a table's columns the query may read; from malloc. */
static bool *project(ssjoin_query *query, u32 side, const struct ArrowSchema *schema,
                     ssjoin_error *error)
{
    u32 count = (u32)schema->n_children;
    const char **names = calloc(count + 1, sizeof *names);
    bool *used = calloc(count + 1, sizeof *used);
    for (u32 i = 0; names && i < count; i++)
        names[i] = schema->children[i]->name;
    if (!((names && used) || error_no_memory(error)) ||
        ssjoin_query_project(query, side, (ssjoin_names){names, count}, used, error) != SSJOIN_OK) {
        free(used);
        used = NULL;
    }
    free(names);
    return used;
}

/* Makes the field a column of nulls. */
static bool leave_out(struct ArrowSchema *field, u64 rows, struct ArrowArray *array)
{
    struct ArrowSchema old = *field;
    bool ok = arrow_schema_init(field, "n", old.name, 0) && arrow_array_init(array, rows, 0, 0);
    old.release(&old);
    return ok;
}

/* `list` is of structs with some of the schema's columns. Their own types replace the schema's. */
static bool export_rows(duckdb_vector list, idx_t row, const bool *used, struct ArrowSchema *schema,
                        struct ArrowArray *batch, ssjoin_error *error)
{
    duckdb_vector rows = duckdb_list_vector_get_child(list);
    idx_t count = duckdb_list_vector_get_size(list);
    struct ArrowSchema own = {0};
    bool ok = export_row_type(rows, &own, error) &&
              arrow_array_init(batch, list_at(list, row).length, 1, (size_t)schema->n_children);
    batch->offset = (int64_t)list_at(list, row).offset;
    for (int64_t i = 0, next = 0; ok && i < schema->n_children; i++) {
        struct ArrowSchema *field = schema->children[i];
        bool has_it = next < own.n_children && strcmp(own.children[next]->name, field->name) == 0;
        if (has_it && used[i]) {
            field->release(field);
            ok = move_schema(own.children[next], field) &&
                 export_values(duckdb_struct_vector_get_child(rows, (idx_t)next), count,
                               batch->children[i]);
        } else {
            ok = leave_out(field, count, batch->children[i]);
        }
        next += has_it;
    }
    ARROW_RELEASE(&own);
    return ok || error_no_memory(error);
}

static bool is_list(duckdb_vector vector)
{
    duckdb_logical_type type = duckdb_vector_get_column_type(vector);
    duckdb_type id = duckdb_get_type_id(type);
    duckdb_destroy_logical_type(&type);
    return id == DUCKDB_TYPE_LIST;
}

bool call_bind(struct call *call, struct scalar_call *scalar, idx_t first,
               struct ArrowSchema *result)
{
    ssjoin_error *error = &scalar->error;
    struct ArrowSchema schemas[2] = {{0}};
    struct ArrowArray batches[2] = {{0}};
    for (u32 side = 0; side < call_tables(call) && !error->status; side++, first += 2) {
        duckdb_vector rows = argument(scalar, first + 1);
        bool *used = export_row_type(argument(scalar, first), &schemas[side], error)
                         ? project(call->query, side, &schemas[side], error)
                         : NULL;
        if (used && (is_list(rows) || error_misuse(error, "expected a list of rows")))
            export_rows(rows, scalar->row, used, &schemas[side], &batches[side], error);
        free(used);
    }
    return call_bind_arrow(call, schemas, batches, result, error);
}

/* ---- Columns ---- */

bool sql_reads(struct scalar_call *scalar)
{
    ssjoin_error *error = &scalar->error;
    u32 number = (u16)integer_at(argument(scalar, 3), scalar->row);
    const char **names = malloc((number + 1) * sizeof *names);
    bool *used = calloc(number + 1, sizeof *used);
    struct text name = {0};
    struct call call = {0};
    bool ok =
        names && used && copy_string(&name, string_at(argument(scalar, 2), scalar->row), error);
    for (u32 i = 0; ok && i <= number; i++)
        names[i] = i == number ? name.bytes : "";
    if (!ok)
        error_no_memory(error);
    ok = ok && call_read(&call, scalar) &&
         ssjoin_query_project(call.query, (u32)integer_at(argument(scalar, 1), scalar->row),
                              (ssjoin_names){names + 1, number}, used + 1, error) == SSJOIN_OK;
    ((bool *)duckdb_vector_get_data(scalar->result))[scalar->row] = ok && used[number];
    call_free(&call);
    free(name.bytes);
    free(used);
    free(names);
    return ok;
}

bool sql_column(struct scalar_call *scalar)
{
    ssjoin_error *error = &scalar->error;
    struct text name = {0};
    struct ArrowSchema schema = {0};
    u32 child = 0;
    u32 depth = 0;
    bool ok = copy_string(&name, string_at(argument(scalar, 1), scalar->row), error) &&
              export_row_type(argument(scalar, 0), &schema, error) &&
              (ssjoin_find_column(&schema, name.bytes, &child, &depth) == SSJOIN_OK ||
               error_no_memory(error));
    if (depth > 1)
        ok = error_misuse(
            error,
            "in SQL, an id or a shown column must be a column of its own; select %s in a CTE",
            name.bytes);
    duckdb_vector_assign_string_element(scalar->result, scalar->row,
                                        depth ? schema.children[child]->name : OWN "row");
    ARROW_RELEASE(&schema);
    free(name.bytes);
    return ok;
}
