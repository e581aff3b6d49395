#include "index/sketch_filter.h"

#include "device/primitives.h"
#include "measure/threshold.h"
#include "search/filter.h"
#include "search/prefix_index.h"

#define LARGEST_CLASS 65535U
#define ANY_DIFFERENCE 1024 /* a slack that every two signatures pass with */
#define FEW_ADDED 256       /* records after the lineup's are offered, and not uploaded */
#define AHEAD 16            /* signatures that are fetched before they are needed */

static const u32 *order_of(const struct lineup *lineup)
{
    return (const u32 *)(const void *)lineup->words.bytes;
}

/* Where the sets of at least `size` tokens start. */
static u32 start_of(const struct lineup *lineup, u64 size)
{
    return order_of(lineup)[lineup->count + min64(size, lineup->classes)];
}

static bool line_up(struct lineup *lineup, struct store *store, const struct sketches *sketches,
                    ssjoin_error *error)
{
    const u32 *sizes = (const u32 *)(const void *)sketches->sizes.bytes;
    u32 count = sketch_count(sketches);
    u32 largest = 0;
    for (u32 i = 0; i < count; i++)
        largest = sizes[i] > largest ? sizes[i] : largest;
    largest = (u32)min64(largest, LARGEST_CLASS);
    if (!area_reserve(store, &lineup->words, ((u64)count + largest + 3) * sizeof(u32), error) ||
        !lineup->words.bytes)
        return false;
    u32 *order = (u32 *)(void *)lineup->words.bytes;
    u32 *starts = memset(order + count, 0, (largest + 3) * sizeof(u32));
    for (u32 i = 0; i < count; i++)
        starts[min64(sizes[i], largest) + 2]++;
    for (u32 size = 0; size <= largest; size++)
        starts[size + 2] += starts[size + 1];
    for (u32 i = 0; i < count; i++)
        order[starts[min64(sizes[i], largest) + 1]++] = i;
    lineup->count = count;
    lineup->classes = largest + 1;
    return true;
}

/* What an upload's producer reads. Each is padded with zeros. */
struct parade {
    const struct lineup *lineup;
    const struct sketches *sketches;
    const struct sketch_filter *sketch_filter; /* for the queries' ranges */
    struct rule rule;
    u32 reach; /* under an edit measure: the grams that a text may lose, and may gain */
    int2 (*of_size)(const struct parade *parade, u32 size);
};

static void produce_signatures(const void *source, u64 offset, u64 size, void *out)
{
    const struct parade *parade = source;
    const u32 *order = order_of(parade->lineup);
    const char *signatures = parade->sketches->signatures.bytes;
    u64 count = parade->lineup->count;
    for (u64 i = offset / SKETCH_BYTES, at = 0; at < size; i++, at += SKETCH_BYTES) {
        if (i + AHEAD < count)
            __builtin_prefetch(signatures + (u64)order[i + AHEAD] * SKETCH_BYTES);
        if (i < count)
            memcpy((u8 *)out + at, signatures + (u64)order[i] * SKETCH_BYTES, SKETCH_BYTES);
        else
            memset((u8 *)out + at, 0, SKETCH_BYTES);
    }
}

static void produce_by_size(const void *source, u64 offset, u64 bytes, void *out)
{
    const struct parade *parade = source;
    const struct lineup *lineup = parade->lineup;
    int2 *next = out;
    u64 last = (offset + bytes) / sizeof *next;
    for (u64 i = offset / sizeof *next, size = 0; i < last; size++) {
        u64 end = size < lineup->classes ? min64(start_of(lineup, size + 1), last) : last;
        int2 value = {0};
        if (i < end && size && size < lineup->classes)
            value = parade->of_size(parade, (u32)size);
        for (; i < end; i++)
            *next++ = value;
    }
}

/* As in a grouped index, either set of a pair may be the larger. */
static int2 slacks_of(const struct parade *parade, u32 size)
{
    struct rule rule = parade->rule;
    int slack = (int)parade->reach;
    if (size == LARGEST_CLASS) {
        slack = ANY_DIFFERENCE;
    } else if (!compares_texts(rule.measure)) {
        int row = row_need(rule, size);
        int column = column_need(rule, size);
        slack = (int)size - (row < column ? row : column);
    }
    return (int2){slack, slack};
}

static int2 range_of(const struct parade *parade, u32 size)
{
    struct size_range sizes = {size - (u32)min64(size - 1, parade->reach), size + parade->reach};
    if (!compares_texts(parade->rule.measure))
        sizes = partner_sizes(parade->rule, size);
    if (size == LARGEST_CLASS)
        sizes.high = MAX_SET_SIZE;
    const struct lineup *columns = &parade->sketch_filter->lineup;
    u32 low = start_of(columns, min64(sizes.low, LARGEST_CLASS));
    return (int2){(int)low, (int)max64(low, start_of(columns, sizes.high + (u64)1))};
}

static struct buffer *upload(struct device *device, struct buffer *buffer, upload_fn *produce,
                             struct parade parade)
{
    u64 each = produce == produce_signatures ? SKETCH_BYTES : sizeof(int2);
    device_upload(device, &(struct upload){buffer, (parade.lineup->count + (u64)PADDING) * each,
                                           produce, .source = &parade});
    return buffer;
}

static struct buffer *upload_by_size(struct device *device, struct buffer *buffer,
                                     struct parade parade,
                                     int2 of_size(const struct parade *parade, u32 size))
{
    parade.of_size = of_size;
    return upload(device, buffer, produce_by_size, parade);
}

