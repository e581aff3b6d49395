#include "api/run.h"

#include <stdlib.h>

#include "api/request.h"
#include "join/schedule.h"
#include "sinks/sink.h"

void report_clear(struct report *report)
{
    free(report->sink);
    free(report->devices.bytes);
    free(report->json.bytes);
    *report = (struct report){0};
}

static void write_answer(struct job *job, struct worker *workers, u32 count,
                         ssjoin_summary *summary)
{
    struct output *output = job->sink->output;
    double start = now_ms();
    /* Rows that were streamed were delivered while collecting. */
    double streaming_ms = output->callback_ms;
    workers[0].tally.phase_ms[PHASE_COLLECT] -= count == 1 ? streaming_ms : 0;
    summary->records = job->records;
    summary->empty_keys = job->empty_keys;
    for (u32 i = 0; i < count; i++)
        summary->pairs += workers[i].tally.pairs;
    if (job->sink->finish)
        job->sink->finish(job->sink, summary);
    output_flush(output);
    summary->rows = output->rows;
    workers[0].tally.phase_ms[PHASE_ANSWER] =
        now_ms() - start - (output->callback_ms - streaming_ms);
    job_advance(job, PHASE_ANSWER, 1);
}

bool run_join(struct device *const *devices, u32 count, const ssjoin_input *left,
              const ssjoin_input *right, const ssjoin_options *options, struct report *report,
              ssjoin_error *error)
{
    double start = now_ms();
    struct job job = {0};
    struct output output = {0};
    report_clear(report);
    struct worker *workers = calloc(count, sizeof *workers);
    if (!workers)
        return error_no_memory(error);
    for (u32 i = 0; i < count; i++)
        workers[i] = (struct worker){.job = &job, .device = devices[i]};
    pthread_mutex_init(&job.lock, NULL);

    if (read_options(&job, options, right != NULL) &&
        read_inputs(&job, left, right, devices[0]->pool) && output_open(&output, &job))
        job.sink = report->sink = sink_create(&job, &output);
    if (job.sink && job.error.status == SSJOIN_OK && schedule_job(&job, workers, count))
        write_answer(&job, workers, count, &report->summary);
    report->summary.join_ms = now_ms() - start - output.callback_ms;
    if (job.error.status == SSJOIN_OK && !report_statistics(report, workers, count))
        error_no_memory(&job.error);

    if (job.sink && job.sink->release)
        job.sink->release(job.sink);
    for (u32 i = 0; i < count; i++) {
        device_reset(devices[i], false);
        device_recover(devices[i]);
    }
    output_close(&output);
    store_clear(&job.store);
    pthread_mutex_destroy(&job.lock);
    free(workers);
    report->valid = job.error.status == SSJOIN_OK;
    return report->valid || error_copy(error, &job.error);
}
