#include "search/prefix_index.h"

#include "device/primitives.h"
#include "measure/edits.h"
#include "search/filter.h"
#include "search/weighted.h"

void order_by_block(struct device *device, struct sets sets, struct buffer **order)
{
    if (!sets.blocks)
        return;
    struct buffer *keys = words_gathered(device, sets.blocks, *order, sets.count);
    sort_by_key(device, &keys, order, sets.count, 32);
    buffer_free(device, &keys);
}

static struct buffer *order_by_group(struct device *device, const struct set_listing *listing)
{
    u32 count = listing->sets.count;
    struct buffer *keys = words_new(device, count);
    struct buffer *order = NULL;
    FOR_ITEMS(device, list_groups, count, .listing = *listing, .keys = keys);
    sort_by_key(device, &keys, &order, count, bit_length(2 * MAX_CORPUS_RECORDS));
    buffer_free(device, &keys);
    order_by_block(device, listing->sets, &order);
    return order;
}

static void make_entries(struct device *device, struct prefix_index *index)
{
    const struct corpus *corpus = index->corpus;
    struct entries *entries = &index->entries;
    u32 count = entries->count;
    bool texts = compares_texts(index->rule.measure);
    bool weighted = index->rule.measure == MEASURE_TFIDF;
    u32 buckets = index->listing.shape.dense ? 1
                  : texts                    ? index->listing.shape.buckets
                                             : corpus->end_rank - corpus->first_shared;
    struct buffer *marks = texts || weighted ? words_new(device, count) : NULL;
    struct buffer *owners = words_new(device, count);
    struct buffer *origins = NULL;
    entries->first_token = index->listing.shape.dense ? 0 : corpus->first_shared;
    entries->rest = (u32)power_of_two_up(buckets);
    entries->keys = words_new(device, count);
    if (texts)
        FOR_ITEMS(device, list_fragments, corpus->sets.count, .listing = index->listing,
                  .rule = index->rule, .keys = entries->keys, .owners = owners, .marks = marks);
    else if (weighted)
        FOR_RANGE(device, list_weighted_entries, 0, corpus->sets.count, set_weight(corpus),
                  .listing = index->listing, .vectors = corpus->vectors, .rule = index->rule,
                  .first_token = entries->first_token, .rest = entries->rest, .keys = entries->keys,
                  .owners = owners, .marks = marks);
    else
        FOR_ITEMS(device, list_entries, (u64)corpus->sets.count * device->tuning.team,
                  .listing = index->listing, .first_token = entries->first_token,
                  .rest = entries->rest, .keys = entries->keys, .owners = owners);
    if (weighted && !index->listing.shape.grouped)
        origins = order_by_level(device, &index->listing, entries, owners, marks);
    sort_by_key(device, &entries->keys, &origins, count, bit_length(entries->rest));

    entries->blocks = corpus->sets.blocks ? words_new(device, count) : NULL;
    entries->levels = words_new(device, count);
    entries->sets = words_new(device, count);
    entries->remaining = words_new(device, count);
    entries->slacks = padded_new(device, count, 2);
    entries->bucket_starts = words_new(device, buckets + (u64)1);
    index->places = words_new(device, count);
    FOR_ITEMS(device, describe_entries, count, .listing = index->listing, .origins = origins,
              .owners = owners, .marks = marks, .weighted = weighted, .entries = *entries,
              .places = index->places);
    FOR_ITEMS(device, find_starts, buckets + (u64)1, .keys = entries->keys, .count = count,
              .starts = entries->bucket_starts);
    BUFFERS_FREE(device, &owners, &origins, &marks);
}

static void make_rules(struct device *device, struct rule rule, u32 largest,
                       struct set_listing *listing)
{
    u64 sizes = largest + (u64)1;
    listing->rules = buffer_new(device, sizes, sizeof(struct size_rule));
    if (!compares_texts(rule.measure)) {
        FOR_ITEMS(device, make_size_rules, sizes, .rule = rule, .rules = listing->rules);
        return;
    }
    if (!listing->shape.dense) {
        u32 cuts = longest_partner(rule, largest, MAX_TEXT_SIZE) + 1;
        listing->cuts = buffer_new(device, cuts, sizeof(struct cut));
        FOR_ITEMS(device, make_cuts, cuts, .rule = rule, .cuts = listing->cuts);
    }
    FOR_ITEMS(device, make_text_rules, sizes, .rule = rule, .cuts = listing->cuts,
              .shape = listing->shape, .rules = listing->rules);
}

