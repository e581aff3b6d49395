#include "printer.h"

#include "arrow/export.h"
#include "bands.h"
#include "base/digits.h"
#include "io/selection.h"

static bool has_table(const struct printer *printer)
{
    return printer->schema.n_children && !ASKS_FOR(printer->line, SETS) &&
           !ASKS_FOR(printer->line, HISTOGRAM);
}

bool printer_begin(struct printer *printer)
{
    const struct command_line *line = printer->line;
    struct outputs *outputs = printer->outputs;
    struct outfile *answer = &outputs->files[OUTPUT_ANSWER];
    enum output_kind table = ASKS_FOR(line, DEDUP) ? OUTPUT_DROPPED : OUTPUT_ANSWER;
    if (copies_rows(line) && !outputs->has_folder &&
        !selection_check(printer->left, answer, outputs->formats[OUTPUT_ANSWER]))
        return false;
    if ((ASKS_FOR(line, COUNT) || ASKS_FOR(line, SETS)) && !writer_open(&printer->writer, answer))
        return false;
    return !has_table(printer) || table_writer_open(&printer->table, &outputs->files[table],
                                                    outputs->formats[table], &printer->schema);
}

static void write_sets(struct printer *printer, const struct ArrowArray *batch)
{
    const uint64_t *records = batch->children[0]->buffers[1];
    const uint64_t *tokens = batch->children[1]->buffers[1];
    for (int64_t i = 0; i < batch->length; i++) {
        char *out = writer_room(&printer->writer, 1 + DIGITS_MAX);
        if (printer->set_record > 0)
            *out++ = printer->set_record == records[i] + 1 ? ' ' : '\n';
        printer->set_record = records[i] + 1;
        writer_advance(&printer->writer, digits_integer(out, tokens[i] + 1));
    }
}

bool printer_batch(struct printer *printer, struct ArrowArray *batch)
{
    if (has_table(printer))
        return table_writer_write(&printer->table, batch);
    if (ASKS_FOR(printer->line, SETS)) {
        write_sets(printer, batch);
    } else {
        printer->bands = *batch; /* until a link's cut is known */
        batch->release = NULL;
    }
    return !printer->outputs->files[OUTPUT_ANSWER].failed;
}

bool printer_finish(struct printer *printer, const ssjoin_outcome *outcome)
{
    const struct command_line *line = printer->line;
    struct outputs *outputs = printer->outputs;
    struct outfile *answer = &outputs->files[OUTPUT_ANSWER];
    struct writer *writer = &printer->writer;
    if (outcome->report)
        outfile_write(&outputs->files[OUTPUT_REPORT], outcome->report, strlen(outcome->report));
    if (has_table(printer) && !table_writer_finish(&printer->table))
        return false;
    if (ASKS_FOR(line, HISTOGRAM))
        return bands_write(line, outcome, &printer->schema, &printer->bands, answer,
                           outputs->formats[OUTPUT_ANSWER]);
    if (outputs->has_folder)
        return selection_write_folder(printer->left, outcome->selection, &outputs->folder);
    if (copies_rows(line))
        return selection_write_file(printer->left, outcome->selection, answer,
                                    outputs->formats[OUTPUT_ANSWER]);
    if (ASKS_FOR(line, COUNT))
        writer_advance(writer, digits_integer(writer_room(writer, DIGITS_MAX), outcome->count));
    if (ASKS_FOR(line, COUNT) || printer->set_record > 0) {
        writer_put_byte(writer, '\n');
        writer_flush(writer);
    }
    return true;
}

void printer_free(struct printer *printer)
{
    table_writer_close(&printer->table);
    writer_close(&printer->writer);
    ARROW_RELEASE(&printer->bands);
    ARROW_RELEASE(&printer->schema);
}
