#include "query/execute.h"

#include <inttypes.h>

#include "query/batch.h"
#include "query/indexing.h"
#include "query/labels.h"
#include "query/outcome.h"
#include "query/report.h"
#include "query/result.h"
#include "query/storing.h"

#define CLUSTER_ROWS 65536 /* at a time, where they have waited for their sizes */

struct execution {
    ssjoin_query *query;
    struct row_sink sink;
    ssjoin_error error; /* of a callback */
    u32 *clusters;      /* each record's, if the rows must wait for the sizes */
    u32 *sizes;
    ssjoin_options options; /* of the join that is running */
    struct query_report *report;
};

static bool hand_over(struct execution *e, bool is_made, struct ArrowArray *batch)
{
    const struct side *right = &e->query->sides[1];
    bool ok = (is_made || error_no_memory(&e->error)) &&
              (!right->is_damaged || error_copy(&e->error, &right->damage)) &&
              (!e->sink.take || !e->sink.take(e->sink.user, batch) ||
               error_set(&e->error, SSJOIN_CANCELLED, "cancelled"));
    ARROW_RELEASE(batch);
    return ok;
}

static bool deliver(struct execution *e, const ssjoin_batch *rows)
{
    struct row_range range = {rows, .count = rows->count, .sizes = e->sizes,
                              .may_borrow = e->sink.borrows};
    for (; range.first < rows->count; range.first += range.count) {
        struct ArrowArray batch;
        range.count = min64(2 * range.count, rows->count - range.first);
        if (!hand_over(e, batch_of_rows(e->query, &range, &batch), &batch))
            return false;
    }
    return true;
}

/* Whether the join's rows are those that the selection leaves out. */
static bool lists_others(const struct query_plan *plan)
{
    return ASKED(plan, ONE_TO_ONE) || plan->options.flags & SSJOIN_DROPPED;
}

static void select_rows(ssjoin_query *query, const ssjoin_batch *rows)
{
    bool marks_partner = ASKED(&query->plan, ONE_TO_ONE) && !plan_has_right(&query->plan);
    for (size_t i = 0; i < rows->count; i++) {
        arrow_set_bit(query->selection, rows->left[i]);
        if (marks_partner)
            arrow_set_bit(query->selection, rows->right[i]);
    }
}

static int on_batch(void *user, const ssjoin_batch *rows)
{
    struct execution *e = user;
    ssjoin_query *query = e->query;
    for (size_t i = 0; i < rows->count && !query->has_partner; i++)
        query->has_partner = rows->right[i] != SSJOIN_NO_RECORD;
    if (e->report)
        report_add(e->report, &e->options, rows);
    if (query->selection)
        select_rows(query, rows);
    for (size_t i = 0; e->clusters && i < rows->count; i++)
        e->sizes[e->clusters[rows->left[i]] = (u32)rows->right[i]]++;
    return query->is_cancelled || (query->result->count && !e->clusters && !deliver(e, rows));
}

static int on_progress(void *user, const ssjoin_progress *progress)
{
    const ssjoin_query *query = ((struct execution *)user)->query;
    return query->is_cancelled ||
           (query->client.on_progress && query->client.on_progress(query->client.user, progress));
}

static bool deliver_clusters(struct execution *e)
{
    ssjoin_query *query = e->query;
    u64 *records = store_allocate(&query->store, 2 * CLUSTER_ROWS, sizeof *records, &e->error);
    ssjoin_batch rows = {.left = records, .right = records ? records + CLUSTER_ROWS : NULL};
    for (u64 first = 0; records && first < query->sides[0].count; first += rows.count) {
        rows.count = min64(CLUSTER_ROWS, query->sides[0].count - first);
        for (size_t i = 0; i < rows.count; i++) {
            records[i] = first + i;
            records[CLUSTER_ROWS + i] = e->clusters[first + i];
        }
        if (!deliver(e, &rows))
            return false;
    }
    return records;
}

/* The library has what the tables, the query and an index leave of the limit. */
static ssjoin_options with_limits(struct execution *e, ssjoin_options options)
{
    const ssjoin_query *query = e->query;
    u64 limit = plan_memory(&query->plan);
    u64 held = store_footprint(&query->store) + indexing_memory(query) +
               query->sides[0].table.memory + query->sides[1].table.memory;
    options.struct_size = sizeof options;
    options.max_memory = max64(limit - min64(held, limit / 4 * 3), MIB);
    options.max_device_memory = query->plan.options.max_device_memory;
    options.temp_dir = query->plan.options.temp_dir;
    options.on_progress = on_progress;
    options.user = e;
    return options;
}

