/* See kernels/corpus/fingerprints.cl. */
#include "corpus/build.h"
#include "corpus/steps.h"

#define MAX_RUN 1024 /* elements for a work-item that takes their words */
/* A GPU's runs should be about 32 bytes, so those over ratings alone have more elements. */
#define RATING_RUNS 4

/* A unit's elements, on their way to being fingerprints. */
struct elements {
    struct lists lists;
    struct buffer *tops;
    struct buffer *sketch_starts;
    struct buffer *ratings;
    u32 items;
};

static struct buffer *hints_for(struct device *device, struct buffer *starts, u32 lists,
                                u32 elements)
{
    u64 count = elements / HINT_SPAN + 2;
    struct buffer *hints = words_new(device, count);
    FOR_ITEMS(device, list_hints, count, .starts = starts, .lists = lists, .hints = hints);
    return hints;
}

static void plan(const struct builder *builder, struct fingerprint_rule rule,
                 const struct record_sets *sets, struct elements *e,
                 struct fingerprints *fingerprints)
{
    struct device *device = builder->device;
    struct lists *lists = &e->lists;
    lists->count = builder->records << rule.by_parts;
    lists->length = (u32)min64(divide_up(device->tuning.segment, RATING_RUNS), MAX_RUN);
    lists->needs = buffer_new(device, lists->count, sizeof(uint2));
    lists->starts =
        rule.by_parts ? padded_new(device, lists->count + (u64)1, 1) : sets->slots.starts;
    e->tops = rule.by_parts ? words_new(device, lists->count) : NULL;
    e->sketch_starts = words_new(device, builder->records + (u64)1);
    FOR_ITEMS(device, plan_lists, builder->records, .rule = rule, .sizes = sets->sizes,
              .sketch_counts = e->sketch_starts, .starts = lists->starts, .needs = lists->needs,
              .tops = e->tops);
    scan32(device, e->sketch_starts, builder->records);
    if (rule.by_parts)
        scan32(device, lists->starts, lists->count);
    lists->elements = buffer_read32(device, lists->starts, lists->count);
    lists->hints = hints_for(device, lists->starts, lists->count, lists->elements);
    e->items = (u32)divide_up(lists->elements, lists->length);
    fingerprints->sketch_count = buffer_read32(device, e->sketch_starts, builder->records);
}

/* Both of these leave slots of two words each: the hash. */
static struct record_sets hash_by_ids(struct builder *builder, u64 hash_mask)
{
    struct device *device = builder->device;
    struct record_sets sets = make_sets(builder, tokenize(builder, true));
    struct buffer *ids = sets.slots.tokens;
    if (sets.slots.count > MAX_SET_SIZE)
        device_out_of_memory(device, "too many tokens at once");
    sets.slots.tokens = buffer_new(device, sets.slots.count, sizeof(u64));
    FOR_ITEMS(device, hash_ids, sets.slots.count, .known = builder->dictionary.spellings,
              .grammar = builder->request->tokenization.grammar, .hash_mask = hash_mask, .ids = ids,
              .hashes = sets.slots.tokens);
    dictionary_free(device, &builder->dictionary);
    BUFFERS_FREE(device, &ids, &sets.long_starts);
    return sets;
}

static struct record_sets hash_by_text(struct builder *builder, u64 hash_mask)
{
    struct device *device = builder->device;
    struct tokenization tokenization = builder->request->tokenization;
    struct record_sets sets = {0};
    struct folded folded = fold(builder, &sets.slots);
    u64 size = PLACES_PER_SLOT * (u64)sets.slots.count;
    if (size > NONE || sets.slots.count > MAX_SET_SIZE)
        device_out_of_memory(device, "too many tokens at once");
    struct buffer *places = words_zeroed(device, size);
    struct buffer *counts = tokenization.multiset ? words_zeroed(device, size) : NULL;
    sets.slots.tokens = buffer_new(device, sets.slots.count, sizeof(u64));
    sets.sizes = words_zeroed(device, builder->records);
    FOR_RANGE(device, hash_tokens, 0, folded.segments, folded.weight,
              .text = builder->dictionary.spellings.text, .offsets = folded.offsets,
              .segments = folded.segments, .grammar = tokenization.grammar, .hash_mask = hash_mask,
              .slot_starts = sets.slots.starts, .records = builder->records, .places = places,
              .counts = counts, .hashes = sets.slots.tokens, .sizes = sets.sizes,
              .status = builder->status);
    report_bad_integer(builder, buffer_read32(device, builder->status, STATUS_BAD_INTEGER));
    BUFFERS_FREE(device, &places, &counts, &folded.offsets, &builder->dictionary.spellings.text);
    return sets;
}

