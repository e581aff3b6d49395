#include "corpus/build.h"

#include "corpus/steps.h"
#include "corpus/vectors.h"

struct builder builder_start(struct device *device, const struct corpus_request *request)
{
    return (struct builder){
        .device = device, .request = request, .records = request->records.count};
}

void read_status(const struct builder *builder, u32 status[STATUS_WORDS])
{
    words_read(builder->device, builder->status, STATUS_WORDS, status);
}

static void complete_traits(const struct builder *builder, const struct record_sets *sets)
{
    struct device *device = builder->device;
    const struct source *source = builder->request->source;
    struct traits traits = builder->request->traits;
    u32 required = traits.count - source->any_keys;
    for (u32 key = 0; key < source->any_keys; key++) {
        struct buffer *blocks = load_per_record(builder, source->key_blocks[key]);
        FOR_ITEMS(device, copy, builder->records, .in = blocks, .addend = 0,
                  .place = (required + key) * traits.stride, .out = traits.values);
        buffer_free(device, &blocks);
    }
    FOR_ITEMS(device, drop_lacking, builder->records, .traits = traits,
              .required = ((1U << required) - 1) & ~builder->request->optional_traits,
              .sizes = sets->sizes);
}

void drop_unmatchable(struct builder *builder, const struct record_sets *sets)
{
    const struct corpus_request *request = builder->request;
    if (request->source->blocks)
        builder->blocks = load_per_record(builder, request->source->blocks);
    if (request->traits.count)
        complete_traits(builder, sets);
    FOR_ITEMS(builder->device, find_largest, builder->records, .blocks = builder->blocks,
              .sizes = sets->sizes, .status = builder->status);
}

struct record_sets read_records(struct builder *builder)
{
    const struct corpus_request *request = builder->request;
    struct record_sets sets =
        request->tokenization.texts
            ? read_texts(builder)
            : make_sets(builder, tokenize(builder, request->is_reference || request->vocabulary));
    drop_unmatchable(builder, &sets);
    return sets;
}

struct corpus corpus_build(struct device *device, const struct corpus_request *request)
{
    struct builder builder = builder_start(device, request);
    struct corpus corpus = {0};
    struct record_sets sets = read_records(&builder);
    if (request->tokenization.texts)
        builder.longest = buffer_read32(device, builder.status, STATUS_LARGEST);
    else
        rank_tokens(&builder, &sets);
    if (request->is_reference)
        corpus.dictionary = builder.dictionary;
    else
        dictionary_free(device, &builder.dictionary);
    u32 quad_count;
    struct sorted_records sorted = sort_sets(&builder, &sets, &corpus, &quad_count);
    if (request->is_reference)
        corpus.dictionary.ranks = sets.ranks;
    else
        buffer_free(device, &sets.ranks);
    buffer_free(device, &builder.blocks);
    collapse(&builder, &sorted, &corpus);
    corpus.mean_size =
        (u32)min64(4 * (u64)quad_count / max64(corpus.sets.count, 1), corpus.largest);
    buffer_free(device, &builder.status);
    if (request->tokenization.weighted)
        corpus.vectors = vectors_make(device, &corpus, &corpus.square_bits);
    return corpus;
}

void corpus_measure(struct device *device, const struct corpus_request *request, u32 *sizes)
{
    struct builder builder = builder_start(device, request);
    struct record_sets sets = read_records(&builder);
    buffer_read(device, sets.sizes, 0, builder.records * sizeof(u32), sizes);
    if (request->vocabulary)
        enrol_tokens(&builder, count_frequencies(&builder, &sets));
}

struct sorted_records corpus_export(struct device *device, const struct corpus_request *request,
                                    u32 *quad_count)
{
    struct builder builder = builder_start(device, request);
    struct corpus corpus = {0};
    struct record_sets sets = read_records(&builder);
    builder.exact_ranks = true;
    if (builder.blocks) {
        struct buffer *tags = words_new(device, sets.slots.count);
        FOR_ITEMS(device, spread_blocks, sets.slots.count, .blocks = builder.blocks,
                  .slots = sets.slots, .tags = tags);
        buffer_free(device, &builder.blocks);
        tag_tokens(&builder, &sets.slots, tags);
    }
    rank_tokens(&builder, &sets);
    dictionary_free(device, &builder.dictionary);
    return sort_sets(&builder, &sets, &corpus, quad_count);
}
