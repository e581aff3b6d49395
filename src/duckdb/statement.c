/* The stable API gives a table function no table, and a scalar function only a fixed type. A second
 * connection would miss CTEs, temporary tables and uncommitted rows. So a call becomes a statement
 * that does the following, on the caller's connection:
 *
 *     gathers each table's rows into one list;
 *     starts a job with those lists;
 *     waits for it in a recursive CTE, between whose steps DuckDB looks for an interrupt;
 *     unnests its columns, and picks ids and shown columns from the lists, so they keep their
 * types.
 */
#include "duckdb/statement.h"

#include <stdlib.h>

#include "arrow/export.h"
#include "duckdb/call.h"
#include "duckdb/job.h"

static void add_quoted(struct text *sql, char quote, struct span text)
{
    text_add(sql, &quote, 1);
    for (size_t i = 0; i < text.size; i++)
        for (int copies = text.bytes[i] == quote ? 2 : 1; copies > 0; copies--)
            text_add(sql, &text.bytes[i], 1);
    text_add(sql, &quote, 1);
}

/* Dots separate its parts, and a part may be in double quotes. Nothing else has a meaning. */
static void add_table_name(struct text *sql, const char *name)
{
    do {
        size_t end = 0;
        while (name[end] == '"' && strchr(name + end + 1, '"'))
            end = (size_t)(strchr(name + end + 1, '"') - name) + 1;
        if (end && (!name[end] || name[end] == '.')) {
            text_add(sql, name, end);
        } else {
            end = strcspn(name, ".");
            add_quoted(sql, '"', (struct span){name, end});
        }
        name += end;
        text_add(sql, name, *name == '.');
    } while (*name++);
}

static void add_call(struct text *sql, const struct scalar_call *scalar)
{
    duckdb_list_entry list = list_at(argument(scalar, 0), scalar->row);
    for (idx_t i = 0; i < list.length; i++) {
        text_format(sql, i ? ", " : "[");
        add_quoted(sql, '\'',
                   string_at(duckdb_list_vector_get_child(argument(scalar, 0)), list.offset + i));
    }
    text_format(sql, "]");
}

/* A CTE of one row: a null of the table's rows, and the list. Threads fill a list in any order, and
 * sorting it by its row numbers afterwards takes half the time of list(... ORDER BY ...). */
static void add_gathering(struct text *sql, const struct scalar_call *scalar,
                          const struct call *call, u32 side)
{
    text_format(sql, OWN "%u AS MATERIALIZED (SELECT (SELECT " OWN "table FROM ", side);
    add_table_name(sql, call->tables[side].bytes);
    text_format(sql,
                " " OWN "table LIMIT 0) AS kind%u, "
                "list_select(l, list_grade_up(list_transform(l, lambda r: r." OWN
                "row))) AS rows%u "
                "FROM (SELECT list(r) AS l FROM (SELECT struct_pack(*COLUMNS(",
                side, side);
    if (side == 0 && call->request->asks & SSJOIN_ASKS_OWN_ROWS) {
        text_format(sql, "*");
    } else {
        text_format(sql, "lambda c, i: c = '" OWN "row' OR " OWN "reads(");
        add_call(sql, scalar);
        text_format(sql, ", %u, c, i)", side);
    }
    text_format(sql, ")) AS r FROM (SELECT *, row_number() OVER () AS " OWN "row FROM ");
    add_table_name(sql, call->tables[side].bytes);
    text_format(sql, ")))), ");
}

static void add_job(struct text *sql, const struct scalar_call *scalar, u32 right)
{
    text_format(sql, OWN "waiting(job, done) AS (SELECT " OWN "start(");
    add_call(sql, scalar);
    text_format(sql,
                ", job, kind0, rows0, kind%u, rows%u), false FROM " OWN "job(), " OWN
                "0%s UNION ALL "
                "SELECT job, " OWN "wait(job) FROM " OWN "waiting WHERE NOT done) ",
                right, right, right ? ", " OWN "1" : "");
}

/* ---- The result's columns ---- */

