#include "corpus/source.h"

u64 run_length(const struct source *source, struct records run)
{
    if (run.count == 0)
        return 0;
    if (run.ids) {
        u64 length = 0;
        for (u32 i = 0; i < run.count; i++)
            length += record_text(source, record_at(run, i)).length;
        return length;
    }
    const ssjoin_column *text = &input_of(source, run.first)->text;
    const u64 *offsets = text->offsets + row_of(source, run.first);
    return offsets[run.count] - offsets[0] - text->gap;
}

void source_trim(const struct source *source)
{
    if (source->lock)
        pthread_mutex_lock(source->lock);
    for (int i = 0; i < 2; i++)
        if (source->inputs[i].trim)
            source->inputs[i].trim(source->inputs[i].user);
    if (source->lock)
        pthread_mutex_unlock(source->lock);
}

bool record_error(const struct source *source, u32 record, ssjoin_error *error, const char *what)
{
    if (error->status == SSJOIN_OK) {
        error->input = record >= left_records(source);
        error->record = error->input ? right_row(source, row_of(source, record)) : record;
    }
    return error_set(error, SSJOIN_ERROR_INPUT, "%s", what);
}