struct prefix_index prefix_index_draft(struct device *device, const struct corpus *corpus,
                                       struct rule rule, struct shape shape, struct buffer *groups,
                                       u32 base)
{
    struct prefix_index index = {.corpus = corpus, .rule = rule};
    struct set_listing *listing = &index.listing;
    *listing =
        (struct set_listing){.sets = corpus->sets, .groups = groups, .base = base, .shape = shape};
    bool weighted = rule.measure == MEASURE_TFIDF;
    if (!weighted)
        make_rules(device, rule, corpus->largest, listing);
    listing->starts = words_new(device, corpus->sets.count + (u64)1);
    if (shape.grouped)
        listing->order = order_by_group(device, listing);
    if (weighted)
        FOR_ITEMS(device, count_weighted_entries, corpus->sets.count, .listing = *listing,
                  .vectors = corpus->vectors, .rule = rule);
    else
        FOR_ITEMS(device, count_entries, corpus->sets.count, .listing = *listing);
    scan32(device, listing->starts, corpus->sets.count);
    index.entries.count = buffer_read32(device, listing->starts, corpus->sets.count);
    u64 bytes = (index.entries.count + (u64)PADDING) * ENTRY_BYTES;
    index.too_large =
        (weighted || compares_texts(rule.measure)) && !shape.dense && shape.pass == 0 &&
        bytes > min64(device_free_bytes(device) / 2, device->limits.max_allocation * 8);
    if (index.too_large)
        index.entries.count = 0;
    if (index.entries.count)
        make_entries(device, &index);
    return index;
}

void prefix_index_sign(struct device *device, struct prefix_index *index, const struct plan *plan,
                       struct buffer *grams)
{
    u32 count = index->entries.count;
    if (count == 0)
        return;
    index->signatures = padded_new(device, count, 2U << plan->width);
    if (compares_texts(index->rule.measure))
        FOR_RANGE(device, sign_texts, 0, index->corpus->sets.count, set_weight(index->corpus),
                  .listing = index->listing, .rule = index->rule, .grams = grams,
                  .places = index->places, .width = plan->width, .signatures = index->signatures);
    else if (index->rule.measure == MEASURE_TFIDF)
        FOR_RANGE(device, sign_vectors, 0, index->corpus->sets.count, set_weight(index->corpus),
                  .listing = index->listing, .vectors = index->corpus->vectors,
                  .places = index->places, .width = plan->width, .signatures = index->signatures);
    else
        launch_range(device, KERNEL_sign_entries + plan->width, 0, index->corpus->sets.count, 1,
                     ARGUMENTS(sign_entries, 1, .listing = index->listing, .places = index->places,
                               .signatures = index->signatures));
    filter_adapt_slacks(device, plan, index->signatures, index->entries.slacks, count);
    buffer_free(device, &index->places);
}

void prefix_index_free(struct device *device, struct prefix_index *index)
{
    struct entries *entries = &index->entries;
    BUFFERS_FREE(device, &index->listing.rules, &index->listing.cuts, &index->listing.order,
                 &index->listing.starts, &entries->keys, &entries->blocks, &entries->levels,
                 &entries->sets, &entries->remaining, &entries->slacks, &entries->bucket_starts,
                 &index->places, &index->signatures);
}

struct tiles tiles_make(struct device *device, const struct prefix_index *rows,
                        const struct prefix_index *columns, bool ties)
{
    u32 count = rows->entries.count;
    if (count == 0 || columns->entries.count == 0)
        return (struct tiles){0};
    struct buffer *ranges = buffer_new(device, count, 2 * sizeof(u32));
    FOR_ITEMS(device, find_ranges, count, .rows = rows->entries, .columns = columns->entries,
              .rules = rows->listing.rules, .rule = rows->rule,
              .grouped = rows->listing.shape.grouped, .fragments = rows->listing.cuts != NULL,
              .same = rows == columns, .ties = ties, .ranges = ranges);
    return tiles_over(device, ranges, count);
}
