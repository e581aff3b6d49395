#include "duckdb/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "arrow/value_text.h"
#include "duckdb/call.h"
#include "duckdb/contexts.h"
#include "platform/thread.h"

#define WAIT_MS 50 /* the longest that an interrupt goes unnoticed */

enum job_stage {
    JOB_NEW,
    JOB_BINDING,
    JOB_RUNNING,
    JOB_ENDED
};

struct batch {
    struct ArrowArray rows;
    struct batch *next;
};

struct job {
    /* Under the lock. */
    struct job *next;
    int64_t number;
    enum job_stage stage;
    u32 users;

    struct call call;
    struct thread thread;
    struct ArrowSchema schema;
    struct arrow_type type;
    struct batch *batches;
    u64 rows;
    const ssjoin_outcome *outcome;
    ssjoin_error error;
};

static struct mutex lock = MUTEX_INITIALIZER;
static struct condition changed = CONDITION_INITIALIZER;
static struct job *jobs;
static int64_t last_number;

/* ---- Lifetime ---- */

static void job_free(struct job *job)
{
    mutex_lock(&lock);
    struct job **place = &jobs;
    while (*place != job)
        place = &(*place)->next;
    *place = job->next;
    while (job->users)
        condition_wait(&changed, &lock);
    bool has_thread = job->stage >= JOB_RUNNING;
    mutex_unlock(&lock);
    if (has_thread) {
        ssjoin_query_cancel(job->call.query);
        thread_join(&job->thread);
    }
    for (struct batch *batch; (batch = job->batches);) {
        job->batches = batch->next;
        ARROW_RELEASE(&batch->rows);
        free(batch);
    }
    arrow_type_free(&job->type);
    ARROW_RELEASE(&job->schema);
    call_free(&job->call);
    free(job);
}

/* A statement's. A prepared one has a new job each time that it runs. */
struct owner {
    struct job *job;
    bool is_given;
};

static void owner_free(void *data)
{
    struct owner *owner = data;
    if (owner->job)
        job_free(owner->job);
    free(owner);
}

void job_bind(duckdb_bind_info info)
{
    duckdb_logical_type type = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    duckdb_bind_add_result_column(info, "job", type);
    duckdb_destroy_logical_type(&type);
    duckdb_bind_set_cardinality(info, 1, true);
    struct owner *owner = calloc(1, sizeof *owner);
    if (owner)
        duckdb_bind_set_bind_data(info, owner, owner_free);
    else
        duckdb_bind_set_error(info, "out of memory");
}

void job_init(duckdb_init_info info)
{
    struct owner *owner = duckdb_init_get_bind_data(info);
    if (owner->job)
        job_free(owner->job);
    *owner = (struct owner){.job = calloc(1, sizeof(struct job))};
    if (!owner->job) {
        duckdb_init_set_error(info, "out of memory");
        return;
    }
    mutex_lock(&lock);
    *owner->job = (struct job){.next = jobs, .number = ++last_number};
    jobs = owner->job;
    mutex_unlock(&lock);
}

void job_scan(duckdb_function_info info, duckdb_data_chunk output)
{
    struct owner *owner = duckdb_function_get_bind_data(info);
    *(int64_t *)duckdb_vector_get_data(duckdb_data_chunk_get_vector(output, 0)) =
        owner->job->number;
    duckdb_data_chunk_set_size(output, !owner->is_given);
    owner->is_given = true;
}

/* The job of an argument, if it is at a stage from `least` to `most`. It lasts until job_leave. */
static struct job *job_enter(struct scalar_call *scalar, idx_t number, enum job_stage least,
                             enum job_stage most)
{
    mutex_lock(&lock);
    struct job *job = jobs;
    while (job && !(job->number == integer_at(argument(scalar, number), scalar->row) &&
                    job->stage >= least && job->stage <= most))
        job = job->next;
    if (job) {
        job->users++;
        job->stage += job->stage == JOB_NEW;
    } else {
        error_misuse(&scalar->error, "there is no such job");
    }
    mutex_unlock(&lock);
    return job;
}