/* The tables' columns are not known yet, so this binds to tables that have just the named ones. The
 * result then has every column that it can have. */
static bool bind_to_names(struct call *call, struct ArrowSchema *result, ssjoin_error *error)
{
    struct ArrowSchema schemas[2] = {{0}};
    struct ArrowArray batches[2] = {{0}};
    const ssjoin_columns *wanted = NULL;
    for (u32 side = 0; side < call_tables(call) && !error->status; side++) {
        if (ssjoin_query_columns(call->query, side, &wanted, error) != SSJOIN_OK)
            break;
        u32 first = wanted->needs_all;
        bool ok = arrow_schema_init(&schemas[side], "+s", "", first + wanted->names.count);
        for (u32 i = 0; ok && i < first + wanted->names.count; i++)
            ok = arrow_schema_init(schemas[side].children[i], "U",
                                   i < first ? "" : wanted->names.items[i - first], 0);
        if (!ok)
            error_no_memory(error);
    }
    return call_bind_arrow(call, schemas, batches, result, error);
}

/* Whether a table has only the one column that it may need is left to the job. */
static bool read_call(struct call *call, struct scalar_call *scalar)
{
    const ssjoin_columns *wanted = NULL;
    if (!call_read(call, scalar) ||
        ssjoin_query_columns(call->query, 0, &wanted, &scalar->error) != SSJOIN_OK)
        return false;
    if (!wanted->needs_only || wanted->needs_all)
        return true;
    call_free(call);
    *call = (struct call){.column = OWN "only"};
    return call_read(call, scalar);
}

static void add_own_name(struct text *sql, u32 table, struct span column)
{
    text_format(sql, OWN "column(cast_to_type(NULL, kind%u), ", table);
    add_quoted(sql, '\'', column);
    text_format(sql, ")");
}

/* Only one table need have a shown column. A constant chooses between a struct with the column and
 * one without, since nothing else can make a SELECT's columns depend on its input's. */
static void add_table_column(struct text *sql, const struct ArrowSchema *field, u32 right)
{
    struct span column = arrow_metadata(field, ARROW_COLUMN_KEY);
    u32 side = arrow_metadata_is(field, ARROW_SIDE_KEY, "1");
    text_format(sql, "unnest(struct_extract({'has': struct_pack(");
    add_quoted(sql, '"', span_of(field->name));
    /* The null that list_select gives for no row still has the members of the first. */
    text_format(sql, " := CASE WHEN record%u IS NOT NULL THEN struct_extract(record%u, ", side,
                side);
    add_own_name(sql, side & right, column);
    text_format(sql, ") END), 'lacks': {'" OWN "none': 0}}, if(");
    add_own_name(sql, side & right, column);
    text_format(sql, " = '" OWN "row', 'lacks', 'has'))), ");
}

/* Writes the SELECT list, and that of the subquery that it reads. */
static void add_columns(struct text *outer, struct text *inner, const struct ArrowSchema *result,
                        u32 right)
{
    bool has_records[2] = {false, false};
    for (int64_t i = 0; i < result->n_children - POSITION_FIELDS; i++) {
        const struct ArrowSchema *field = result->children[i];
        if (arrow_metadata(field, ARROW_COLUMN_KEY).bytes) {
            has_records[arrow_metadata_is(field, ARROW_SIDE_KEY, "1")] = true;
            add_table_column(outer, field, right);
            continue;
        }
        text_format(inner, "unnest(" OWN "%s(job, ",
                    *field->format == 'l'   ? "integers"
                    : *field->format == 'g' ? "doubles"
                                            : "strings");
        add_quoted(inner, '\'', span_of(field->name));
        text_format(inner, ")) AS value%d, ", (int)i);
        text_format(outer, "value%d AS ", (int)i);
        add_quoted(outer, '"', span_of(field->name));
        text_format(outer, ", ");
    }
    for (u32 side = 0; side < 2; side++)
        if (has_records[side])
            text_format(inner, "unnest(list_select(rows%u, " OWN "rows(job, %u))) AS record%u, ",
                        side & right, side, side);
}

