#include "printer.h"

#include "bands.h"
#include "base/digits.h"
#include "io/rows.h"
#include "io/sift.h"

#include <stdlib.h>

bool printer_needs_rows(const struct intent *intent)
{
    return !intent->count && !intent->histogram;
}

bool printer_begin(struct printer *printer, const struct intent *intent, const struct dataset *left,
                   const struct dataset *right, struct outfile *output)
{
    printer->intent = intent;
    printer->left = left;
    printer->right = right;
    if (!printer->folder && !writer_open(&printer->writer, output))
        return false;
    if (intent_copies_rows(intent)) {
        if (!printer->folder && !sift_check(left, output, intent->output_format))
            return false;
        printer->marks = calloc(left->all.count / 8 + 1, 1);
        return printer->marks || error_no_memory(&left->all.io->error);
    }
    return !printer_needs_rows(intent) || intent->join.answer == SSJOIN_ANSWER_SETS ||
           result_table_begin(&printer->table, &printer->writer, intent, left, right);
}

/* Marks the records to keep, but with --one-to-one those that found a partner. */
static void mark_rows(struct printer *printer, const ssjoin_batch *batch)
{
    bool marks_partner =
        printer->intent->join.answer == SSJOIN_ANSWER_ONE_TO_ONE && printer->right == printer->left;
    for (size_t i = 0; i < batch->count; i++) {
        rows_mark(printer->marks, batch->left[i]);
        if (marks_partner)
            rows_mark(printer->marks, batch->right[i]);
    }
}

static void write_sets(struct printer *printer, const ssjoin_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        char *out = writer_room(&printer->writer, 1 + DIGITS_MAX);
        if (printer->set_record > 0)
            *out++ = printer->set_record == batch->left[i] + 1 ? ' ' : '\n';
        printer->set_record = batch->left[i] + 1;
        writer_advance(&printer->writer, digits_integer(out, batch->right[i] + 1));
    }
}

void printer_batch(struct printer *printer, const ssjoin_batch *batch)
{
    for (size_t i = 0; i < batch->count && !printer->has_partner; i++)
        printer->has_partner = batch->right[i] != SSJOIN_NO_RECORD;
    if (printer->marks)
        mark_rows(printer, batch);
    else if (printer->intent->join.answer == SSJOIN_ANSWER_SETS)
        write_sets(printer, batch);
    else
        result_table_batch(&printer->table, batch);
}

uint64_t printer_count(const struct printer *printer, const ssjoin_summary *summary)
{
    const struct intent *intent = printer->intent;
    if (intent->join.answer == SSJOIN_ANSWER_CLUSTERS)
        return summary->clusters;
    if (intent->unmatched && intent->join.answer == SSJOIN_ANSWER_ONE_TO_ONE)
        return printer->left->all.count - summary->rows * (printer->right == printer->left ? 2 : 1);
    return summary->rows;
}

bool printer_finish(struct printer *printer, const ssjoin_summary *summary)
{
    const struct intent *intent = printer->intent;
    struct writer *writer = &printer->writer;
    bool dropped = intent->join.answer == SSJOIN_ANSWER_ONE_TO_ONE;
    bool ok = true;
    if (printer->folder)
        return sift_to_folder(printer->left, printer->marks, dropped, printer->folder);
    if (intent->count) {
        uint64_t count = printer_count(printer, summary);
        writer_advance(writer, digits_integer(writer_room(writer, DIGITS_MAX), count));
        writer_put_byte(writer, '\n');
    } else if (printer->marks) {
        ok = sift_to_file(printer->left, printer->marks, dropped, writer);
    } else if (intent->histogram) {
        ok = bands_write(writer, intent, summary, &printer->left->all, &printer->right->all);
    } else if (printer->set_record > 0) {
        writer_put_byte(writer, '\n');
    }
    writer_flush(writer);
    return ok;
}

void printer_free(struct printer *printer)
{
    writer_close(&printer->writer);
    free(printer->marks);
    printer->marks = NULL;
}