/* No front end knows the place of an index's record. */
static bool fail_join(ssjoin_query *query, const ssjoin_error *error)
{
    if (error->status == SSJOIN_ERROR_INPUT && error->input == query->plan.tables)
        return refuse_record(error->status, 0, SSJOIN_NO_RECORD, &query->error,
                             "%s, record %" PRIu64 ": %s", plan_index_path(&query->plan),
                             error->record + query->client.spells_flags, error->message);
    return error_copy(&query->error, error);
}

static bool call_join(struct execution *e, ssjoin_context *context)
{
    ssjoin_query *query = e->query;
    const ssjoin_call *call = &query->call;
    ssjoin_error error;
    return (ASKED(&query->plan, SEARCH)
                ? ssjoin_index_search(context, query->sides[1].index, call->inputs, &e->options,
                                      &error)
                : ssjoin_run(context, call->inputs,
                             call->input_count == 2 ? &call->inputs[1] : NULL, &e->options,
                             &error)) == SSJOIN_OK ||
           fail_join(query, e->error.status ? &e->error : &error);
}

static int on_reported_pairs(void *user, const ssjoin_batch *rows)
{
    struct execution *e = user;
    report_add(e->report, &e->options, rows);
    return e->query->is_cancelled;
}

/* Comes last, since a further join takes the place of the context's summary. */
static bool finish_report(struct execution *e, ssjoin_context *context)
{
    ssjoin_options asked = e->options;
    e->options.on_batch = on_reported_pairs;
    return (!report_needs_pairs(&e->options) || call_join(e, context)) &&
           report_finish(e->report, &asked, ssjoin_last_summary(context));
}

static bool join(ssjoin_query *query, ssjoin_context *context, struct row_sink sink)
{
    const struct query_plan *plan = &query->plan;
    struct execution e = {query, .sink = sink};
    u64 count = query->sides[0].count;
    if (plan_selects(plan) && !ASKED(plan, COUNT))
        query->selection = store_allocate(&query->store, count / 8 + 1, 1, &query->error);
    if (given(&plan->arguments, OPTION_SIZES) && query->result->count) {
        e.clusters = store_allocate(&query->store, count, sizeof(u32), &query->error);
        e.sizes = store_allocate(&query->store, count, sizeof(u32), &query->error);
    }
    if (given(&plan->arguments, OPTION_REPORT))
        e.report = report_start(query);
    if (!query_ok(query) || !indexing_read(query))
        return false;
    e.options = with_limits(&e, query->call.options);
    if (e.report || query->selection || (query->result->count && !ASKED(plan, HISTOGRAM)))
        e.options.on_batch = on_batch;
    if (!labels_resolve(query, &e.options) || !call_join(&e, context))
        return false;
    const ssjoin_summary *summary = ssjoin_last_summary(context);
    struct ArrowArray bands;
    if ((e.clusters && !deliver_clusters(&e)) ||
        (ASKED(plan, HISTOGRAM) && !hand_over(&e, batch_of_bands(query, summary, &bands), &bands)))
        return error_copy(&query->error, &e.error);
    for (u64 i = 0; query->selection && lists_others(plan) && i <= count / 8; i++)
        query->selection[i] ^= i < count / 8 ? UINT8_MAX : (u8)((1U << count % 8) - 1);
    return describe_join(query, summary) && (!e.report || finish_report(&e, context));
}

bool execute_join(ssjoin_query *query, ssjoin_context *context, struct row_sink sink)
{
    if (!storing_begin(query))
        return false;
    if (given(&query->plan.arguments, OPTION_REPLAY))
        return describe_replay(query);
    if (!ASKED(&query->plan, NO_JOIN) && !join(query, context, sink))
        return false;
    struct execution e = {.query = query};
    ssjoin_options limits = with_limits(&e, (ssjoin_options){0});
    return storing_stage(query, context, &limits);
}

bool execute_commit(ssjoin_query *query, ssjoin_context *context)
{
    struct execution e = {.query = query};
    ssjoin_options limits = with_limits(&e, (ssjoin_options){0});
    return storing_commit(query, context, &limits);
}
