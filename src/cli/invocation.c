#include "invocation.h"

#include "console.h"
#include "io/selection.h"
#include "signals.h"

#include <stdio.h>

#define LEAST_IO_MEMORY (4 * MIB) /* that the readers work in */
#define LONG_COPY (256 * MIB)     /* of rows, during which a driver can end */

/* ---- Callbacks ---- */

static int on_rows(void *user, struct ArrowArray *batch)
{
    struct invocation *invocation = user;
    double start = now_ms();
    for (enum output_kind kind = 0; kind < OUTPUT_KINDS; kind++)
        if (invocation->outputs.files[kind].kind == OUTFILE_STREAM)
            console_clear(); /* the rows may reach the terminal, through a pipe too */
    bool ok = printer_batch(&invocation->printer, batch);
    invocation->write_ms += now_ms() - start;
    return !ok;
}

static int on_progress(void *user, const ssjoin_progress *progress)
{
    struct invocation *invocation = user;
    return console_progress(progress) && !outfile_poll(&invocation->outputs.files[OUTPUT_ANSWER]);
}

ssjoin_client invocation_client(struct invocation *invocation)
{
    return (ssjoin_client){
        sizeof(ssjoin_client), .spells_flags = true,          .all_text = true,
        .borrows_rows = true,  .on_message = console_message, .on_progress = on_progress,
        .user = invocation};
}

static void on_shard(void *phase, uint64_t bytes)
{
    console_advance(phase, bytes);
}

/* Starts a stage of the bar that is as long as so many inputs. With a phase, shards advance it. */
static void watch(struct invocation *invocation, const struct dataset *inputs, uint32_t count,
                  char *phase)
{
    uint64_t bytes = 0;
    for (const struct dataset *input = inputs; input < inputs + count; input++) {
        uint64_t listed = 0;
        for (size_t i = 0; i < input->listing.count; i++)
            listed += input->listing.shards[i].status.size;
        bytes += max64(listed, phase ? 0 : input->all.text.size);
    }
    invocation->io.on_shard = phase ? on_shard : NULL;
    invocation->io.user = phase;
    console_stage(bytes);
}

/* Takes a failure of the query, and words the place of a bad record. */
static bool succeeded(struct invocation *invocation, ssjoin_status status,
                      const ssjoin_error *error)
{
    console_clear();
    if (status == SSJOIN_OK || status == SSJOIN_CANCELLED) /* the output has said why */
        return status == SSJOIN_OK;
    if ((status == SSJOIN_ERROR_INPUT || status == SSJOIN_ERROR_TYPE) &&
        error->record != SSJOIN_NO_RECORD)
        return dataset_fail_record(&invocation->inputs[error->input], error->record,
                                   error->message);
    return error_copy(&invocation->io.error, error);
}

/* ---- Steps ---- */

static bool list_inputs(struct invocation *invocation)
{
    for (uint32_t i = 0; i < invocation->line.input_count; i++) {
        char text[MESSAGE_SIZE];
        if (!dataset_list(&invocation->inputs[i], &invocation->io, &invocation->line.inputs[i]))
            return false;
        if (listing_describe_left_out(&invocation->inputs[i].listing, text))
            console_notice(text);
    }
    return true;
}

static bool read_input(struct invocation *invocation, uint32_t side)
{
    struct dataset *input = &invocation->inputs[side];
    const ssjoin_columns *asked;
    ssjoin_error error;
    if (!succeeded(invocation, ssjoin_query_columns(invocation->line.query, side, &asked, &error),
                   &error))
        return false;
    /* Only beside a table or an index may a file of no known format be a plain list. */
    ssjoin_columns columns = *asked;
    columns.may_be_lines &=
        !listing_is_table(&input->listing) &&
        (invocation->line.input_count == 1 || listing_is_table(&invocation->inputs[!side].listing));
    watch(invocation, input, 1, "read");
    bool ok = dataset_read(input, &columns, side == 0 && invocation->outputs.has_folder);
    console_clear();
    return ok || (invocation->io.error.status == SSJOIN_ERROR_MEMORY &&
                  error_append(&invocation->io.error,
                               "; a lower --max-memory moves more to temporary files"));
}

/* No option of the inputs holds for it: it is a table as the report saves one. */
static bool read_labels(struct invocation *invocation)
{
    const struct input_spec spec = {.path = command_line_get(&invocation->line, "labels")};
    struct dataset labels = {0};
    struct ArrowArrayStream stream;
    ssjoin_table table;
    ssjoin_error error;
    if (!spec.path)
        return true;
    bool ok = dataset_list(&labels, &invocation->io, &spec) &&
              dataset_read(&labels, &(ssjoin_columns){.needs_all = true}, false);
    if (ok) {
        dataset_table(&labels, &table, &stream);
        ok = succeeded(invocation, ssjoin_query_labels(invocation->line.query, &stream, &error),
                       &error);
    }
    dataset_free(&labels);
    return ok;
}

static bool read_inputs(struct invocation *invocation)
{
    const struct command_line *line = &invocation->line;
    struct ArrowArrayStream streams[2];
    ssjoin_table tables[2];
    ssjoin_error error;
    double start = now_ms();
    for (uint32_t i = 0; i < line->input_count; i++)
        if (!read_input(invocation, i))
            return false;
    for (uint32_t i = 0; i < line->input_count; i++) {
        dataset_table(&invocation->inputs[i], &tables[i], &streams[i]);
        tables[i].denied_modes = invocation->io.denied;
    }
    watch(invocation, invocation->inputs, line->input_count, NULL);
    ssjoin_query_bind(line->query, tables, line->input_count == 2 ? &tables[1] : NULL,
                      &invocation->printer.schema, NULL);
    bool ok = succeeded(invocation, ssjoin_query_read(line->query, &error), &error);
    invocation->read_ms = now_ms() - start;
    return ok;
}

