#include "answer.h"

#include "histogram.h"
#include "io/digits.h"
#include "io/rows.h"

#include <stdlib.h>

bool answer_needs_rows(const struct request *request)
{
    return !request->count && request->join.answer != SSJOIN_ANSWER_HISTOGRAM;
}

static void warn_of_other_format(const struct answer *answer, const struct outfile *output)
{
    enum file_format named = answer->request->output_format;
    enum file_format actual = answer->left->format;
    /* A table's delimiter is found by content, so CSV and TSV are not told apart here. */
    if (named && (named == FORMAT_JSONL) != (actual == FORMAT_JSONL))
        io_warn(output->io, "%s gets the rows of %s as they are, whatever its extension says",
                output->name, answer->left->name);
}

bool answer_begin(struct answer *answer, const struct request *request, const struct input *left,
                  const struct input *right, struct outfile *output)
{
    answer->request = request;
    answer->left = left;
    answer->right = right;
    if (!writer_open(&answer->writer, output))
        return false;
    if (request_copies_rows(request)) {
        if (!rows_check(left))
            return false;
        warn_of_other_format(answer, output);
        answer->marks = calloc(left->count / 8 + 1, 1);
        return answer->marks || error_no_memory(&output->io->error);
    }
    if (answer_needs_rows(request) && request->join.answer != SSJOIN_ANSWER_SETS)
        report_begin(&answer->report, &answer->writer, request, left, right);
    return true;
}

/* Marks the records to keep, but with --one-to-one those that found a partner. */
static void mark_rows(struct answer *answer, const ssjoin_batch *batch)
{
    bool marks_partner =
        answer->request->join.answer == SSJOIN_ANSWER_ONE_TO_ONE && answer->right == answer->left;
    for (size_t i = 0; i < batch->count; i++) {
        if (!answer->request->dedup || batch->left[i] == batch->right[i])
            rows_mark(answer->marks, batch->left[i]);
        if (marks_partner)
            rows_mark(answer->marks, batch->right[i]);
    }
}

static void write_sets(struct answer *answer, const ssjoin_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        char *out = writer_room(&answer->writer, 1 + DIGITS_MAX);
        if (answer->set_record > 0)
            *out++ = answer->set_record == batch->left[i] + 1 ? ' ' : '\n';
        answer->set_record = batch->left[i] + 1;
        writer_advance(&answer->writer, digits_integer(out, batch->right[i] + 1));
    }
}

void answer_batch(struct answer *answer, const ssjoin_batch *batch)
{
    if (answer->marks)
        mark_rows(answer, batch);
    else if (answer->request->join.answer == SSJOIN_ANSWER_SETS)
        write_sets(answer, batch);
    else
        report_batch(&answer->report, batch);
}

uint64_t answer_count(const struct answer *answer, const ssjoin_summary *summary)
{
    const struct request *request = answer->request;
    if (request->join.answer == SSJOIN_ANSWER_CLUSTERS)
        return summary->clusters;
    if (request->unmatched && request->join.answer == SSJOIN_ANSWER_ONE_TO_ONE)
        return answer->left->count - summary->rows * (answer->right == answer->left ? 2 : 1);
    return summary->rows;
}

void answer_finish(struct answer *answer, const ssjoin_summary *summary)
{
    const struct request *request = answer->request;
    struct writer *writer = &answer->writer;
    if (request->count) {
        uint64_t count = answer_count(answer, summary);
        writer_advance(writer, digits_integer(writer_room(writer, DIGITS_MAX), count));
        writer_put_byte(writer, '\n');
    } else if (answer->marks) {
        rows_write(writer, answer->left, answer->marks,
                   request->join.answer == SSJOIN_ANSWER_ONE_TO_ONE);
    } else if (request->join.answer == SSJOIN_ANSWER_HISTOGRAM) {
        histogram_write(writer, request, summary, answer->left, answer->right);
    } else if (answer->set_record > 0) {
        writer_put_byte(writer, '\n');
    }
    writer_flush(writer);
}

void answer_free(struct answer *answer)
{
    writer_close(&answer->writer);
    free(answer->marks);
    answer->marks = NULL;
}
