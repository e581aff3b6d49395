#include "query/storing.h"

#include <stdio.h>
#include <stdlib.h>

#include "index/change.h"
#include "query/indexing.h"
#include "query/outcome.h"
#include "query/remembered.h"

#define TYPE_NAME_SIZE 16
#define MAX_STORED (1 + MAX_USES + SSJOIN_MAX_REQUIREMENTS)

/* ---- A new index ---- */

/* Arrow's names for the types that can be had again from their text. */
static const char *type_name(const struct arrow_type *type, char text[TYPE_NAME_SIZE])
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    if (arrow_is_integer(type) && type->width <= sizeof(u64))
        (void)snprintf(text, TYPE_NAME_SIZE, "%sint%u", type->kind == ARROW_SIGNED ? "" : "u",
                       8 * type->width);
    else if (type->kind == ARROW_TIMESTAMP && !type->schema->format[strlen("tss:")])
        (void)snprintf(text, TYPE_NAME_SIZE, "timestamp[%s]", units[type->scale / 3]);
    else if (type->kind == ARROW_FLOAT)
        return type->width == 2 ? "halffloat" : type->width == 4 ? "float" : "double";
    else if (type->kind == ARROW_DATE)
        return type->width == 4 ? "date32[day]" : "date64[ms]";
    else
        return type->kind == ARROW_BOOL ? "bool" : "large_string";
    return text;
}

static ssjoin_names lasting_names(const struct side *side, struct column_list columns,
                                  ssjoin_names given_names, const char **names)
{
    for (u32 i = 0; i < given_names.count; i++)
        names[i] = lasting_name(side, columns.items[i], given_names.items[i]);
    return (ssjoin_names){names, given_names.count};
}

static bool create(ssjoin_query *query)
{
    const struct side *side = &query->sides[0];
    const char *columns[MAX_USES];
    const char *keys[MAX_USES];
    const char *values[MAX_STORED];
    const char *types[1 + MAX_STORED] = {query->has_token_sets ? TOKEN_SETS : "large_string"};
    char type_names[MAX_STORED][TYPE_NAME_SIZE];
    for (u32 i = 0; i < side->stored.count; i++) {
        values[i] = lasting_name(side, side->stored.items[i], stored_name(&side->names, i));
        types[i + 1] = type_name(side->stored.items[i]->type, type_names[i]);
    }
    struct remembered remembered = {0};
    bool ok = remembered_gather(&remembered, query);
    ssjoin_layout layout = {sizeof layout,
                            lasting_names(side, side->compared, side->names.compared, columns),
                            lasting_names(side, side->keys, side->names.keys, keys),
                            {values, side->stored.count},
                            {types, query->client.all_text ? 0 : 1 + side->stored.count},
                            side->names.id != NULL,
                            {remembered.names, remembered.count},
                            {remembered.values, remembered.count}};
    const ssjoin_options *join = &query->call.options;
    ssjoin_options options = indexing_limit(query, (ssjoin_options){.tokens = join->tokens,
                                                                    .qgram = join->qgram,
                                                                    .shingle = join->shingle,
                                                                    .keep = join->keep,
                                                                    .multiset = join->multiset,
                                                                    .fold = join->fold});
    ok = ok && ssjoin_index_new(&layout, &options, query->index, &query->error) == SSJOIN_OK;
    free(remembered.bytes.bytes);
    return ok;
}

/* ---- Batches ---- */

static ssjoin_input stored_input(const ssjoin_query *query, ssjoin_column values[SSJOIN_MAX_NAMES])
{
    const struct side *side = &query->sides[0];
    ssjoin_input records = query->call.inputs[0];
    records.values = values;
    for (u32 i = 0; i < side->stored.count; i++)
        values[i] = side->stored.items[i]->strings;
    return records;
}

/* A job can be killed and run again. A program that adds to its own index knows what it has added,
 * and replacing twice does no harm. */
static bool is_batch(const ssjoin_query *query)
{
    const struct query_plan *plan = &query->plan;
    return ASKED(plan, DEDUP) ||
           (indexing_has_file(query) && !given(&plan->arguments, OPTION_REPLACE));
}

