/* Gives each token id a rank; see kernels/corpus/rank.cl and probe.cl. */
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
    FOR_ITEMS(device, histogram_tokens, divide_up(slots.count, HISTOGRAM_RUN),
              .tokens = firsts ? firsts : slots.tokens, .count = slots.count,
              .counts = frequencies);
    buffer_free(device, &firsts);
    return frequencies;
}

/* Both of these write the ranks over the frequencies. */
static void make_ranks(const struct builder *builder, struct buffer *ranks, u64 ids)
{
    struct device *device = builder->device;
    struct buffer *counts = words_zeroed(device, 2 * (u64)FREQUENCY_LEVELS);
    FOR_ITEMS(device, histogram_frequencies, ids, .frequencies = ranks, .counts = counts);
    FOR_ITEMS(device, assign_ranks, ids, .frequencies = ranks, .counts = counts,
              .status = builder->status);
    buffer_free(device, &counts);
}

static void make_exact_ranks(struct builder *builder, struct buffer *ranks)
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
    FOR_ITEMS(device, assign_exact_ranks, used, .ids = order, .ranks = ranks);
    words_fill(device, builder->status, STATUS_RANKS, STATUS_RANKS + 1, used);
    BUFFERS_FREE(device, &keys, &order);
}

/* Returns the rank of each id. */
static struct buffer *find_ranks(struct builder *builder, struct buffer *frequencies)
{
    const struct corpus *reference = builder->request->reference;
    u64 ids = last_table(builder)->mask + (u64)1;
    struct buffer *ranks = reference ? builder->reference_ids : frequencies;
    builder->reference_ids = NULL;
    if (reference)
        FOR_ITEMS(builder->device, borrow_ranks, ids, .ids = ranks,
                  .ranks = reference->dictionary.ranks);
    else if (builder->exact_ranks)
        make_exact_ranks(builder, ranks);
    else
        make_ranks(builder, ranks, ids);
    return ranks;
}

void rank_tokens(struct builder *builder, struct record_sets *sets)
{
    const struct corpus_request *request = builder->request;
    bool weighted = request->tokenization.weighted;
    struct buffer *frequencies = request->reference ? NULL : count_frequencies(builder, sets);
    sets->ids = last_table(builder)->mask + 1;
    sets->weights = weighted ? weigh_ids(builder, frequencies) : NULL;
    sets->ranks = find_ranks(builder, frequencies);
    if (request->reference && request->rule && !request->keeps_unmatchable && !weighted)
        FOR_ITEMS(builder->device, drop_hopeless, builder->records, .slots = sets->slots,
                  .ranks = sets->ranks, .rule = *request->rule, .sizes = sets->sizes);
}

void describe_ranks(const struct builder *builder, struct record_sets *sets,
                    const u32 status[STATUS_WORDS], struct corpus *corpus)
{
    struct device *device = builder->device;
    const struct corpus_request *request = builder->request;
    corpus->first_shared = FIRST_RANK + (request->is_reference ? 0 : status[STATUS_SINGLES]);
    corpus->end_rank =
        request->reference ? request->reference->end_rank : FIRST_RANK + status[STATUS_RANKS];
    sets->unranked = request->reference ? sets->ids : 0;
    sets->ranked = corpus->end_rank - FIRST_RANK;
    if (!request->tokenization.weighted)
        return;
    corpus->vectors.weights = words_new(device, sets->ranked + (u64)sets->unranked);
    FOR_ITEMS(device, place_weights, sets->ids, .by_id = sets->weights, .ranks = sets->ranks,
              .ranked = sets->ranked, .weights = corpus->vectors.weights);
    buffer_free(device, &sets->weights);
}
