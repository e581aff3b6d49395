/* The public functions of a query. Each takes it through the stages that it has not had. */
#include <stdlib.h>

#include "api/request.h"
#include "query/bind.h"
#include "query/column_path.h"
#include "query/indexing.h"
#include "query/labels.h"
#include "query/naming.h"
#include "query/read.h"
#include "query/result.h"
#include "query/storing.h"
#include "query/stream.h"

ssjoin_status ssjoin_query_new(const ssjoin_client *client, ssjoin_query **query,
                               ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    ssjoin_client own;
    *query = NULL;
    if (read_sized_struct(&own, sizeof own, END_OF(ssjoin_client, user), client, "ssjoin_client",
                          &outcome))
        *query = calloc(1, sizeof **query);
    if (*query) {
        (*query)->client = own;
        (*query)->plan.arguments.spells_flags = own.spells_flags;
        (*query)->index = &(*query)->own_index;
    } else {
        error_no_memory(&outcome);
    }
    return conclude(&outcome, error);
}

void ssjoin_query_free(ssjoin_query *query)
{
    if (!query)
        return;
    side_free(&query->sides[0], &query->store);
    side_free(&query->sides[1], &query->store);
    store_clear(&query->store);
    pool_destroy(query->pool);
    ssjoin_index_free(query->own_index);
    arguments_free(&query->plan.arguments);
    for (size_t i = 0; i < COUNT_OF(query->words); i++)
        free(query->words[i].bytes);
    free(query->supplied.bytes);
    free(query->labels.name.bytes);
    free(query->labels.cells.bytes);
    free(query->labels.ends.bytes);
    free(query->page.bytes);
    free(query->result);
    free(query);
}

ssjoin_status ssjoin_query_set(ssjoin_query *query, const char *name, const char *value,
                               ssjoin_error *error)
{
    enum option_id option = option_find(name);
    if (query->stage != QUERY_NEW)
        error_misuse(&query->error, "an option cannot be set once the query is checked");
    else if (option == OPTION_END)
        error_misuse(&query->error, "unknown option '%.1000s'", name);
    else
        arguments_set(&query->plan.arguments, option, value, &query->error);
    return conclude(&query->error, error);
}

ssjoin_names ssjoin_query_get(const ssjoin_query *query, const char *name)
{
    enum option_id option = option_find(name);
    return option == OPTION_END ? (ssjoin_names){0} : values_of(&query->plan.arguments, option);
}

void ssjoin_query_use_index(ssjoin_query *query, ssjoin_index **index)
{
    query->index = index;
}

void ssjoin_query_as_parts(ssjoin_query *query, const uint64_t *left, const uint64_t *right)
{
    query->has_parts = true;
    query->sides[0].positions = left;
    query->sides[1].positions = right;
}

void ssjoin_query_cancel(ssjoin_query *query)
{
    query->is_cancelled = true;
}

/* Whether the query is at that stage, which it then leaves. Fails if it is at an earlier one. */
static bool leaves(ssjoin_query *query, enum query_stage stage)
{
    static const char *const needs[] = {
        [QUERY_CHECKED] = "checked", [QUERY_BOUND] = "bound", [QUERY_ENDED] = "run"};
    if (query->stage < stage)
        error_misuse(&query->error, "the query must first be %s",
                     needs[stage] ? needs[stage] : "bound");
    if (!query_ok(query) || query->stage != stage)
        return false;
    query->stage++;
    return true;
}

static bool check(ssjoin_query *query, u32 tables)
{
    if (tables > 2 || (query->stage > QUERY_NEW && tables != query->plan.tables))
        return error_misuse(&query->error, "the query cannot have %u tables", tables);
    return leaves(query, QUERY_NEW)
               ? plan_make(&query->plan, tables, &query->error) && indexing_open(query)
               : query_ok(query);
}

ssjoin_status ssjoin_query_check(ssjoin_query *query, uint32_t tables,
                                 const ssjoin_request **request, ssjoin_error *error)
{
    check(query, tables);
    if (request)
        *request = &query->plan.request;
    return conclude(&query->error, error);
}

static bool name(ssjoin_query *query, u32 side)
{
    if (leaves(query, QUERY_CHECKED))
        name_columns(query);
    return query_ok(query) && (side < query->plan.tables ||
                               error_misuse(&query->error, "the query has no table %u", side));
}

ssjoin_status ssjoin_query_columns(ssjoin_query *query, uint32_t side,
                                   const ssjoin_columns **columns, ssjoin_error *error)
{
    *columns = name(query, side) ? &query->sides[side].wanted : NULL;
    return conclude(&query->error, error);
}

ssjoin_status ssjoin_query_project(ssjoin_query *query, uint32_t side, ssjoin_names names,
                                   bool *used, ssjoin_error *error)
{
    if (name(query, side))
        mark_used_columns(&query->sides[side].wanted, names, used);
    return conclude(&query->error, error);
}

