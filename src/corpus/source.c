#include "corpus/source.h"

u64 run_length(const struct source *source, struct records run)
{
    if (run.count == 0)
        return 0;
    const ssjoin_column *text = &input_of(source, run.first)->text;
    const u64 *offsets = text->offsets + row_of(source, run.first);
    return offsets[run.count] - offsets[0] - text->gap;
}

struct listed {
    const struct source *source;
    struct records records;
    u32 *starts;
};

static u64 measure_chunk(void *context, struct chunk chunk)
{
    const struct listed listed = *(const struct listed *)context;
    u64 length = 0;
    for (u32 i = (u32)chunk.first; i < chunk.last; i++) {
        fetch_offsets(listed.source, listed.records, i);
        if (listed.starts)
            listed.starts[i] = (u32)(chunk.before + length);
        length += record_text(listed.source, record_at(listed.records, i)).length;
    }
    return length;
}

u64 records_length(const struct source *source, struct records records, struct pool *pool)
{
    return records.ids ? chunks_once(pool, records.count, CHUNK_RECORDS, measure_chunk,
                                     &(struct listed){source, records, NULL})
                       : run_length(source, records);
}

u64 lay_out_records(const struct source *source, struct records records, struct pool *pool,
                    u32 *starts)
{
    struct chunks chunks = chunks_of(pool, records.count, CHUNK_RECORDS);
    if (chunks.count > 1)
        chunks_run(&chunks, measure_chunk, &(struct listed){source, records, NULL});
    u64 length = chunks_run(&chunks, measure_chunk, &(struct listed){source, records, starts});
    starts[records.count] = (u32)length;
    return length;
}

void source_trim(const struct source *source)
{
    source_lock(source);
    for (int i = 0; i < 2; i++)
        if (source->inputs[i].trim)
            source->inputs[i].trim(source->inputs[i].user);
    if (source->copies)
        store_trim(source->copies);
    source_unlock(source);
}

static void trim(const void *source)
{
    source_trim(source);
}

struct paging source_paging(const struct source *source, bool is_scattered)
{
    return (struct paging){is_mapped(source) ? trim : NULL, source, source->untrimmed,
                           is_scattered};
}

bool record_error(const struct source *source, u32 record, ssjoin_error *error, const char *what)
{
    if (error->status == SSJOIN_OK) {
        error->input = record >= left_records(source);
        error->record = error->input ? right_row(source, row_of(source, record)) : record;
    }
    return error_set(error, SSJOIN_ERROR_INPUT, "%s", what);
}
