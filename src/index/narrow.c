/* Sketches come with the records, but serve only high thresholds. Postings serve any threshold,
 * and cost more than one whole join to build. So they are built once searches have wasted
 * that much without them, which a program that asks just once never does. */
#include "index/narrow.h"

#include "link/link.h"
#include "measure/threshold.h"

#define LARGEST_SHARE 8    /* a shortlist of more than one record in so many saves too little */
#define SHORT_LIST 256     /* a search by postings takes as long as a join of so many, */
#define SHORT_PER_QUERY 64 /* and of so many more for each query */
#define QUERY_BYTES 64     /* on the device, for each byte of their text */
#define MATCH_BYTES (64 * MIB)

static u64 device_budget(const struct visitor *visitor)
{
    return memory_budget(&visitor->worker->device->limits,
                         visitor->base.question->options.max_device_memory);
}

static bool may_stay(const struct keep *keep, const struct visitor *visitor, u64 most)
{
    return keep->device == visitor->worker->device->serial && keep->bytes <= most;
}

static u64 sketch_filter_room(const struct visitor *visitor)
{
    return device_budget(visitor) / 4;
}

static u64 posted_room(const struct visitor *visitor)
{
    return device_budget(visitor) / 3;
}

void narrower_settle(struct narrower *narrower, const struct visitor *visitor)
{
    struct store *store = narrower->shortlist.store;
    if (!may_stay(&narrower->sketch_filter.keep, visitor, sketch_filter_room(visitor)))
        sketch_filter_free(&narrower->sketch_filter, store);
    if (!may_stay(&narrower->posted.keep, visitor, posted_room(visitor)) ||
        narrower->posted.count != visitor->catalog->sheet.count)
        posted_free(&narrower->posted, store);
    visitor->worker->kept = narrower->sketch_filter.keep.bytes + narrower->posted.keep.bytes;
}

void narrower_free(struct narrower *narrower)
{
    sketch_filter_free(&narrower->sketch_filter, narrower->shortlist.store);
    posted_free(&narrower->posted, narrower->shortlist.store);
    shortlist_free(&narrower->shortlist);
}

static void begin(const struct visitor *visitor, u64 set_aside, u64 expected)
{
    struct device *device = visitor->worker->device;
    device_begin(device,
                 worker_budget(visitor->worker, &visitor->base.question->options) - set_aside,
                 expected);
    device->meter.share = device->meter.done = 0;
}

/* Whether the step went well. Too little memory is no failure, since a whole join needs none of
 * this. */
static bool end(struct narrower *narrower, const struct visitor *visitor)
{
    struct worker *worker = visitor->worker;
    struct device *device = worker->device;
    worker->tally.peak_bytes = max64(worker->tally.peak_bytes, device_peak_bytes(device));
    device_reset(device, !device->too_large);
    meter_enter(&device->meter, PHASE_PARTITION);
    bool ok = device_ok(device);
    if (!ok && !device->too_large)
        error_copy(&visitor->base.monitor->error, &device->error);
    if (!ok && device->error.status != SSJOIN_ERROR_INPUT) {
        sketch_filter_free(&narrower->sketch_filter, narrower->shortlist.store);
        posted_free(&narrower->posted, narrower->shortlist.store);
    }
    device_recover(device);
    narrower_settle(narrower, visitor);
    return ok;
}

static u64 query_bytes(const struct visitor *visitor)
{
    const struct source *source = visitor->base.source;
    return QUERY_BYTES *
           (run_length(source, (struct records){NULL, 0, source->records}) + source->records);
}

static bool finish(struct narrower *narrower, const struct visitor *visitor, struct records *rows)
{
    bool complete = end(narrower, visitor) && shortlist_has_room(&narrower->shortlist);
    return shortlist_finish(&narrower->shortlist, complete ? rows : NULL,
                            &visitor->base.monitor->error);
}

static bool by_sketches(struct narrower *narrower, const struct visitor *visitor, u64 most,
                        struct records *rows)
{
    u64 bytes = (visitor->catalog->sheet.count + (u64)PADDING) * SKETCH_FILTER_BYTES;
    struct sketches queries = {0};
    bool narrowed = bytes <= sketch_filter_room(visitor) && catalog_sketch(visitor) &&
                    sketch_input(visitor, visitor->base.store, &queries) &&
                    shortlist_start(&narrower->shortlist, visitor->catalog->sheet.count, most,
                                    &visitor->base.monitor->error);
    if (narrowed) {
        begin(visitor, bytes - narrower->sketch_filter.keep.bytes, query_bytes(visitor));
        sketch_filter_search(&narrower->sketch_filter, visitor, &queries, &narrower->shortlist);
        narrowed = finish(narrower, visitor, rows);
    }
    sketches_free(visitor->base.store, &queries);
    return narrowed;
}

