/* Gathers the answer's rows into the user's batches. */
#ifndef SSJOIN_ANSWER_OUTPUT_H
#define SSJOIN_ANSWER_OUTPUT_H

#include "answer/question.h"
#include "answer/row.h"

/* The progress at which the searches are over, and the answer starts to write. */
#define JOINED_PROGRESS 0.95

struct output {
    const struct question *question;
    struct monitor *monitor;
    struct row_format format; /* its limbs may fall, until there is a row */
    u32 first_right;          /* the record that the user knows as right row 0 */
    u64 *left;
    u64 *right;
    double *similarity;
    size_t count;
    size_t capacity;
    u64 rows;           /* delivered */
    u64 expected_rows;  /* once the searches are over, for the progress; else 0 */
    double callback_ms; /* spent in on_batch */
};

bool output_open(struct output *output, const struct question *question,
                 const struct source *source, struct monitor *monitor);
void output_close(struct output *output);

/* Delivers what is gathered, or drops it if the run has failed. */
void output_flush(struct output *output);

static inline void output_row(struct output *output, u64 left, u64 right, double similarity)
{
    output->left[output->count] = left;
    output->right[output->count] = right;
    output->similarity[output->count] = similarity;
    if (++output->count == output->capacity)
        output_flush(output);
}

/* `pool` may be NULL. */
void output_matches(struct output *output, const struct row *rows, size_t count, struct pool *pool);

#endif
