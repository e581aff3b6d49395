#include "exec/lists.h"

#include "base/sort.h"

#define LONG_SLOTS 512 /* a CPU's tuning.long_record; a GPU's is seldom less */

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
        tokenizing += 16 * slots; /* for the table of repeats, and the radix sort */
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
        bytes += 10 * records_length(&values, run, NULL) + 64 * (u64)run.count;
    }
    return bytes;
}

/* ---- Selecting ---- */

struct selecting {
    const u32 *sizes;
    struct selection selection;
    struct size_range range;
    u32 *ids; /* NULL while they are counted */
};

static bool is_selected(struct selection s, u32 record)
{
    return s.span == s.groups ||
           (high_product(mix64(record + 1), s.groups) + s.groups - s.group) % s.groups < s.span;
}

static u64 select_chunk(void *context, struct chunk chunk)
{
    const struct selecting s = *(const struct selecting *)context;
    u64 count = 0;
    for (u64 i = chunk.first; i < chunk.last; i++) {
        u32 record = s.selection.first + (u32)i;
        bool taken = s.sizes[record] >= s.range.low && s.sizes[record] <= s.range.high &&
                     is_selected(s.selection, record);
        if (s.ids && taken)
            s.ids[chunk.before + count] = record;
        count += taken;
    }
    return count;
}

u32 *select_records(const struct inventory *inventory, struct pool *pool,
                    struct selection selection, struct size_range sizes, u32 *count)
{
    struct selecting selecting = {inventory->sizes, selection, sizes, NULL};
    struct chunks chunks = chunks_of(pool, selection.last - selection.first, CHUNK_RECORDS);
    *count = (u32)chunks_run(&chunks, select_chunk, &selecting);
    selecting.ids =
        store_allocate(inventory->store, *count, sizeof(u32), &inventory->monitor->error);
    if (selecting.ids)
        chunks_run(&chunks, select_chunk, &selecting);
    return selecting.ids;
}

/* ---- Sorting ---- */

struct id_sort {
    u32 *ids;
    const u32 *keys; /* by id */
    struct keyed *items;
    u32 bits[MAX_CHUNKS]; /* that any key of the chunk has */
};

static u64 attach_keys(void *context, struct chunk chunk)
{
    struct id_sort *s = context;
    u32 bits = 0;
    for (u64 i = chunk.first; i < chunk.last; i++) {
        s->items[i] = (struct keyed){s->keys[s->ids[i]], s->ids[i]};
        bits |= s->items[i].key;
    }
    s->bits[chunk.number] = bits;
    return 0;
}

static u64 detach_keys(void *context, struct chunk chunk)
{
    const struct id_sort *s = context;
    for (u64 i = chunk.first; i < chunk.last; i++)
        s->ids[i] = s->items[i].value;
    return 0;
}

/* Stably. The items have room for twice `count`. */
static void sort_ids(struct id_sort s, struct pool *pool, u32 count)
{
    u32 bits = 0;
    chunks_once(pool, count, CHUNK_RECORDS, attach_keys, &s);
    for (u32 i = 0; i < MAX_CHUNKS; i++)
        bits |= s.bits[i];
    s.items = sort_keyed(pool, s.items, s.items + count, count, 0, bit_length(bits));
    chunks_once(pool, count, CHUNK_RECORDS, detach_keys, &s);
}

/* ---- Weighing ---- */

struct weighing {
    const struct inventory *inventory;
    struct records records;
    u64 *weights;
};

/* Sums within the chunk. */
static u64 weigh_chunk(void *context, struct chunk chunk)
{
    const struct weighing *w = context;
    const struct inventory *of = w->inventory;
    u64 sum = 0;
    for (u64 i = chunk.first; i < chunk.last; i++) {
        u32 id = w->records.ids[i];
        fetch_offsets(of->source, w->records, (u32)i);
        __builtin_prefetch(&of->sizes[w->records.ids[min64(i + RECORDS_AHEAD, chunk.last - 1)]]);
        sum += estimate_bytes(of->question, 1, record_text(of->source, id).length, of->sizes[id]) +
               estimate_values(of->question, of->source, (struct records){NULL, id, 1});
        w->weights[i + 1] = sum;
    }
    return sum;
}

static u64 add_earlier_chunks(void *context, struct chunk chunk)
{
    const struct weighing *w = context;
    for (u64 i = chunk.first; i < chunk.last; i++)
        w->weights[i + 1] += chunk.before;
    return 0;
}

struct list weigh_list(const struct inventory *inventory, struct pool *pool, const u32 *ids,
                       u32 count)
{
    struct weighing weighing = {inventory, {ids, 0, count}, NULL};
    struct chunks chunks = chunks_of(pool, count, CHUNK_RECORDS);
    weighing.weights =
        store_allocate(inventory->store, count + (u64)1, sizeof(u64), &inventory->monitor->error);
    if (!weighing.weights || !monitor_advance(inventory->monitor, phase_names[PHASE_PARTITION], 0))
        return (struct list){0};
    chunks_run(&chunks, weigh_chunk, &weighing);
    chunks_run(&chunks, add_earlier_chunks, &weighing);
    return (struct list){weighing.records, weighing.weights};
}

struct list make_list(const struct inventory *inventory, struct pool *pool,
                      struct selection selection)
{
    ssjoin_error *error = &inventory->monitor->error;
    u32 count;
    u32 *ids = select_records(inventory, pool, selection, (struct size_range){1, NONE}, &count);
    struct keyed *items = store_allocate(inventory->store, 2 * (u64)count, sizeof *items, error);
    if (!ids || !items)
        return (struct list){0};
    sort_ids((struct id_sort){ids, inventory->sizes, .items = items}, pool, count);
    if (inventory->blocks)
        sort_ids((struct id_sort){ids, inventory->blocks, .items = items}, pool, count);
    store_release(inventory->store, items);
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