void sketch_filter_free(struct sketch_filter *sketch_filter, struct store *store)
{
    keep_free(&sketch_filter->keep);
    area_free(store, &sketch_filter->lineup.words);
    *sketch_filter = (struct sketch_filter){0};
}

static void refresh(struct sketch_filter *sketch_filter, struct device *device,
                    struct catalog *catalog, struct parade parade, const struct plan *plan)
{
    parade.lineup = &sketch_filter->lineup;
    parade.sketches = &catalog->sketches;
    if (!sketch_filter->signatures ||
        catalog->sheet.count - sketch_filter->lineup.count > FEW_ADDED) {
        sketch_filter_free(sketch_filter, &catalog->store);
        if (!line_up(&sketch_filter->lineup, &catalog->store, &catalog->sketches, &device->error))
            return;
        u64 padded = sketch_filter->lineup.count + (u64)PADDING;
        sketch_filter->signatures = keep_new(device, &sketch_filter->keep, padded, SKETCH_BYTES);
        sketch_filter->slacks = keep_new(device, &sketch_filter->keep, padded, sizeof(int2));
        upload(device, sketch_filter->signatures, produce_signatures, parade);
        store_trim(&catalog->store);
    }
    if (same_rule(sketch_filter->rule, parade.rule) &&
        sketch_filter->rule.edit_limit == parade.rule.edit_limit &&
        sketch_filter->tensor == plan->tensor)
        return;
    upload_by_size(device, sketch_filter->slacks, parade, slacks_of);
    filter_adapt_slacks(device, plan, sketch_filter->signatures, sketch_filter->slacks,
                        sketch_filter->lineup.count);
    sketch_filter->rule = parade.rule;
    sketch_filter->tensor = plan->tensor;
}

/* An edit takes at most q grams from a text and gives it as many, and a swap one more. */
static u64 reach_of(const struct catalog *catalog, struct rule rule)
{
    u64 grams = catalog->settings.options.qgram + (rule.measure == MEASURE_OSA);
    return compares_texts(rule.measure) ? grams * (rule.edit_limit - 1) : 0;
}

bool sketch_filter_serves(const struct catalog *catalog, const struct question *question)
{
    if (question->tokenization.texts)
        return catalog->settings.options.tokens == SSJOIN_TOKENS_QGRAMS &&
               question->rule.edit_limit && reach_of(catalog, question->rule) < 2 * SKETCH_BYTES;
    return !question->tokenization.weighted && !question->no_threshold;
}

struct catching {
    const struct sketch_filter *sketch_filter;
    struct shortlist *list;
    struct batcher *batcher;
};

static void offer_columns(void *context, void *pairs, u64 bytes)
{
    const struct catching *c = context;
    for (const uint2 *pair = pairs; bytes; pair++, bytes -= sizeof *pair)
        if (pair->x != NONE)
            shortlist_offer(c->list, order_of(&c->sketch_filter->lineup)[pair->y]);
}

static void catch_survivors(void *context, u32 count)
{
    const struct catching *c = context;
    device_visit(c->batcher->search->device,
                 &(struct visit){c->batcher->matches.pairs, 0, count * sizeof(uint2), sizeof(uint2),
                                 offer_columns, context});
    c->batcher->stopped = !shortlist_has_room(c->list);
}

void sketch_filter_search(struct sketch_filter *sketch_filter, const struct visitor *visitor,
                          const struct sketches *queries, struct shortlist *list)
{
    struct catalog *catalog = visitor->catalog;
    struct device *device = visitor->worker->device;
    struct rule rule = visitor->base.question->rule;
    struct lineup rows = {0};
    struct parade parade = {&rows, queries, sketch_filter, rule,
                            .reach = (u32)reach_of(catalog, rule)};
    struct planner planner = planner_of(device);
    struct plan plan = plan_sketch_filter(&planner, sketch_count(queries), catalog->sheet.count);
    plan.tensor &= filter_is_ready(device, &plan);
    meter_enter(&device->meter, PHASE_INDEX);
    refresh(sketch_filter, device, catalog, parade, &plan);
    if (!device_ok(device) || !line_up(&rows, visitor->base.store, queries, &device->error))
        return;
    for (u32 record = sketch_filter->lineup.count; record < catalog->sheet.count; record++)
        shortlist_offer(list, record);

    u64 padded = rows.count + (u64)PADDING;
    struct filtering f = {.row_signatures = upload(device, buffer_new(device, padded, SKETCH_BYTES),
                                                   produce_signatures, parade),
                          .row_slacks = upload_by_size(
                              device, buffer_new(device, padded, sizeof(int2)), parade, slacks_of),
                          .column_signatures = sketch_filter->signatures,
                          .column_slacks = sketch_filter->slacks};
    filter_adapt_slacks(device, &plan, f.row_signatures, f.row_slacks, rows.count);
    f.tiles = tiles_over(
        device, upload_by_size(device, buffer_new(device, padded, sizeof(int2)), parade, range_of),
        rows.count);
    struct search search = {.device = device, .tally = &visitor->worker->tally};
    struct batcher batcher = batcher_start(&search);
    struct catching catching = {sketch_filter, list, &batcher};
    batcher_reserve(&batcher, 2 * MIB, device->tuning.tile_rows, false);
    filter_tiles(&batcher, (struct filter_job){f, &plan, catch_survivors, &catching}, 0, 1);
    search.tally->tests += f.tiles.work * min64(rows.count, device->tuning.tile_rows);
    area_free(visitor->base.store, &rows.words);
}
