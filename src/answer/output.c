#include "answer/output.h"

#include "base/chunks.h"
#include "base/temp_file.h"
#include "measure/edits.h"

#define CHUNK_ROWS 2048

/* Left, right, similarity, confidence or edits, and the scores. */
static size_t batch_row_bytes(const struct question *question)
{
    return (4 + (size_t)question->options.requirement_count) * sizeof(u64);
}

bool output_open(struct output *output, const struct question *question,
                 const struct source *source, struct monitor *monitor, struct store *store,
                 struct bands *bands)
{
    size_t capacity =
        clamp64(question->options.max_memory / 32 / batch_row_bytes(question), KIB, 512 * KIB);
    /* A small join must not pay for huge pages. A shortlist has about as many pairs as records. */
    capacity =
        clamp64((u64)source->records * (source->right_rows ? 1 : source->records), KIB, capacity);
    u32 measure = question->rule.measure;
    u32 column_scores = question->options.requirement_count;
    *output = (struct output){
        question,
        source,
        monitor,
        has_bands(question) ? bands : NULL,
        {measure, (measure == MEASURE_TFIDF ? MAX_LIMBS : 1) + column_scores, column_scores},
        source->two_inputs ? left_records(source) : 0,
        .capacity = capacity};
    if (output->bands)
        bands_start(bands, question);
    output->store.budget = UINT64_MAX;
    output->left =
        store_allocate(&output->store, capacity, batch_row_bytes(question), &monitor->error);
    if (!output->left)
        return false;
    output->right = output->left + capacity;
    output->similarity = (double *)(output->right + capacity);
    output->confidence = is_link(question) ? output->similarity + capacity : NULL;
    if (gives_pairs(&question->options)) {
        output->edits = question->rule.edit_limit ? (u32 *)(output->similarity + capacity) : NULL;
        for (u32 i = 0; i < column_scores; i++)
            output->scores[i] = output->similarity + (2 + i) * capacity;
    }
    if (question->options.flags & SSJOIN_ALL_LEFT)
        output->has_row = store_allocate(store, left_records(source), 1, &monitor->error);
    return monitor_ok(monitor);
}

void output_close(struct output *output)
{
    store_clear(&output->store);
}

void output_flush(struct output *output)
{
    struct monitor *monitor = output->monitor;
    const ssjoin_options *options = &output->question->options;
    ssjoin_batch batch = {output->count,
                          output->left,
                          output->right,
                          output->similarity,
                          output->confidence,
                          output->edits,
                          output->scores[0] ? (const double *const *)output->scores : NULL};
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

/* Writes a row's edits and scores to a place of the batch; with no row, zeros. */
static void put_details(const struct output *output, size_t place, const struct row *row)
{
    const struct question *question = output->question;
    struct row_format format = output->format;
    if (output->edits)
        output->edits[place] = row ? row->overlap - 1 : 0;
    for (u32 i = 0; i < format.column_scores; i++) {
        const struct row *column_score = row ? &row[format.limbs - format.column_scores + i] : NULL;
        struct rule rule = question->requirements[i].rule;
        output->scores[i][place] =
            !column_score            ? 0
            : !column_score->overlap ? NAN
            : rule.edit_limit
                ? column_score->overlap - 1
                : score_value(rule.measure,
                              required_score(rule.measure, column_score->overlap,
                                             column_score->left_size, column_score->right_size));
    }
}

/* `row` is the pair's, or NULL. */
static void add_pair(struct output *output, struct pair pair, const struct row *row)
{
    put_details(output, output->count, row);
    if (output->confidence)
        output->confidence[output->count] = pair.confidence;
    output_row(output, pair.left, pair.right, pair.similarity);
}

/* Gives a row to each left record before `end` that has none. */
static void settle(struct output *output, u64 end)
{
    for (; output->settled < end; output->settled++)
        if (!output->has_row[output->settled])
            add_pair(output, (struct pair){output->settled, SSJOIN_NO_RECORD, 0, 0}, NULL);
}

static void note_left_row(struct output *output, struct pair pair)
{
    output->has_row[pair.left] = true;
    /* Such a pair is also its right record's row, and comes before that record's place. */
    if (!output->source->two_inputs && output->question->options.answer != SSJOIN_ANSWER_TOP)
        output->has_row[pair.right] = true;
    if (!in_any_order(output->question))
        settle(output, pair.left);
}

static void add_to_band(struct output *output, u32 band, struct pair pair)
{
    output->bands->at[band].pairs++;
    output->rows++;
    bands_offer(output->bands, band, pair);
}

void output_link(struct output *output, struct pair pair, struct score confidence,
                 const double *scores)
{
    if (output->bands) {
        add_to_band(output, band_of_score(output->bands, confidence), pair);
        return;
    }
    if (output->has_row)
        note_left_row(output, pair);
    for (u32 i = 0; output->scores[0] && i < output->format.column_scores; i++)
        output->scores[i][output->count] = scores[i];
    output->confidence[output->count] = pair.confidence;
    output_row(output, pair.left, pair.right, pair.similarity);
}

void output_finish(struct output *output, ssjoin_summary *summary)
{
    if (output->has_row)
        settle(output, left_records(output->source));
    output_flush(output);
    summary->rows = output->rows;
    if (output->bands)
        bands_report(output->bands, summary);
}

struct conversion {
    const struct output *output;
    const struct row *rows;
};

static u64 convert(void *context, struct chunk chunk)
{
    const struct conversion *c = context;
    const struct output output = *c->output;
    for (size_t i = chunk.first; i < chunk.last; i++) {
        struct pair pair = output_convert(&output, c->rows + i * output.format.limbs);
        output.left[output.count + i] = pair.left;
        output.right[output.count + i] = pair.right;
        output.similarity[output.count + i] = pair.similarity;
        if (output.edits || output.format.column_scores)
            put_details(&output, output.count + i, c->rows + i * output.format.limbs);
    }
    return 0;
}

void output_matches(struct output *output, const struct row *rows, size_t count, struct pool *pool)
{
    for (; count > 0 && (output->bands || output->has_row); count--, rows += output->format.limbs) {
        struct pair pair = output_convert(output, rows);
        if (output->bands) {
            add_to_band(output, band_of_row(output->bands, output->format, rows), pair);
        } else {
            note_left_row(output, pair);
            add_pair(output, pair, rows);
        }
    }
    while (count > 0) {
        size_t some = min64(count, output->capacity - output->count);
        chunks_once(pool, some, CHUNK_ROWS, convert, &(struct conversion){output, rows});
        rows += some * output->format.limbs;
        count -= some;
        output->count += some;
        if (output->count == output->capacity)
            output_flush(output);
    }
}