static struct elements make_elements(struct builder *builder,
                                     const struct fingerprint_request *request,
                                     struct fingerprints *fingerprints)
{
    struct device *device = builder->device;
    struct tokenization tokenization = builder->request->tokenization;
    bool few = tokenization.grammar.split == SPLIT_GRAMS && !tokenization.multiset &&
               !has_many_tokens(tokenization.grammar);
    struct record_sets sets = (few ? hash_by_ids : hash_by_text)(builder, request->rule.hash_mask);
    drop_unmatchable(builder, &sets);
    struct elements e = {0};
    plan(builder, request->rule, &sets, &e, fingerprints);
    device_enter(device, PHASE_INDEX);
    e.lists.words = request->rule.by_parts ? words_zeroed(device, 2 * (u64)e.lists.elements)
                                           : sets.slots.tokens;
    fingerprints->sizes = sets.sizes;
    fingerprints->sketches =
        words_zeroed(device, fingerprints->sketch_count * (sizeof(struct sketch) / sizeof(u32)));
    struct buffer *hints = hints_for(device, sets.slots.starts, builder->records, sets.slots.count);
    FOR_ITEMS(device, deal_tokens, divide_up(sets.slots.count, e.lists.length),
              .rule = request->rule, .slots = sets.slots, .slot_hints = hints, .lists = e.lists,
              .sketch_starts = e.sketch_starts, .sketches = fingerprints->sketches);
    FOR_ITEMS(device, label_sketches, builder->records,
              .first_record = builder->request->records.first, .sizes = sets.sizes,
              .sketch_starts = e.sketch_starts, .sketches = fingerprints->sketches);
    buffer_free(device, &hints);
    if (request->rule.by_parts)
        buffer_free(device, &sets.slots.tokens);

    struct buffer *commonness =
        request->commonness
            ? buffer_from(device, request->commonness, commonness_bytes(request->span), 1)
            : NULL;
    e.ratings = buffer_new(device, e.lists.elements, sizeof(u16));
    FOR_ITEMS(device, rate_elements, e.items, .lists = e.lists, .tops = e.tops,
              .blocks = builder->blocks, .commonness = commonness, .span = request->span,
              .ratings = e.ratings);
    buffer_free(device, &commonness);
    return e;
}

static struct buffer *find_cuts(struct device *device, const struct elements *e, bool take_all)
{
    struct lists lists = e->lists;
    lists.length *= RATING_RUNS;
    u64 words = 2 * (u64)lists.count;
    struct buffer *cuts = words_new(device, words);
    struct buffer *below = words_zeroed(device, words);
    words_fill(device, cuts, 0, words, take_all ? (1U << RATING_BITS) - 1 : 0);
    for (u32 bit = 1U << (RATING_BITS - 1); bit && !take_all; bit /= 2) {
        FOR_ITEMS(device, count_below, divide_up(lists.elements, lists.length), .lists = lists,
                  .ratings = e->ratings, .cuts = cuts, .bit = bit, .below = below);
        FOR_ITEMS(device, raise_cuts, lists.count, .needs = lists.needs, .bit = bit, .below = below,
                  .cuts = cuts);
    }
    buffer_free(device, &below);
    return cuts;
}

struct fingerprints corpus_fingerprints(struct device *device, const struct corpus_request *corpus,
                                        const struct fingerprint_request *request)
{
    struct builder builder = builder_start(device, corpus);
    struct fingerprints fingerprints = {0};
    struct elements e = make_elements(&builder, request, &fingerprints);
    struct buffer *cuts = find_cuts(device, &e, !request->commonness);
    struct buffer *places = words_new(device, e.items + (u64)1);
    struct buffer *bins = NULL;
    struct buffer *listed = NULL;
    for (u32 pass = 0; pass < 2; pass++) {
        if (pass) {
            scan32(device, places, e.items);
            fingerprints.count = buffer_read32(device, places, e.items);
            bins = words_new(device, fingerprints.count);
            listed = buffer_new(device, fingerprints.count, sizeof(struct fingerprint));
        }
        FOR_ITEMS(device, list_fingerprints, e.items, .rule = request->rule, .lists = e.lists,
                  .ratings = e.ratings, .cuts = cuts, .sketch_starts = e.sketch_starts,
                  .first_sketch = request->first_sketch, .places = places, .bins = bins,
                  .fingerprints = listed);
    }
    BUFFERS_FREE(device, &e.lists.words, &e.ratings, &cuts, &places);

    u32 bin_count = 1U << request->rule.bin_bits;
    struct buffer *order = NULL;
    sort_by_key(device, &bins, &order, fingerprints.count, request->rule.bin_bits);
    fingerprints.fingerprints = buffer_new(device, fingerprints.count, sizeof(struct fingerprint));
    fingerprints.bin_starts = words_new(device, bin_count + 1);
    FOR_ITEMS(device, order_fingerprints, max64(fingerprints.count, bin_count + 1), .bins = bins,
              .order = order, .fingerprints = listed, .count = fingerprints.count,
              .bin_count = bin_count, .ordered = fingerprints.fingerprints,
              .bin_starts = fingerprints.bin_starts);
    return fingerprints;
}