static bool build_postings(struct narrower *narrower, const struct visitor *visitor)
{
    u64 bytes = posted_bytes(visitor->catalog, visitor->base.question);
    narrower->waste = 0;
    if (bytes > posted_room(visitor))
        return false;
    posted_free(&narrower->posted, narrower->shortlist.store);
    narrower_settle(narrower, visitor);
    begin(visitor, bytes, bytes);
    posted_build(&narrower->posted, visitor);
    return end(narrower, visitor) && posted_serves(&narrower->posted, visitor);
}

static bool by_postings(struct narrower *narrower, const struct visitor *visitor, struct wish wish,
                        u64 most, struct records *rows)
{
    /* See choose_cut. */
    if ((wish.with_copies && narrower->posted.corpus.sets.count < visitor->base.source->records) ||
        !shortlist_start(&narrower->shortlist, visitor->catalog->sheet.count, most,
                         &visitor->base.monitor->error))
        return false;
    begin(visitor, 0, query_bytes(visitor) + MATCH_BYTES);
    posted_search(&narrower->posted, visitor, wish, &narrower->shortlist);
    return finish(narrower, visitor, rows);
}

/* False if postings cannot tell which records matter. */
static bool make_wish(const struct visitor *visitor, struct wish *wish)
{
    const struct question *question = visitor->base.question;
    const ssjoin_options *options = &question->options;
    /* The best of all may lie in another block, or fail a requirement. */
    bool all_count = visitor->base.source->inputs[0].key_count + options->requirement_count == 0;
    bool wants_best =
        options->answer == SSJOIN_ANSWER_TOP && (may_skip(question) || question->no_threshold);
    *wish = (struct wish){question->rule, wants_best && all_count ? options->top : 0, false};
    if (is_link(question))
        *wish = (struct wish){rule_above_zero(MEASURE_TFIDF), link_candidates, true};
    return can_accumulate(question->rule.measure) &&
           (all_count || !(question->no_threshold || is_link(question)));
}

struct records narrow(struct narrower *narrower, const struct visitor *visitor)
{
    const struct catalog *catalog = visitor->catalog;
    const struct question *question = visitor->base.question;
    struct planner planner = planner_of(visitor->worker->device);
    u64 forced = planner.overrides->narrow;
    u64 queries = visitor->base.source->records;
    u32 count = catalog->sheet.count;
    struct records rows = {NULL, 0, count};
    if (queries == 0 || count == 0 || question->options.shards > 1 || forced == FORCE_WHOLE ||
        (may_miss_short(question) && question->options.answer == SSJOIN_ANSWER_UNMATCHED))
        return rows;
    struct wish wish;
    u64 most = forced ? UINT64_MAX : count / LARGEST_SHARE;
    u64 few = SHORT_LIST + SHORT_PER_QUERY * queries;
    bool cheap = forced || plan_should_filter_sketches(&planner, queries, count,
                                                       catalog->sheet.columns[0].offsets[count]);
    bool filters = cheap && forced != FORCE_POSTINGS && sketch_filter_serves(catalog, question);
    bool posts = make_wish(visitor, &wish) && forced != FORCE_SKETCHES &&
                 queries * max64(wish.top, 1) < most &&
                 (cheap || question->tokenization.weighted || question->no_threshold);
    bool posted =
        posts && (posted_serves(&narrower->posted, visitor) ||
                  ((narrower->waste >= count || forced) && build_postings(narrower, visitor)));
    struct monitor *monitor = visitor->base.monitor;
    if (filters && monitor_ok(monitor))
        by_sketches(narrower, visitor, posted ? min64(few, most) : most, &rows);
    if (!rows.ids && posted && monitor_ok(monitor) && posted_serves(&narrower->posted, visitor))
        by_postings(narrower, visitor, wish, most, &rows);
    narrower->waste += posts && !posted && rows.count > few ? rows.count : 0;
    return rows;
}
