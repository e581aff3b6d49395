#include "run/lists.h"

#include "measure/threshold.h"

#define DIGIT_BITS 16
#define LONG_SLOTS 512 /* the least tuning.long_record */

u64 estimate_bytes(const struct question *question, u64 count, u64 length, u64 size)
{
    if (question->tokenization.texts) /* two copies of the code points, or an index of fragments */
        return count * (max64(10 * length, 4 * length + 256) + 48);
    bool grams = question->tokenization.grammar.split == SPLIT_GRAMS;
    u64 slots = grams ? length + 2 : max64(length / 6 + 1, size);
    size = clamp64(size ? size : slots, 1, MAX_SET_SIZE);
    /* The peak comes either with two or three copies of the token slots, or with the index. */
    u64 tokenizing = length + slots * (question->tokenization.multiset ? 14 : 8);
    if (has_many_tokens(question->tokenization.grammar))
        tokenizing += 16 * slots; /* for their table */
    if (slots > LONG_SLOTS)
        tokenizing += 16 * slots; /* for the radix sort */
    u64 indexing = 4 * size + 64 * (u64)probe_prefix(question->rule, (u32)size);
    if (question->tokenization.weighted || question->no_threshold)
        indexing = 36 * slots + 96; /* vectors and postings */
    return count * (max64(tokenizing, indexing) + 48);
}

u64 estimate_values(const struct question *question, const struct source *source,
                    struct records run)
{
    u64 bytes = (u64)run.count * source->any_keys * 2 * sizeof(u32);
    for (u32 column = 0; column < question->options.requirement_count; column++) {
        struct source values = column_source(source, column);
        bytes += 10 * run_length(&values, run) + 64 * (u64)run.count;
    }
    return bytes;
}

static bool is_selected(const struct inventory *inventory, struct selection s, u32 record)
{
    return inventory->sizes[record] &&
           (s.span == s.groups ||
            (high_product(mix64(record + 1), s.groups) + s.groups - s.group) % s.groups < s.span);
}

/* Sorts *ids stably by values[id], swapping it with *spare for each digit that values have. */
static void sort_ids(u32 **ids, u32 **spare, u32 count, const u32 *values, u32 *counts)
{
    u32 bits = 0;
    for (u32 i = 0; i < count; i++)
        bits |= values[(*ids)[i]];
    for (u32 shift = 0; shift < bit_length(bits); shift += DIGIT_BITS) {
        const u32 *in = *ids;
        u32 mask = (1U << DIGIT_BITS) - 1;
        memset(counts, 0, (mask + 2) * sizeof *counts);
        for (u32 i = 0; i < count; i++)
            counts[(values[in[i]] >> shift & mask) + 1]++;
        for (u32 digit = 0; digit < mask; digit++)
            counts[digit + 1] += counts[digit];
        for (u32 i = 0; i < count; i++)
            (*spare)[counts[values[in[i]] >> shift & mask]++] = in[i];
        u32 *sorted = *spare;
        *spare = *ids;
        *ids = sorted;
    }
}

#define WEIGH_CHUNK (1U << 16)

struct weighing {
    const struct inventory *inventory;
    struct records records;
    u64 *weights;
};

static void weigh_chunk(void *context, size_t chunk)
{
    const struct weighing *w = context;
    for (u64 i = chunk * WEIGH_CHUNK; i < min64((chunk + 1) * WEIGH_CHUNK, w->records.count); i++) {
        u32 id = w->records.ids[i];
        w->weights[i + 1] =
            estimate_bytes(w->inventory->question, 1, record_text(w->inventory->source, id).length,
                           w->inventory->sizes[id]) +
            estimate_values(w->inventory->question, w->inventory->source,
                            (struct records){NULL, id, 1});
    }
}

struct list weigh_list(const struct inventory *inventory, struct pool *pool, const u32 *ids,
                       u32 count)
{
    struct weighing weighing = {inventory, {ids, 0, count}, NULL};
    weighing.weights =
        store_allocate(inventory->store, count + (u64)1, sizeof(u64), &inventory->monitor->error);
    if (!weighing.weights || !monitor_advance(inventory->monitor, phase_names[PHASE_PARTITION], 0))
        return (struct list){0};
    pool_run(pool, divide_up(count, WEIGH_CHUNK), weigh_chunk, &weighing);
    for (u32 i = 0; i < count; i++)
        weighing.weights[i + 1] += weighing.weights[i];
    return (struct list){weighing.records, weighing.weights};
}

struct list make_list(const struct inventory *inventory, struct pool *pool,
                      struct selection selection)
{
    u32 count = 0;
    for (u32 record = selection.first; record < selection.last; record++)
        count += is_selected(inventory, selection, record);
    u32 *ids = store_allocate(inventory->store, count, sizeof *ids, &inventory->monitor->error);
    u32 *spare = store_allocate(inventory->store, count, sizeof *spare, &inventory->monitor->error);
    u32 *counts = store_allocate(inventory->store, (1U << DIGIT_BITS) + 1, sizeof *counts,
                                 &inventory->monitor->error);
    if (!ids || !spare || !counts)
        return (struct list){0};
    for (u32 record = selection.first, i = 0; i < count; record++)
        if (is_selected(inventory, selection, record))
            ids[i++] = record;
    sort_ids(&ids, &spare, count, inventory->sizes, counts);
    if (inventory->blocks)
        sort_ids(&ids, &spare, count, inventory->blocks, counts);
    store_release(inventory->store, counts);
    store_release(inventory->store, spare);
    struct list list = weigh_list(inventory, pool, ids, count);
    source_trim(inventory->source);
    return list;
}

struct list list_take(struct list *rest, u64 bytes, u32 most)
{
    const u64 *from = rest->weights + rest->records.first;
    struct list taken = *rest;
    u32 low = 1;
    for (u32 high = most; low < high;) {
        u32 middle = low + (high - low) / 2;
        if (from[middle] - from[0] < bytes)
            low = middle + 1;
        else
            high = middle;
    }
    taken.records.count = low;
    rest->records.first += low;
    rest->records.count -= low;
    return taken;
}
