#include "sinks/output.h"

#include "join/schedule.h"

#define ROW_BYTES (2 * sizeof(u64) + sizeof(double))

bool output_open(struct output *output, struct job *job)
{
    size_t capacity = clamp64(job->options.max_memory / 32 / ROW_BYTES, KIB, 512 * KIB);
    *output = (struct output){.job = job, .capacity = capacity};
    output->left = pages_allocate(capacity * ROW_BYTES);
    if (!output->left)
        return error_no_memory(&job->error);
    output->right = output->left + capacity;
    output->similarity = (double *)(output->right + capacity);
    return true;
}

void output_close(struct output *output)
{
    pages_free(output->left, output->capacity * ROW_BYTES);
}

void output_flush(struct output *output)
{
    struct job *job = output->job;
    ssjoin_batch batch = {output->count, output->left, output->right, output->similarity};
    output->count = 0;
    if (batch.count == 0 || job->error.status != SSJOIN_OK)
        return;
    double start = now_ms();
    if (job->options.on_batch && job->options.on_batch(job->options.user, &batch))
        error_set(&job->error, SSJOIN_CANCELLED, "cancelled");
    output->callback_ms += now_ms() - start;
    output->rows += batch.count;
    if (output->expected_rows)
        job_advance(job, PHASE_ANSWER,
                    (1 - JOINED_PROGRESS) * (double)batch.count / (double)output->expected_rows);
}
