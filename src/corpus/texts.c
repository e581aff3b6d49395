/* Reads records for the measures that compare texts; see kernels/corpus/texts.cl. */
#include "corpus/steps.h"
#include "measure/edits.h"

_Static_assert(MAX_TEXT_SIZE == SSJOIN_MAX_EDIT_LENGTH && MAX_TEXT_SIZE == 20000, "one limit");

struct record_sets read_texts(struct builder *builder)
{
    struct device *device = builder->device;
    const struct corpus_request *request = builder->request;
    struct record_sets sets = {.weight = 1};
    struct folded folded = fold(builder, &sets.slots);
    sets.sizes = words_new(device, builder->records);
    sets.slots.tokens = words_new(device, sets.slots.count);
    FOR_ITEMS(device, measure_texts, builder->records, .slot_starts = sets.slots.starts,
              .limit = MAX_TEXT_SIZE, .sizes = sets.sizes, .status = builder->status);
    FOR_ITEMS(device, decode_slots, folded.segments, .text = builder->dictionary.spellings.text,
              .offsets = folded.offsets, .segments = folded.segments, .codes = sets.slots.tokens);
    BUFFERS_FREE(device, &folded.offsets, &builder->dictionary.spellings.text);
    u32 too_long = buffer_read32(device, builder->status, STATUS_TOO_LONG);
    if (too_long)
        record_error(request->source, record_at(request->records, ~too_long), &device->error,
                     "the text has over 20,000 characters, which is the limit for edit distances "
                     "and Jaro-Winkler; compare texts that long by their tokens");
    device_enter(device, PHASE_SETS);
    return sets;
}
