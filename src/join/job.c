#include "join/job.h"

const char *const phase_names[PHASE_COUNT] = {
    "partition", "upload", "tokenize", "sets", "index", "filter", "verify", "collect", "answer",
};

void job_trim(const struct job *job)
{
    for (int i = 0; i < 2; i++)
        if (job->inputs[i].trim)
            job->inputs[i].trim(job->inputs[i].user);
}

bool record_error(const struct job *job, u32 record, ssjoin_error *error, const char *what)
{
    if (error->status == SSJOIN_OK) {
        error->input = record >= left_records(job);
        error->record = row_of(job, record);
    }
    return error_set(error, SSJOIN_ERROR_INPUT, "%s", what);
}

bool job_advance(struct job *job, enum phase phase, double progress)
{
    job->progress += progress;
    if (job->progress > job->progress_shown)
        job->progress_shown = job->progress < 1 ? job->progress : 1;
    ssjoin_progress report = {phase_names[phase], job->progress_shown};
    if (job->error.status == SSJOIN_OK && job->options.on_progress &&
        job->options.on_progress(job->options.user, &report))
        error_set(&job->error, SSJOIN_CANCELLED, "cancelled");
    return job->error.status == SSJOIN_OK;
}

void worker_enter(struct worker *worker, enum phase phase)
{
    device_finish(worker->device);
    double now = now_ms();
    worker->tally.phase_ms[worker->phase] += now - worker->phase_start;
    worker->phase = phase;
    worker->phase_start = now;
}

void worker_progress(struct worker *worker, double done)
{
    struct job *job = worker->job;
    pthread_mutex_lock(&job->lock);
    if (!job_advance(job, worker->phase, (done - worker->unit_done) * worker->unit_share))
        error_copy(&worker->device->error, &job->error);
    pthread_mutex_unlock(&job->lock);
    worker->unit_done = done;
}