static bool check_unchanged(const struct invocation *invocation)
{
    return dataset_check_unchanged(&invocation->inputs[1]) &&
           dataset_check_unchanged(&invocation->inputs[0]);
}

static const ssjoin_outcome *outcome_of(const struct invocation *invocation)
{
    const ssjoin_outcome *outcome;
    ssjoin_query_outcome(invocation->line.query, &outcome, NULL);
    return outcome;
}

static void print_stats(const struct invocation *invocation)
{
    const char *json = outcome_of(invocation)->json;
    if (command_line_get(&invocation->line, "stats"))
        fprintf(stderr,
                "%.*s,\"read_ms\":%.3f,\"open_ms\":%.3f,\"write_ms\":%.3f,\"total_ms\":%.3f}\n",
                (int)strlen(json) - 1, json, invocation->read_ms, invocation->opener.open_ms,
                invocation->write_ms, now_ms() - invocation->start_ms);
}

static void print_summary(const struct invocation *invocation)
{
    const ssjoin_outcome *outcome = outcome_of(invocation);
    char text[MESSAGE_SIZE];
    snprintf(text, sizeof text, "%.1500s; %.2f s on %.500s", outcome->summary,
             (now_ms() - invocation->start_ms) / 1e3, outcome->device);
    console_remark(text);
    if (outcome->hint)
        console_remark(outcome->hint);
    if (outcome->notice)
        console_notice(outcome->notice);
}

static bool join(struct invocation *invocation)
{
    struct outputs *outputs = &invocation->outputs;
    ssjoin_error error;
    watch(invocation, invocation->inputs, invocation->line.input_count, NULL);
    if (!printer_begin(&invocation->printer) ||
        !succeeded(
            invocation,
            ssjoin_query_visit(invocation->line.query, invocation->opener.context, on_rows, &error),
            &error))
        return false;
    double start = now_ms();
    if (copies_rows(&invocation->line) && !invocation->line.request->index_path &&
        invocation->inputs->all.text.size >= LONG_COPY)
        opener_start_closing(&invocation->opener);
    /* Rows that go to a stream may reach the terminal. */
    watch(invocation, invocation->inputs, 1,
          outputs->files[OUTPUT_ANSWER].kind != OUTFILE_STREAM ? "write" : NULL);
    /* A folder's shards appear as they are written, so the inputs are checked first too. */
    if (!check_unchanged(invocation) ||
        !printer_finish(&invocation->printer, outcome_of(invocation)) ||
        !check_unchanged(invocation) || !outputs_commit(outputs))
        return false;
    console_clear();
    invocation->write_ms += now_ms() - start;
    print_summary(invocation);
    print_stats(invocation);
    return true;
}

/* Comes after any output is complete, so that a run that fails can be repeated. */
static bool store(struct invocation *invocation)
{
    const struct command_line *line = &invocation->line;
    const char *path = line->request->index_path;
    struct file_status before;
    struct file_status after;
    ssjoin_error error;
    bool existed = path_status_of(path, &before);
    watch(invocation, invocation->inputs, 1, NULL);
    if (!check_unchanged(invocation) ||
        !succeeded(invocation, ssjoin_query_commit(line->query, invocation->opener.context, &error),
                   &error))
        return ASKS_FOR(line, DEDUP) && !command_line_get(line, "replay") &&
               error_append(
                   &invocation->io.error,
                   "; the output is complete, but no row of it is in the index, so run this again");
    if (existed && path_status_of(path, &after) && after.denied & ~before.denied)
        io_warn(&invocation->io, "%s is now as private as the input; chmod shares it again", path);
    console_remark(outcome_of(invocation)->summary);
    if (ASKS_FOR(line, NO_JOIN))
        print_stats(invocation);
    return true;
}

bool invocation_run(struct invocation *invocation)
{
    const struct command_line *line = &invocation->line;
    struct outputs *outputs = &invocation->outputs;
    struct io *io = &invocation->io;
    uint64_t asked = line->request->max_memory;
    invocation->start_ms = now_ms();
    invocation->printer = (struct printer){line, outputs, .left = invocation->inputs};
    io_open(io, asked ? max64(asked, LEAST_IO_MEMORY) : ssjoin_default_max_memory(),
            line->request->temp_dir);
    io->store.is_lenient = !asked;
    signals_watch(invocation->inputs, outputs);
    bool ok = outputs_check_names(outputs, line, io) && list_inputs(invocation) &&
              outputs_open(outputs, line, invocation->inputs, io);
    bool has_device = !ASKS_FOR(line, REMOVE);
    if (ok && has_device)
        opener_start(&invocation->opener, &line->request->devices);
    if (ok && copies_rows(line))
        selection_expect(invocation->inputs, &outputs->files[OUTPUT_ANSWER]);
    ok = ok && read_labels(invocation) && read_inputs(invocation) &&
         (!has_device || opener_wait(&invocation->opener, &io->error)) &&
         (ASKS_FOR(line, NO_JOIN) || join(invocation));
    outputs_close(outputs, !ok);
    return ok && (!ASKS_FOR(line, CHANGE) || store(invocation));
}

void invocation_free(struct invocation *invocation)
{
    printer_free(&invocation->printer);
    ssjoin_query_free(invocation->line.query);
    opener_close(&invocation->opener);
    dataset_free(&invocation->inputs[0]);
    dataset_free(&invocation->inputs[1]);
    io_close(&invocation->io);
}