/* Makes `sql` the call's result, unless it or the `part` that went into it found no memory. */
static void give_sql(struct scalar_call *scalar, const struct text *sql, const struct text *part)
{
    if (sql->failed || part->failed)
        error_no_memory(&scalar->error);
    else
        duckdb_vector_assign_string_element_len(scalar->result, scalar->row, sql->bytes,
                                                sql->length);
}

bool sql_statement(struct scalar_call *scalar)
{
    struct call call = {0};
    struct ArrowSchema result = {0};
    struct text sql = {0};
    struct text inner = {0};
    if (read_call(&call, scalar) && bind_to_names(&call, &result, &scalar->error)) {
        u32 right = call_tables(&call) - 1;
        text_format(&sql, "WITH RECURSIVE ");
        for (u32 side = 0; side <= right; side++)
            add_gathering(&sql, scalar, &call, side);
        add_job(&sql, scalar, right);
        text_format(&sql, "SELECT COLUMNS(lambda c: NOT starts_with(c, '" OWN "')) FROM (SELECT ");
        if (call.request->asks & SSJOIN_ASKS_OWN_ROWS) {
            text_format(&sql, "unnest(record0)");
            text_format(&inner, "unnest(list_select(rows0, " OWN "rows(job, 0))) AS record0, ");
        } else {
            add_columns(&sql, &inner, &result, right);
        }
        text_format(&sql, " FROM (SELECT %s kind0%s FROM " OWN "waiting, " OWN "0%s WHERE done))",
                    inner.bytes ? inner.bytes : "", right ? ", kind1" : "",
                    right ? ", " OWN "1" : "");
        give_sql(scalar, &sql, &inner);
    }
    free(inner.bytes);
    free(sql.bytes);
    ARROW_RELEASE(&result);
    call_free(&call);
    return scalar->error.status == SSJOIN_OK;
}

/* ---- Paths ---- */

/* Lists the file that a NAME=VALUE reaches, if any, so that DuckDB takes it for no URL. */
static void add_path(struct text *sql, struct span word)
{
    const ssjoin_option *option = NULL;
    for (size_t i = 0; (option = ssjoin_option_at(i)); i++) {
        size_t size = strlen(option->name) + 1;
        if (option->type != SSJOIN_OPTION_PATH || word.size <= size ||
            word.bytes[size - 1] != '=' || strncmp(word.bytes, option->name, size - 1) != 0)
            continue;
        struct span path = {word.bytes + size, word.size - size};
        bool is_absolute = path.bytes[0] == '/' || path.bytes[0] == '\\' ||
                           (path.size > 1 && path.bytes[1] == ':');
        text_format(sql, "%s'%s' || ", sql->length ? ", " : "", is_absolute ? "" : "./");
        add_quoted(sql, '\'', path);
        if (strcmp(option->value, "FOLDER") == 0)
            text_format(sql, " || '/ssjoin-cl'");
    }
}

/* The stable API has no way to ask what DuckDB's settings allow. But glob() asks when it is bound,
 * which is before the statement opens an index. */
bool sql_permitted_statement(struct scalar_call *scalar)
{
    duckdb_list_entry list = list_at(argument(scalar, 0), scalar->row);
    struct text paths = {0};
    struct text sql = {0};
    for (idx_t i = 2; i < list.length; i++)
        add_path(&paths,
                 string_at(duckdb_list_vector_get_child(argument(scalar, 0)), list.offset + i));
    if (!paths.length && !paths.failed)
        return sql_statement(scalar);
    text_format(&sql,
                "SELECT result.* FROM (FROM system.main.glob([%s]) LIMIT 0) "
                "POSITIONAL JOIN query(" OWN "statement(",
                paths.failed ? "" : paths.bytes);
    add_call(&sql, scalar);
    text_format(&sql, ")) result");
    give_sql(scalar, &sql, &paths);
    free(paths.bytes);
    free(sql.bytes);
    return scalar->error.status == SSJOIN_OK;
}
