#include "index/sketch_filter.h"

#include "device/primitives.h"
#include "search/filter.h"

/* What an upload's producer reads. Each is padded with zeros. */
struct sketch_upload {
    const struct sketches *sketches;
    const struct sketches *columns; /* for the queries' ranges */
    struct sketch_bound bound;
    int2 (*of_size)(const struct sketch_upload *upload, u32 size);
};

static void produce_signatures(const void *source, u64 offset, u64 size, void *out)
{
    const struct sketches *sketches = ((const struct sketch_upload *)source)->sketches;
    u64 end = sketches->count * sizeof(struct signature);
    u64 some = min64(size, end - min64(offset, end));
    memcpy(out, (const u8 *)sketches->signatures + min64(offset, end), some);
    memset((u8 *)out + some, 0, size - some);
}

static void produce_by_size(const void *source, u64 offset, u64 bytes, void *out)
{
    const struct sketch_upload *upload = source;
    const struct sketches *sketches = upload->sketches;
    int2 *next = out;
    u64 last = (offset + bytes) / sizeof *next;
    for (u64 i = offset / sizeof *next, size = 0; i < last; size++) {
        u64 end = size < sketches->classes ? min64(sketches->starts[size + 1], last) : last;
        int2 value = {0};
        if (i < end && size && size < sketches->classes)
            value = upload->of_size(upload, (u32)size);
        for (; i < end; i++)
            *next++ = value;
    }
}

/* As in a grouped prefix index, either set of a pair may be the larger. */
static int2 slacks_of(const struct sketch_upload *upload, u32 size)
{
    struct rule rule = upload->bound.rule;
    int slack = (int)upload->bound.reach;
    if (size == LARGEST_CLASS) {
        slack = ANY_DIFFERENCE;
    } else if (!compares_texts(rule.measure)) {
        int row = row_need(rule, size);
        int column = column_need(rule, size);
        slack = (int)size - (row < column ? row : column);
    }
    return (int2){slack, slack};
}

static int2 range_of(const struct sketch_upload *upload, u32 size)
{
    uint2 range = sketch_positions(upload->columns, sketch_partners(upload->bound, size));
    return (int2){(int)range.x, (int)range.y};
}

/* With no `of_size`, the signatures. With no `buffer`, into a new one. */
static struct buffer *send(struct device *device, struct buffer *buffer,
                           struct sketch_upload upload,
                           int2 of_size(const struct sketch_upload *upload, u32 size))
{
    u64 count = upload.sketches->count + (u64)PADDING;
    u64 each = of_size ? sizeof(int2) : sizeof(struct signature);
    upload.of_size = of_size;
    buffer = buffer ? buffer : buffer_new(device, count, each);
    device_upload(device, &(struct upload){buffer, count * each,
                                           of_size ? produce_by_size : produce_signatures,
                                           .source = &upload});
    return buffer;
}

u64 sketch_filter_bytes(const struct segment *segment)
{
    return (segment->entry.count + (u64)PADDING) * (sizeof(struct signature) + sizeof(int2));
}

void sketch_filter_free(struct sketch_filter *filter)
{
    keep_free(&filter->keep);
    segment_release(filter->segment);
    *filter = (struct sketch_filter){0};
}

static void send_segment(struct sketch_filter *filter, struct device *device,
                         struct segment *segment)
{
    u64 count = segment->entry.count;
    meter_enter(&device->meter, PHASE_INDEX);
    if (!segment_fetch(segment, segment->parts.signatures, count * sizeof(struct signature),
                       &device->error))
        return;
    filter->segment = segment_share(segment);
    filter->signatures = keep_new(device, &filter->keep, count + PADDING, sizeof(struct signature));
    filter->slacks = keep_new(device, &filter->keep, count + PADDING, sizeof(int2));
    send(device, filter->signatures, (struct sketch_upload){.sketches = &segment->sketches}, NULL);
    store_trim(&segment->store);
    segment->scanned = 0;
}

struct catching {
    const struct query_sketches *queries;
    const struct lookup *lookup;
    u32 number;
    struct shortlist *list;
    struct batcher *batcher;
};

static void offer_columns(void *context, void *pairs, u64 bytes)
{
    const struct catching *c = context;
    for (const uint2 *pair = pairs; bytes; pair++, bytes -= sizeof *pair)
        if (pair->x != NONE && !c->list->overflowed)
            offer_sketched(c->list, c->queries->sketches.order[pair->x], c->lookup->version,
                           c->number, pair->y, c->lookup->work.error);
}

