/* Folds the records into one text; see kernels/corpus/fold.cl. */
#include "corpus/steps.h"

struct folding {
    const struct builder *builder;
    struct raw_text raw;
    struct buffer *offsets;
    u32 measured; /* segments */
};

/* Measures the segments that need no more than the first `bytes` of the text. */
static void measure_arrived(void *folding, u64 bytes)
{
    struct folding *f = folding;
    struct device *device = f->builder->device;
    if (!f->offsets)
        f->offsets = buffer_new(device, 2 * (u64)f->raw.segments + 1, sizeof(u64));
    /* A segment's bytes lie before its last position, but for the rest of one character. */
    u32 ready =
        bytes == f->raw.size ? f->raw.segments : (u32)((bytes - 4) / device->tuning.segment);
    /* A launch takes about as long for one segment as for a full grid of them. */
    if (ready < f->raw.segments && ready - f->measured < device_width(device) &&
        !device->overrides.tiny)
        return;
    FOR_RANGE(device, fold_measure, f->measured, ready, 1, .raw = f->raw,
              .table = device->fold_table, .grammar = f->builder->request->tokenization.grammar,
              .counts = f->offsets, .status = f->builder->status);
    f->measured = ready;
}

static void measure_rest(struct folding *f, u32 status[STATUS_WORDS])
{
    measure_arrived(f, f->raw.size);
    scan64(f->builder->device, f->offsets, 2 * f->raw.segments);
    read_status(f->builder, status);
}

/* Measures again, with a map of the long runs of dropped characters. */
static void measure_with_map(struct folding *f, u32 status[STATUS_WORDS])
{
    struct device *device = f->builder->device;
    struct buffer *kept = words_new(device, f->raw.segments + (u64)1);
    FOR_ITEMS(device, flag_kept, f->raw.segments, .raw = f->raw, .table = device->fold_table,
              .variant = f->builder->request->tokenization.grammar.fold, .flags = kept);
    scan32(device, kept, f->raw.segments);
    f->raw.kept = kept;
    f->measured = 0;
    measure_rest(f, status);
}

struct folded fold(struct builder *builder, struct slots *slots)
{
    struct device *device = builder->device;
    const struct corpus_request *request = builder->request;
    struct folding f = {.builder = builder};
    u32 status[STATUS_WORDS];
    device_enter(device, PHASE_UPLOAD);
    load_text(builder, &f.raw, measure_arrived, &f);
    meter_enter(&device->meter, PHASE_TOKENIZE);
    measure_rest(&f, status);
    if (status[STATUS_FAR_RESUME])
        measure_with_map(&f, status);
    if (status[STATUS_BAD_TEXT])
        record_error(request->source, record_at(request->records, ~status[STATUS_BAD_TEXT]),
                     &device->error, "the text is not valid UTF-8");
    u64 size = buffer_read64(device, f.offsets, f.raw.segments);
    u64 count = buffer_read64(device, f.offsets, 2 * (u64)f.raw.segments) - size;
    if (size > MAX_CORPUS_BYTES)
        device_out_of_memory(device, "too much folded text at once");

    struct spellings *spellings = &builder->dictionary.spellings;
    *slots = (struct slots){.starts = words_new(device, builder->records + (u64)1),
                            .count = (u32)count,
                            .records = builder->records};
    spellings->size = (u32)size + 1;
    spellings->text = buffer_new(device, size + 1 + PADDING, 1);
    FOR_ITEMS(device, fold_write, f.raw.segments, .raw = f.raw, .table = device->fold_table,
              .grammar = request->tokenization.grammar, .offsets = f.offsets,
              .folded = spellings->text, .slot_starts = slots->starts, .status = builder->status);
    BUFFERS_FREE(device, &f.raw.bytes, &f.raw.starts, &f.raw.kept);
    return (struct folded){f.offsets, f.raw.segments};
}