static void take_table(ssjoin_query *query, u32 number, const ssjoin_table *table)
{
    struct side *side = &query->sides[number];
    ssjoin_table own;
    if (!read_sized_struct(&own, sizeof own, END_OF(ssjoin_table, user), table, "ssjoin_table",
                           &query->error) ||
        !own.stream || !own.stream->release) {
        error_misuse(&query->error, "a table has no stream");
    } else if (query->stage >= QUERY_BOUND || side->stream.release) {
        error_misuse(&query->error, "the query is bound already");
        own.stream->release(own.stream);
    } else {
        side->table = own;
        side->table.name = own.name ? own.name : number ? "right" : "left";
        side->stream = *own.stream;
        own.stream->release = NULL;
    }
}

static bool check_origin(ssjoin_query *query)
{
    const struct arguments *arguments = &query->plan.arguments;
    return !given(arguments, OPTION_ORIGIN) || query->sides[0].table.file_count ||
           query->sides[1].table.file_count ||
           error_misuse(&query->error, "%s applies to files, but no input is a path",
                        SPELLED(arguments, OPTION_ORIGIN));
}

ssjoin_status ssjoin_query_bind(ssjoin_query *query, const ssjoin_table *left,
                                const ssjoin_table *right, struct ArrowSchema *schema,
                                ssjoin_error *error)
{
    take_table(query, 0, left);
    if (right)
        take_table(query, 1, right);
    if (check(query, right ? 2 : 1) && name(query, 0) && leaves(query, QUERY_NAMED) &&
        check_origin(query) && bind_tables(query)) {
        query->result = result_make(query);
        if (query->result && schema && !result_schema(query, schema))
            ARROW_RELEASE(schema);
        if (!query->result || (schema && !schema->release))
            error_no_memory(&query->error);
    }
    return conclude(&query->error, error);
}

ssjoin_status ssjoin_query_labels(ssjoin_query *query, struct ArrowArrayStream *stream,
                                  ssjoin_error *error)
{
    const char *name = value_of(&query->plan.arguments, OPTION_LABELS);
    if (!name || query->labels.name.bytes || query->stage >= QUERY_ENDED || !stream->release)
        error_misuse(&query->error, "a query takes one stream of labels, if that option is set");
    else if (query_ok(query))
        labels_read(query, name, stream);
    ARROW_RELEASE(stream);
    return conclude(&query->error, error);
}

static bool read_once(ssjoin_query *query)
{
    return leaves(query, QUERY_BOUND) ? read_tables(query) : query_ok(query);
}

ssjoin_status ssjoin_query_read(ssjoin_query *query, ssjoin_error *error)
{
    read_once(query);
    return conclude(&query->error, error);
}

ssjoin_status ssjoin_query_call(ssjoin_query *query, ssjoin_call **call, ssjoin_error *error)
{
    *call = read_once(query) ? &query->call : NULL;
    return conclude(&query->error, error);
}

static void produce(ssjoin_query *query, ssjoin_context *context, struct row_sink sink)
{
    if (read_once(query) &&
        (leaves(query, QUERY_READ) || error_misuse(&query->error, "a query runs once")))
        execute_join(query, context, sink);
    if (!query_ok(query))
        storing_abandon(query);
}

ssjoin_status ssjoin_query_visit(ssjoin_query *query, ssjoin_context *context,
                                 ssjoin_rows_fn *on_rows, ssjoin_error *error)
{
    produce(query, context,
            (struct row_sink){on_rows, query->client.user, query->client.borrows_rows});
    return conclude(&query->error, error);
}

ssjoin_status ssjoin_query_run(ssjoin_query *query, ssjoin_context *context,
                               struct ArrowArrayStream *result, ssjoin_error *error)
{
    *result = (struct ArrowArrayStream){0};
    if (!query->result)
        error_misuse(&query->error, "the query must first be bound");
    /* From its start, the error is the thread's. */
    if (query_ok(query) && stream_start(query, context, produce, result))
        return SSJOIN_OK;
    error_no_memory(&query->error);
    return conclude(&query->error, error);
}

ssjoin_status ssjoin_query_outcome(const ssjoin_query *query, const ssjoin_outcome **outcome,
                                   ssjoin_error *error)
{
    ssjoin_error own = query->error;
    if (query->stage < QUERY_ENDED)
        error_misuse(&own, "the query must first be run");
    *outcome = own.status == SSJOIN_OK ? &query->outcome : NULL;
    return conclude(&own, error);
}

ssjoin_status ssjoin_query_commit(ssjoin_query *query, ssjoin_context *context, ssjoin_error *error)
{
    if (query->is_cancelled)
        error_set(&query->error, SSJOIN_CANCELLED, "cancelled");
    if (ASKED(&query->plan, NO_JOIN) && query->stage < QUERY_ENDED)
        produce(query, context, (struct row_sink){0});
    if (leaves(query, QUERY_ENDED) && plan_changes(&query->plan))
        execute_commit(query, context);
    if (!query_ok(query))
        storing_abandon(query);
    return conclude(&query->error, error);
}
