/* Replaces token ids by ranks; see kernels/corpus/rank.cl and probe.cl. */
#include "corpus/steps.h"

struct buffer *count_frequencies(struct builder *builder, const struct record_sets *sets)
{
    struct device *device = builder->device;
    struct slots slots = sets->slots;
    struct buffer *frequencies = words_zeroed(device, last_table(builder)->mask + (u64)1);
    struct buffer *firsts = sets->repeats ? words_new(device, slots.count) : NULL;
    if (firsts)
        FOR_ITEMS(device, keep_firsts, slots.count, .tokens = slots.tokens,
                  .repeats = sets->repeats, .firsts = firsts);
    FOR_ITEMS(device, histogram_tokens, slots.count, .tokens = firsts ? firsts : slots.tokens,
              .counts = frequencies);
    buffer_free(device, &firsts);
    return frequencies;
}

/* Writes the ranks over the frequencies. Tokens of one frequency are ranked by name, so that no
 * rank depends on timing. */
static void make_ranks(struct builder *builder, struct buffer *ranks, struct corpus *corpus)
{
    struct device *device = builder->device;
    const struct table *table = last_table(builder);
    u32 ids = table->mask + 1;
    struct buffer *places = words_new(device, ids + (u64)1);
    FOR_ITEMS(device, flag_used, ids, .frequencies = ranks, .flags = places);
    scan32(device, places, ids);
    u32 used = buffer_read32(device, places, ids);

    struct buffer *keys = words_new(device, used);
    struct buffer *order = words_new(device, used);
    FOR_ITEMS(device, list_used, ids, .frequencies = ranks, .places = places,
              .names = table->places, .keys = keys, .ids = order);
    buffer_free(device, &places);
    sort_by_key(device, &keys, &order, used,
                bit_length(SHORT_NAMES + (u64)builder->dictionary.spellings.size));
    FOR_ITEMS(device, gather, used, .table = ranks, .indexes = order, .out = keys);
    sort_by_key(device, &keys, &order, used, bit_length(builder->records));
    FOR_ITEMS(device, assign_ranks, used, .keys = keys, .ids = order, .count = used, .ranks = ranks,
              .status = builder->status);
    BUFFERS_FREE(device, &keys, &order);
    builder->dictionary.ranks = ranks;
    corpus->end_rank = FIRST_RANK + used;
}

static void borrow_ranks(struct builder *builder, struct corpus *corpus)
{
    const struct corpus *reference = builder->request->reference;
    FOR_ITEMS(builder->device, borrow_ranks, last_table(builder)->mask + (u64)1,
              .ids = builder->reference_ids, .ranks = reference->dictionary.ranks);
    builder->dictionary.ranks = builder->reference_ids;
    builder->reference_ids = NULL;
    corpus->end_rank = reference->end_rank;
}

void rank_tokens(struct builder *builder, struct record_sets *sets, struct corpus *corpus)
{
    struct device *device = builder->device;
    const struct corpus_request *request = builder->request;
    bool weighted = request->tokenization.weighted;
    struct buffer *frequencies = request->reference ? NULL : count_frequencies(builder, sets);
    struct buffer *weights = weighted ? weigh_ids(builder, frequencies) : NULL;
    if (request->reference)
        borrow_ranks(builder, corpus);
    else
        make_ranks(builder, frequencies, corpus);
    u32 status[STATUS_WORDS];
    read_status(builder, status);
    FOR_ITEMS(device, translate, sets->slots.count, .values = sets->slots.tokens,
              .table = builder->dictionary.ranks);
    if (request->reference && request->rule && !request->keeps_unmatchable && !weighted)
        FOR_ITEMS(device, drop_hopeless, builder->records, .slots = sets->slots,
                  .rule = *request->rule, .sizes = sets->sizes);
    corpus->first_shared = FIRST_RANK + (request->is_reference ? 0 : status[STATUS_SINGLES]);
    sets->unranked = request->reference ? last_table(builder)->mask + 1 : 0;
    sets->ranked = corpus->end_rank - FIRST_RANK;
    corpus->largest = status[STATUS_LARGEST];
    if (!weighted)
        return;
    corpus->vectors.weights = words_new(device, sets->ranked + (u64)sets->unranked);
    FOR_ITEMS(device, place_weights, last_table(builder)->mask + (u64)1, .by_id = weights,
              .ranks = builder->dictionary.ranks, .ranked = sets->ranked,
              .weights = corpus->vectors.weights);
    buffer_free(device, &weights);
}
