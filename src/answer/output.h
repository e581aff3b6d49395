/* Gathers the answer's rows into the user's batches, or with SSJOIN_BANDS into bands. With
 * SSJOIN_ALL_LEFT, it adds the rows of the left records that the answer leaves out. */
#ifndef SSJOIN_ANSWER_OUTPUT_H
#define SSJOIN_ANSWER_OUTPUT_H

#include "answer/bands.h"

/* The progress at which the searches are over, and the answer starts to write. */
#define JOINED_PROGRESS 0.95

struct output {
    const struct question *question;
    const struct source *source;
    struct monitor *monitor;
    struct bands *bands;      /* if the question has any */
    struct row_format format; /* its limbs may fall, until there is a row */
    u32 first_right;          /* the record that the user knows as right row 0 */
    struct store store;       /* of the batch, which stays in memory */
    u64 *left;
    u64 *right;
    double *similarity;
    double *confidence; /* of links */
    u32 *edits;
    double *scores[SSJOIN_MAX_REQUIREMENTS];
    size_t count;
    size_t capacity;
    u8 *has_row;        /* with SSJOIN_ALL_LEFT, by left record */
    u32 settled;        /* left records before this have their rows */
    u64 rows;           /* delivered, or put into bands */
    u64 expected_rows;  /* once the searches are over, for the progress; else 0 */
    double callback_ms; /* spent in on_batch */
};

/* `bands` is zeroed, and is needed only if the question has any. Close even after a failure. */
bool output_open(struct output *output, const struct question *question,
                 const struct source *source, struct monitor *monitor, struct store *store,
                 struct bands *bands);
void output_close(struct output *output);

/* Delivers what is gathered, or drops it if the run has failed. */
void output_flush(struct output *output);

/* After the answer's last row. Fills in the summary's rows and bands. */
void output_finish(struct output *output, ssjoin_summary *summary);

/* For rows that are not pairs. */
static inline void output_row(struct output *output, u64 left, u64 right, double similarity)
{
    output->left[output->count] = left;
    output->right[output->count] = right;
    output->similarity[output->count] = similarity;
    if (++output->count == output->capacity)
        output_flush(output);
}

static inline struct pair output_convert(const struct output *output, const struct row *row)
{
    return (struct pair){row->left, right_row(output->source, row->right - output->first_right),
                         row_similarity(output->format, row), 0};
}

/* These come by left record, unless they are `in_any_order`. `pool` may be NULL. */
void output_matches(struct output *output, const struct row *rows, size_t count, struct pool *pool);

/* `scores` has one for each requirement. */
void output_link(struct output *output, struct pair pair, struct score confidence,
                 const double *scores);

#endif
