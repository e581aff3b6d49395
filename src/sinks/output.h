/* Gathers the answer's rows into the user's batches. */
#ifndef SSJOIN_SINKS_OUTPUT_H
#define SSJOIN_SINKS_OUTPUT_H

#include "join/job.h"
#include "sinks/similarity.h"

struct output {
    struct job *job;
    u64 *left;
    u64 *right;
    double *similarity;
    size_t count;
    size_t capacity;
    u64 rows;           /* delivered */
    u64 expected_rows;  /* once the join is over, for the progress; else 0 */
    double callback_ms; /* spent in on_batch */
};

bool output_open(struct output *output, struct job *job);
void output_close(struct output *output);

/* Delivers what is gathered, or drops it if the job has failed. */
void output_flush(struct output *output);

static inline void output_row(struct output *output, u64 left, u64 right, double similarity)
{
    output->left[output->count] = left;
    output->right[output->count] = right;
    output->similarity[output->count] = similarity;
    if (++output->count == output->capacity)
        output_flush(output);
}

/* `left` and `right` are records of the job. */
static inline void output_pair(struct output *output, u32 left, u32 right, struct score score)
{
    output_row(output, left, row_of(output->job, right),
               score_value(output->job->rule.measure, score));
}

static inline void output_match(struct output *output, const struct match *match)
{
    output_pair(output, match->left, match->right, score_of(output->job->rule.measure, match));
}

#endif
