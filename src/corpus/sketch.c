/* See kernels/corpus/sketch.cl. */
#include "corpus/build.h"
#include "corpus/steps.h"

void corpus_sketch(struct device *device, const struct corpus_request *request, u32 *sizes,
                   void *signatures)
{
    /* A reference keeps its spellings, and a bag numbers its repeats without new ids. */
    struct corpus_request spelled = *request;
    spelled.is_reference = true;
    spelled.tokenization.weighted = spelled.tokenization.multiset;
    struct builder builder = builder_start(device, &spelled);
    struct record_sets sets = make_sets(&builder, tokenize(&builder));
    struct spellings known = builder.dictionary.spellings;
    struct buffer *hashes = words_new(device, known.table.mask + (u64)1);
    struct buffer *words = words_zeroed(device, builder.records * (SKETCH_BYTES / sizeof(u32)));
    u32 length = device->tuning.segment;
    FOR_ITEMS(device, hash_spellings, known.table.mask + (u64)1, .known = known,
              .grammar = spelled.tokenization.grammar, .hashes = hashes);
    FOR_ITEMS(device, sign_records, divide_up(sets.slots.count, length), .slots = sets.slots,
              .length = length, .repeats = sets.repeats, .hashes = hashes, .signatures = words);
    buffer_read(device, sets.sizes, 0, builder.records * sizeof(u32), sizes);
    buffer_read(device, words, 0, builder.records * (u64)SKETCH_BYTES, signatures);
}
