#include "answer/output.h"

#include "base/pages.h"

#define ROW_BYTES (2 * sizeof(u64) + sizeof(double))
#define PIECE_ROWS 16384 /* for a thread at a time */

bool output_open(struct output *output, const struct question *question,
                 const struct source *source, struct monitor *monitor)
{
    size_t capacity = clamp64(question->options.max_memory / 32 / ROW_BYTES, KIB, 512 * KIB);
    u32 measure = question->rule.measure;
    *output = (struct output){question,
                              monitor,
                              {measure, measure == MEASURE_TFIDF ? MAX_LIMBS : 1},
                              source->two_inputs ? left_records(source) : 0,
                              .capacity = capacity};
    output->left = pages_allocate(capacity * ROW_BYTES);
    if (!output->left)
        return error_no_memory(&monitor->error);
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
    struct monitor *monitor = output->monitor;
    const ssjoin_options *options = &output->question->options;
    ssjoin_batch batch = {output->count, output->left, output->right, output->similarity, NULL};
    output->count = 0;
    if (batch.count == 0 || !monitor_ok(monitor))
        return;
    double start = now_ms();
    if (options->on_batch && options->on_batch(options->user, &batch))
        error_set(&monitor->error, SSJOIN_CANCELLED, "cancelled");
    output->callback_ms += now_ms() - start;
    output->rows += batch.count;
    if (output->expected_rows)
        monitor_advance(monitor, phase_names[PHASE_ANSWER],
                        (1 - JOINED_PROGRESS) * (double)batch.count /
                            (double)output->expected_rows);
}

struct conversion {
    const struct output *output;
    const struct row *rows;
    size_t count;
};

static void convert(void *context, size_t piece)
{
    const struct conversion *c = context;
    const struct output output = *c->output;
    for (size_t i = piece * PIECE_ROWS; i < min64((piece + 1) * PIECE_ROWS, c->count); i++) {
        const struct row *row = c->rows + i * output.format.limbs;
        output.left[output.count + i] = row->left;
        output.right[output.count + i] = row->right - output.first_right;
        output.similarity[output.count + i] = row_similarity(output.format, row);
    }
}

void output_matches(struct output *output, const struct row *rows, size_t count, struct pool *pool)
{
    while (count > 0) {
        struct conversion conversion = {output, rows,
                                        min64(count, output->capacity - output->count)};
        pool_run(pool, divide_up(conversion.count, PIECE_ROWS), convert, &conversion);
        rows += conversion.count * output->format.limbs;
        count -= conversion.count;
        output->count += conversion.count;
        if (output->count == output->capacity)
            output_flush(output);
    }
}