static bool job_leave(struct job *job, const struct scalar_call *scalar)
{
    mutex_lock(&lock);
    job->users--;
    condition_broadcast(&changed);
    mutex_unlock(&lock);
    return scalar->error.status == SSJOIN_OK;
}

/* ---- Running ---- */

static bool keep_batches(struct job *job, struct ArrowArrayStream *result)
{
    for (struct batch **end = &job->batches; (*end = calloc(1, sizeof **end));
         end = &(*end)->next) {
        if (result->get_next(result, &(*end)->rows) != 0 || !(*end)->rows.release)
            return true; /* the outcome has any error */
        job->rows += (u64)(*end)->rows.length;
    }
    return error_no_memory(&job->error);
}

static void *run(void *user)
{
    struct job *job = user;
    ssjoin_query *query = job->call.query;
    struct ArrowArrayStream result = {0};
    struct lent_context *lent = context_borrow(&job->call.request->devices, &job->error);
    bool ok = lent && ssjoin_query_run(query, lent->context, &result, &job->error) == SSJOIN_OK &&
              keep_batches(job, &result);
    ARROW_RELEASE(&result);
    context_return(lent);
    if (ok && ssjoin_query_outcome(query, &job->outcome, &job->error) == SSJOIN_OK &&
        ssjoin_query_get(query, "stats").count)
        (void)fprintf(stderr, "%s\n", job->outcome->json);
    mutex_lock(&lock);
    job->stage = JOB_ENDED;
    condition_broadcast(&changed);
    mutex_unlock(&lock);
    return NULL;
}

bool sql_start(struct scalar_call *scalar)
{
    struct job *job = job_enter(scalar, 1, JOB_NEW, JOB_NEW);
    if (!job)
        return false;
    ((int64_t *)duckdb_vector_get_data(scalar->result))[scalar->row] = job->number;
    if (call_read(&job->call, scalar) && call_bind(&job->call, scalar, 2, &job->schema)) {
        mutex_lock(&lock);
        if (arrow_type_init(&job->type, &job->schema) && thread_start(&job->thread, run, job))
            job->stage = JOB_RUNNING;
        else
            error_no_memory(&scalar->error);
        mutex_unlock(&lock);
    }
    return job_leave(job, scalar);
}

static bool job_succeeded(const struct job *job, ssjoin_error *error)
{
    const ssjoin_error *own = &job->error;
    if ((own->status == SSJOIN_ERROR_INPUT || own->status == SSJOIN_ERROR_TYPE) &&
        own->record != SSJOIN_NO_RECORD)
        return error_set(error, own->status, "%s, record %" PRIu64 ": %s",
                         job->call.tables[own->input].bytes, own->record, own->message);
    return own->status == SSJOIN_OK || error_copy(error, own);
}

bool sql_wait(struct scalar_call *scalar)
{
    struct job *job = job_enter(scalar, 0, JOB_RUNNING, JOB_ENDED);
    if (!job)
        return false;
    mutex_lock(&lock);
    if (job->stage != JOB_ENDED)
        condition_wait_for(&changed, &lock, WAIT_MS);
    bool has_ended = job->stage == JOB_ENDED;
    mutex_unlock(&lock);
    ((bool *)duckdb_vector_get_data(scalar->result))[scalar->row] =
        has_ended && job_succeeded(job, &scalar->error);
    return job_leave(job, scalar);
}

/* ---- The result ---- */

/* Makes the function's result a list of so many values, from *first in the vector that it returns.
 */
static duckdb_vector new_list(struct scalar_call *scalar, u64 count, idx_t *first)
{
    *first = duckdb_list_vector_get_size(scalar->result);
    if (duckdb_list_vector_reserve(scalar->result, *first + count) != DuckDBSuccess) {
        error_no_memory(&scalar->error);
        return NULL;
    }
    duckdb_list_vector_set_size(scalar->result, *first + count);
    ((duckdb_list_entry *)duckdb_vector_get_data(scalar->result))[scalar->row] =
        (duckdb_list_entry){*first, count};
    return duckdb_list_vector_get_child(scalar->result);
}