static bool check_batch(ssjoin_query *query)
{
    const struct query_plan *plan = &query->plan;
    const struct arguments *arguments = &plan->arguments;
    ssjoin_column values[SSJOIN_MAX_NAMES];
    ssjoin_input records = stored_input(query, values);
    bool taken = false;
    u8 *chosen = store_allocate(&query->store, records.count / 8 + 1, 1, &query->error);
    if (!chosen || ssjoin_index_find_batch(*query->index, &records, chosen, &taken,
                                           &query->error) != SSJOIN_OK)
        return false;
    if (taken == given(arguments, OPTION_REPLAY)) {
        query->selection = taken ? chosen : NULL;
        return true;
    }
    refuse_record(SSJOIN_ERROR_INPUT, 0, SSJOIN_NO_RECORD, &query->error,
                  taken ? "%s already took the rows of %s, so nothing was written"
                        : "%s took no row of a batch like %s",
                  plan_index_path(plan), query->sides->table.name);
    if (!taken)
        return error_append(&query->error, "; run it without %s",
                            SPELLED(arguments, OPTION_REPLAY));
    if (ASKED(plan, DEDUP))
        return error_append(&query->error, "; to get that run's output again, add %s",
                            SPELLED(arguments, OPTION_REPLAY));
    return !indexing_layout(query)->has_id &&
           error_append(&query->error, "; to add them once more, add %s",
                        SPELLED(arguments, OPTION_FORCE));
}

/* ---- The transaction ---- */

bool storing_begin(ssjoin_query *query)
{
    const struct query_plan *plan = &query->plan;
    if (!ASKED(plan, ADD) && !ASKED(plan, REMOVE))
        return true;
    if (indexing_has_file(query) && !given(&plan->arguments, OPTION_REPLAY) &&
        ssjoin_index_begin(*query->index, &query->error) != SSJOIN_OK)
        return false;
    bool is_forced = ASKED(plan, NO_JOIN) && given(&plan->arguments, OPTION_FORCE);
    return ASKED(plan, REMOVE) || !is_batch(query) || is_forced || check_batch(query);
}

static bool remove_rows(ssjoin_query *query)
{
    const struct arguments *arguments = &query->plan.arguments;
    const struct side *side = &query->sides[0];
    ssjoin_input ids = {sizeof ids, side->count, .text = side->compared.items[0]->strings};
    return ssjoin_index_remove(*query->index, &ids,
                               given(arguments, OPTION_IF_PRESENT) ? SSJOIN_IF_PRESENT : 0,
                               &query->changed, &query->error) == SSJOIN_OK ||
           (query->error.status == SSJOIN_ERROR_INPUT &&
            error_append(&query->error, ", so nothing was removed; %s passes over such ids",
                         SPELLED(arguments, OPTION_IF_PRESENT)));
}

static bool add_rows(ssjoin_query *query, ssjoin_context *context, ssjoin_options limits)
{
    const struct query_plan *plan = &query->plan;
    ssjoin_column values[SSJOIN_MAX_NAMES];
    ssjoin_input records = stored_input(query, values);
    limits.flags = (given(&plan->arguments, OPTION_REPLACE) ? SSJOIN_REPLACE : 0) |
                   (is_batch(query) ? SSJOIN_AS_BATCH : 0);
    if (ASKED(plan, SAVE) && !create(query))
        return false;
    if (ssjoin_index_add(context, *query->index, &records, query->selection, &limits,
                         &query->error) != SSJOIN_OK)
        return query->error.status == SSJOIN_ERROR_INPUT &&
               !strncmp(query->error.message, ID_IS_HELD, strlen(ID_IS_HELD)) &&
               error_append(&query->error, "; %s replaces its record",
                            SPELLED(&plan->arguments, OPTION_REPLACE));
    query->changed = ssjoin_last_summary(context)->rows;
    if (query->changed || ASKED(plan, SAVE))
        ssjoin_index_deny(*query->index, query->sides->table.denied_modes);
    return true;
}

static bool change(ssjoin_query *query, ssjoin_context *context, const ssjoin_options *limits)
{
    return given(&query->plan.arguments, OPTION_REPLAY) ||
           (ASKED(&query->plan, REMOVE) ? remove_rows(query) : add_rows(query, context, *limits));
}

bool storing_stage(ssjoin_query *query, ssjoin_context *context, const ssjoin_options *limits)
{
    return !plan_changes(&query->plan) || !indexing_has_file(query) ||
           change(query, context, limits);
}

bool storing_commit(ssjoin_query *query, ssjoin_context *context, const ssjoin_options *limits)
{
    const struct query_plan *plan = &query->plan;
    bool is_replay = given(&plan->arguments, OPTION_REPLAY);
    bool ok = !indexing_has_file(query)
                  ? change(query, context, limits)
                  : is_replay || ssjoin_index_save(*query->index, plan_index_path(plan),
                                                   &query->error) == SSJOIN_OK;
    return ok && describe_change(
                     query, is_replay || ASKED(plan, REMOVE) ? NULL : ssjoin_last_summary(context));
}

void storing_abandon(ssjoin_query *query)
{
    if (query->own_index)
        ssjoin_index_roll_back(query->own_index, NULL);
}