static void catch_survivors(void *context, u32 count)
{
    const struct catching *c = context;
    device_visit(c->batcher->search->device,
                 &(struct visit){c->batcher->matches.pairs, 0, count * sizeof(uint2), sizeof(uint2),
                                 offer_columns, context});
    c->batcher->stopped = c->list->overflowed;
}

static void filter_batch(struct sketch_filter *filter, struct catching catching)
{
    struct worker *worker = catching.lookup->worker;
    struct device *device = worker->device;
    struct sketch_bound bound = catching.queries->bound;
    struct sketch_upload columns = {&filter->segment->sketches, .bound = bound};
    struct sketch_upload rows = {&catching.queries->sketches, columns.sketches, .bound = bound};
    u32 count = rows.sketches->count;
    struct planner planner = planner_of(device);
    struct plan plan = plan_sketch_filter(&planner, count, columns.sketches->count);
    plan.tensor &= filter_is_ready(device, &plan);
    if (!same_rule(filter->rule, bound.rule) || filter->rule.edit_limit != bound.rule.edit_limit ||
        filter->tensor != plan.tensor) {
        send(device, filter->slacks, columns, slacks_of);
        filter_adapt_slacks(device, &plan, filter->signatures, filter->slacks,
                            columns.sketches->count);
        filter->rule = bound.rule;
        filter->tensor = plan.tensor;
    }
    struct filtering f = {.row_signatures = send(device, NULL, rows, NULL),
                          .row_slacks = send(device, NULL, rows, slacks_of),
                          .column_signatures = filter->signatures,
                          .column_slacks = filter->slacks};
    filter_adapt_slacks(device, &plan, f.row_signatures, f.row_slacks, count);
    f.tiles = tiles_over(device, send(device, NULL, rows, range_of), count);
    struct search search = {.device = device, .tally = &worker->tally};
    struct batcher batcher = batcher_start(&search);
    catching.batcher = &batcher;
    batcher_reserve(&batcher, 2 * MIB, device->tuning.tile_rows, false);
    filter_tiles(&batcher, (struct filter_job){f, &plan, catch_survivors, &catching}, 0, 1);
    search.tally->tests += f.tiles.work * min64(count, device->tuning.tile_rows);
}

/* A launch for each query, and one wait. Returns whether the survivors had room. */
static bool filter_each(const struct sketch_filter *filter, struct catching catching)
{
    struct device *device = catching.lookup->worker->device;
    const struct sketches *sketches = &filter->segment->sketches;
    uint2 pairs[SCAN_ROOM];
    struct buffer *found = words_zeroed(device, 2 * (u64)SCAN_ROOM);
    meter_enter(&device->meter, PHASE_FILTER);
    for (u32 i = 0; i < catching.queries->sketches.count; i++) {
        const struct sketched_query *query = &catching.queries->queries[i];
        const u64 *words = catching.queries->sketches.signatures[i].words;
        uint2 range = sketch_positions(sketches, query->sizes);
        int most = -1;
        for (u32 at = range.x, size; at < range.y; at = sketches->starts[size + 1]) {
            size = sketches_class(sketches, at);
            int bits = sketch_difference(query->bound, query->size, size);
            most = bits > most ? bits : most;
        }
        if (most >= 0)
            FOR_RANGE(device, scan_sketches, range.x, range.y, 1, .signatures = filter->signatures,
                      .word0 = words[0], .word1 = words[1], .word2 = words[2], .word3 = words[3],
                      .most = (u32)most, .query = i, .found = found);
    }
    buffer_read(device, found, 0, sizeof pairs, pairs);
    if (!device_ok(device) || pairs[0].x >= SCAN_ROOM)
        return false;
    offer_columns(&catching, pairs + 1, pairs[0].x * sizeof *pairs);
    return true;
}

bool sketch_filter_search(struct sketch_filter *filter, const struct query_sketches *queries,
                          const struct lookup *lookup, u32 number, struct shortlist *list)
{
    struct device *device = lookup->worker->device;
    struct catching catching = {queries, lookup, number, .list = list};
    if (!filter->segment)
        send_segment(filter, device, lookup->version->segments[number]);
    if (!device_ok(device) || !filter->segment)
        return false;
    if (queries->sketches.count <= FEW_QUERIES)
        return filter_each(filter, catching);
    filter_batch(filter, catching);
    return true;
}