enum list_kind {
    LIST_OF_NUMBERS,
    LIST_OF_STRINGS,
    LIST_OF_ROWS
};

static void list_field(struct scalar_call *scalar, const struct job *job, u32 field,
                       enum list_kind kind)
{
    idx_t at = 0;
    duckdb_vector list = new_list(scalar, job->rows, &at);
    struct text text = {0};
    for (const struct batch *batch = job->batches; list && batch; batch = batch->next) {
        for (u64 row = 0; batch->rows.release && row < (u64)batch->rows.length; row++, at++) {
            struct arrow_value value =
                arrow_value_at(&job->type.children[field], batch->rows.children[field], row);
            if (kind == LIST_OF_ROWS) {
                ((int64_t *)duckdb_vector_get_data(list))[at] =
                    value.type ? arrow_integer(value) + 1 : 0;
            } else if (!value.type) {
                duckdb_vector_ensure_validity_writable(list);
                duckdb_validity_set_row_invalid(duckdb_vector_get_validity(list), at);
            } else if (kind == LIST_OF_STRINGS) {
                text.length = 0;
                arrow_add_text(&text, value, false);
                duckdb_vector_assign_string_element_len(list, at, text.length ? text.bytes : "",
                                                        text.length);
            } else {
                memcpy((u64 *)duckdb_vector_get_data(list) + at, arrow_bytes(value).bytes,
                       sizeof(u64));
            }
        }
    }
    if (text.failed)
        error_no_memory(&scalar->error);
    free(text.bytes);
}

/* `format` is the one that the field must have, if any. */
static bool list_named_field(struct scalar_call *scalar, const char *format)
{
    struct job *job = job_enter(scalar, 0, JOB_ENDED, JOB_ENDED);
    if (!job)
        return false;
    struct span name = string_at(argument(scalar, 1), scalar->row);
    u32 field = 0;
    while (field < job->type.child_count && !span_is(name, job->schema.children[field]->name))
        field++;
    if (field == job->type.child_count ||
        (format && strcmp(job->schema.children[field]->format, format) != 0))
        error_misuse(&scalar->error, "the result has no such column as %.*s", (int)name.size,
                     name.bytes);
    else
        list_field(scalar, job, field, format ? LIST_OF_NUMBERS : LIST_OF_STRINGS);
    return job_leave(job, scalar);
}

bool sql_integers(struct scalar_call *scalar)
{
    return list_named_field(scalar, "l");
}

bool sql_doubles(struct scalar_call *scalar)
{
    return list_named_field(scalar, "g");
}

bool sql_strings(struct scalar_call *scalar)
{
    return list_named_field(scalar, NULL);
}

static void list_selection(struct scalar_call *scalar, const ssjoin_outcome *outcome)
{
    idx_t at = 0;
    duckdb_vector list = new_list(scalar, outcome->count, &at);
    int64_t *rows = list ? duckdb_vector_get_data(list) : NULL;
    for (u64 row = 0; rows && row < outcome->left_rows; row++)
        if (arrow_bit(outcome->selection, row))
            rows[at++] = (int64_t)row + 1;
}

bool sql_rows(struct scalar_call *scalar)
{
    struct job *job = job_enter(scalar, 0, JOB_ENDED, JOB_ENDED);
    if (!job)
        return false;
    u32 side = integer_at(argument(scalar, 1), scalar->row) != 0;
    if (job->type.child_count > POSITION_FIELDS &&
        !(job->call.request->asks & SSJOIN_ASKS_HISTOGRAM))
        list_field(scalar, job, job->type.child_count - POSITION_FIELDS + side, LIST_OF_ROWS);
    else if (job->outcome && job->outcome->selection)
        list_selection(scalar, job->outcome);
    else
        error_misuse(&scalar->error, "the result has no rows");
    return job_leave(job, scalar);
}
