/* Folds the records into one text; see kernels/corpus/fold.cl. */
#include "corpus/steps.h"

#define LONG_SLOT_BYTES (5 * sizeof(u32)) /* that the steps for a long record take */

/* Writes where each segment starts to `offsets`, and reads the status. */
static void measure(const struct builder *builder, struct raw_text raw, struct buffer *offsets,
                    u32 status[STATUS_WORDS])
{
    struct device *device = builder->device;
    FOR_ITEMS(device, fold_measure, raw.segments, .raw = raw, .table = device->fold_table,
              .grammar = builder->request->tokenization.grammar, .counts = offsets,
              .status = builder->status);
    scan64(device, offsets, 2 * raw.segments);
    read_status(builder, status);
}

/* A map of the long runs of dropped characters. */
static struct buffer *map_kept(const struct builder *builder, struct raw_text raw)
{
    struct device *device = builder->device;
    struct buffer *kept = words_new(device, raw.segments + (u64)1);
    FOR_ITEMS(device, flag_kept, raw.segments, .raw = raw, .table = device->fold_table,
              .variant = builder->request->tokenization.grammar.fold, .flags = kept);
    scan32(device, kept, raw.segments);
    return kept;
}

/* Gives the dictionary a new text, and the slots their count, from the scan of the segments'
 * counts. `passing` bytes will be free before the tokens need room. */
static void make_room(struct builder *builder, struct buffer *offsets, u32 segments, u64 passing,
                      struct slots *slots)
{
    struct device *device = builder->device;
    u64 size = buffer_read64(device, offsets, segments);
    u64 count = buffer_read64(device, offsets, 2 * (u64)segments) - size;
    if (size > MAX_CORPUS_BYTES)
        device_out_of_memory(device, "too much folded text at once");
    /* Folding can make a record many times longer, and it would take seconds to fail on that. */
    u64 long_slots = count - min64(count, (u64)builder->records * device->tuning.long_record);
    if (count * sizeof(u32) + long_slots * LONG_SLOT_BYTES > device_free_bytes(device) + passing)
        device_out_of_memory(device, "too many tokens at once");
    slots->count = (u32)count;
    builder->dictionary.spellings.size = (u32)size + 1;
    builder->dictionary.spellings.text = buffer_new(device, size + 1 + TEXT_PADDING, 1);
}

/* Replaces the folded text and its offsets; see kernels/corpus/unspaced.cl. */
static void split_unspaced(struct builder *builder, struct buffer **offsets, u32 segments,
                           struct slots *slots)
{
    struct device *device = builder->device;
    struct spellings old = builder->dictionary.spellings;
    struct buffer *new_offsets = buffer_new(device, 3 * (u64)segments + 1, sizeof(u64));
    FOR_ITEMS(device, measure_unspaced, segments, .text = old.text, .offsets = *offsets,
              .segments = segments, .counts = new_offsets);
    scan64(device, new_offsets, 3 * segments);
    make_room(builder, new_offsets, segments, old.size, slots);
    FOR_ITEMS(device, write_unspaced, segments, .text = old.text, .offsets = *offsets,
              .segments = segments, .new_offsets = new_offsets,
              .spaced = builder->dictionary.spellings.text, .slot_starts = slots->starts);
    BUFFERS_FREE(device, &old.text, offsets);
    *offsets = new_offsets;
}

struct folded fold(struct builder *builder, struct slots *slots)
{
    struct device *device = builder->device;
    const struct corpus_request *request = builder->request;
    meter_enter(&device->meter, PHASE_UPLOAD);
    struct raw_text raw = load_text(builder);
    meter_enter(&device->meter, PHASE_TOKENIZE);
    builder->status = words_zeroed(device, STATUS_WORDS);
    struct buffer *offsets = buffer_new(device, 2 * (u64)raw.segments + 1, sizeof(u64));
    u32 status[STATUS_WORDS];
    measure(builder, raw, offsets, status);
    device_progress(device, device->meter.done);
    if (status[STATUS_FAR_RESUME]) {
        raw.kept = map_kept(builder, raw);
        measure(builder, raw, offsets, status);
    }
    if (status[STATUS_BAD_TEXT])
        record_error(request->source, record_at(request->records, ~status[STATUS_BAD_TEXT]),
                     &device->error, "the text is not valid UTF-8");
    *slots = (struct slots){.starts = words_new(device, builder->records + (u64)1),
                            .records = builder->records};
    struct spellings *spellings = &builder->dictionary.spellings;
    make_room(builder, offsets, raw.segments, raw.size, slots);
    FOR_ITEMS(device, fold_write, raw.segments, .raw = raw, .table = device->fold_table,
              .grammar = request->tokenization.grammar, .offsets = offsets,
              .folded = spellings->text, .slot_starts = slots->starts, .status = builder->status);
    BUFFERS_FREE(device, &raw.bytes, &raw.starts, &raw.kept);
    if (status[STATUS_UNSPACED])
        split_unspaced(builder, &offsets, raw.segments, slots);
    return (struct folded){
        offsets, raw.segments,
        max64(spellings->size / max64((u64)raw.segments * device->tuning.segment, 1), 1)};
}
