#include "job.h"

#include "console.h"
#include "signals.h"

#include <inttypes.h>
#include <unistd.h>

#define FIRST_TICK 250 /* ms; a quicker join shows no bar */
#define TICK 100

static bool open_output(struct job *job)
{
    const struct request *request = &job->request;
    const char *path = request->output_path;
    for (uint32_t i = 0; i < request->input_count; i++)
        if (outfile_is_input(path, request->inputs[i].path))
            return error_misuse(&job->io.error, "%s is also an input; write to another file",
                                path ? path : "standard output");
    return outfile_open(&job->output, &job->io, path);
}

/* With two inputs, each column to show must be in at least one. */
static bool check_shown_columns(struct job *job)
{
    const struct input *left = &job->inputs[0];
    const struct input *right = &job->inputs[1];
    const struct names *shows = &left->spec->shows;
    for (size_t i = 0; i < shows->count && job->request.input_count == 2; i++)
        if (!left->shows[i].offsets && !right->shows[i].offsets)
            return error_misuse(
                &job->io.error, "neither input has a column '%s' to show; %s: %s; %s: %s",
                shows->items[i], left->name, left->column_list, right->name, right->column_list);
    return true;
}

static bool read_inputs(struct job *job)
{
    double start = now_ms();
    for (uint32_t i = 0; i < job->request.input_count; i++) {
        if (input_read(&job->inputs[i], &job->io, &job->request.inputs[i]))
            continue;
        if (job->io.error.status == SSJOIN_ERROR_MEMORY)
            error_append(&job->io.error, "; a lower --max-memory moves more to temporary files");
        return false;
    }
    job->timings.read_ms = now_ms() - start;
    input_warn_of_markers(job->inputs, job->request.input_count);
    return check_shown_columns(job);
}

static int on_batch(void *user, const ssjoin_batch *batch)
{
    struct job *job = user;
    double start = now_ms();
    if (job->output.kind == OUTFILE_STREAM)
        console_clear(); /* the rows may reach the terminal, through a pipe too */
    answer_batch(&job->answer, batch);
    job->timings.write_ms += now_ms() - start;
    return job->output.failed;
}

static int on_progress(void *user, const ssjoin_progress *progress)
{
    struct job *job = user;
    double now = now_ms();
    if (now < job->next_tick)
        return 0;
    job->next_tick = now + TICK;
    console_progress(progress, (now - job->join_start) / 1e3);
    return !outfile_poll(&job->output);
}

/* What the inputs and the writer leave of the budget. */
static uint64_t library_memory(const struct job *job)
{
    uint64_t ours = store_footprint(&job->io.store) + job->answer.writer.threads * WRITER_CAPACITY;
    if (job->answer.marks)
        ours += job->inputs[0].count / 8;
    return job->io.max_memory - min64(ours, job->io.max_memory / 4 * 3);
}

static bool fail_join(struct job *job, const ssjoin_error *error)
{
    if (error->status == SSJOIN_CANCELLED)
        return false; /* the output has said why */
    if (error->status != SSJOIN_ERROR_INPUT)
        return error_copy(&job->io.error, error);
    const struct input *input = &job->inputs[error->input];
    return input_check_unchanged(input) &&
           error_set(&job->io.error, SSJOIN_ERROR_INPUT, "%s, line %" PRIu64 ": %s", input->name,
                     input_line_of_record(input, error->record), error->message);
}

static bool join(struct job *job)
{
    bool two = job->request.input_count == 2;
    if (!answer_begin(&job->answer, &job->request, &job->inputs[0], &job->inputs[two],
                      &job->output))
        return false;
    ssjoin_input left = input_for_library(&job->inputs[0]);
    ssjoin_input right = input_for_library(&job->inputs[two]);
    ssjoin_options options = job->request.join;
    options.max_memory = library_memory(job);
    options.on_batch = answer_needs_rows(&job->request) ? on_batch : NULL;
    options.on_progress = on_progress;
    options.user = job;
    options.flags = job->request.stats ? 0 : SSJOIN_MAY_SKIP;
    job->join_start = now_ms();
    job->next_tick = job->join_start + FIRST_TICK;
    ssjoin_error error;
    ssjoin_status status =
        ssjoin_run(job->driver.context, &left, two ? &right : NULL, &options, &error);
    console_clear();
    return status == SSJOIN_OK || fail_join(job, &error);
}

static bool finish(struct job *job, double job_start)
{
    const ssjoin_summary *summary = ssjoin_last_summary(job->driver.context);
    double start = now_ms();
    answer_finish(&job->answer, summary);
    if (!input_check_unchanged(&job->inputs[0]) || !input_check_unchanged(&job->inputs[1]) ||
        !outfile_commit(&job->output))
        return false;
    double now = now_ms();
    job->timings.open_ms = job->driver.open_ms;
    job->timings.write_ms += now - start;
    job->timings.total_ms = now - job_start;
    summary_print(&job->answer, summary, &job->timings);
    return true;
}

bool job_run(struct job *job)
{
    double start = now_ms();
    uint64_t asked = job->request.join.max_memory;
    io_open(&job->io, asked ? asked : ssjoin_default_max_memory(), NULL);
    signals_watch(job->inputs, &job->output);
    bool ok = open_output(job);
    if (ok)
        driver_start(&job->driver, &job->request.context);
    ok = ok && read_inputs(job) && driver_wait(&job->driver, &job->io.error) && join(job) &&
         finish(job, start);
    outfile_close(&job->output);
    return ok;
}

void job_free(struct job *job)
{
    driver_close(&job->driver);
    answer_free(&job->answer);
    input_free(&job->inputs[0]);
    input_free(&job->inputs[1]);
    io_close(&job->io);
}
