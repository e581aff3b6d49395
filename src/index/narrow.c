/* Sketches come with the records, but serve only high thresholds. Postings serve any threshold. On
 * a CPU the host builds them faster than the device joins. Otherwise they are built once searches
 * have wasted as much as they cost, which a program that asks just once never does. */
#include "index/narrow.h"

#define LARGEST_SHARE 8    /* a shortlist of more than one record in so many saves too little */
#define SHORT_LIST 2048    /* a search by postings takes as long as verifying so many, */
#define SHORT_PER_QUERY 64 /* and so many more for each query */
#define QUICK_SCAN_MS 5.0  /* no join is faster */

void narrower_init(struct narrower *narrower)
{
    rwlock_init(&narrower->lock);
    mutex_init(&narrower->resident.lock);
}

void narrower_free(struct narrower *narrower)
{
    frequencies_release(narrower->frequencies);
    host_postings_free(&narrower->postings);
    resident_free(&narrower->resident);
    rwlock_destroy(&narrower->lock);
    mutex_destroy(&narrower->resident.lock);
}

static bool goes_on(const struct lookup *lookup, const struct shortlist *list)
{
    return monitor_ok(lookup->base.monitor) && !list->rows;
}

static void finish(const struct lookup *lookup, struct shortlist *list)
{
    if (monitor_ok(lookup->base.monitor))
        shortlist_finish(list, lookup->version, lookup->work.pool);
}

static void by_sketches(struct narrower *narrower, const struct lookup *lookup, u64 most,
                        struct shortlist *list)
{
    const struct version *version = lookup->version;
    struct meter *meter = &lookup->worker->device->meter;
    struct query_sketches queries = {0};
    shortlist_start(list, most);
    meter_enter(meter, PHASE_TOKENIZE);
    bool ok = sketch_queries(&queries, lookup);
    for (u32 i = 0; ok && !list->overflowed && i < version->count; i++) {
        if (version->segments[i]->entry.count == 0)
            continue;
        meter_enter(meter, PHASE_FILTER);
        ok = segment_fetch_parts(version->segments[i], SEGMENT_CLASSES, lookup->work.error) &&
             (resident_filter(&narrower->resident, &queries, lookup, i, list) ||
              (monitor_ok(lookup->base.monitor) && scan_segment(&queries, lookup, i, list)));
    }
    query_sketches_free(&queries, lookup);
    meter_enter(meter, PHASE_PARTITION);
    if (ok)
        finish(lookup, list);
}

static bool has_frequencies(const struct narrower *narrower, const struct lookup *lookup)
{
    struct tokenization tokenization = lookup->base.question->tokenization;
    return !tokenization.weighted ||
           frequencies_serve(narrower->frequencies, lookup->version, tokenization.grammar);
}

static bool has_host_postings(const struct narrower *narrower, const struct lookup *lookup)
{
    return narrower->postings.version == lookup->version &&
           host_postings_related(&narrower->postings, lookup);
}

/* Takes the lock, and makes the frequencies, and the postings if they are wanted, those of the
 * search. */
static bool hold(struct narrower *narrower, struct lookup *lookup, bool with_postings)
{
    struct tokenization tokenization = lookup->base.question->tokenization;
    rwlock_read(&narrower->lock);
    if (!has_frequencies(narrower, lookup) ||
        (with_postings && !has_host_postings(narrower, lookup))) {
        rwlock_unlock(&narrower->lock);
        rwlock_write(&narrower->lock);
    }
    meter_enter(&lookup->worker->device->meter, PHASE_INDEX);
    if (!has_frequencies(narrower, lookup) &&
        !frequencies_update(&narrower->frequencies, lookup->version, tokenization.grammar,
                            &narrower->postings.changes, &lookup->work))
        return false;
    lookup->vocabulary = tokenization.weighted ? &narrower->frequencies->vocabulary : NULL;
    return !with_postings || has_host_postings(narrower, lookup) ||
           host_postings_update(&narrower->postings, narrower->frequencies, lookup);
}

/* Returns a weighted search's frequencies. With a `wish`, it also searches the host's postings. */
static struct frequencies *on_host(struct narrower *narrower, struct lookup *lookup,
                                   const struct wish *wish, u64 most, struct shortlist *list)
{
    bool held = hold(narrower, lookup, wish != NULL);
    struct frequencies *frequencies = held && lookup->vocabulary ? narrower->frequencies : NULL;
    if (frequencies)
        frequencies->users++;
    meter_enter(&lookup->worker->device->meter, PHASE_FILTER);
    if (held && wish) {
        shortlist_start(list, most);
        if (host_postings_search(&narrower->postings, lookup, *wish, list))
            finish(lookup, list);
    }
    rwlock_unlock(&narrower->lock);
    meter_enter(&lookup->worker->device->meter, PHASE_PARTITION);
    return frequencies;
}

/* False if postings cannot tell which records matter. */
static bool make_wish(const struct lookup *lookup, struct wish *wish)
{
    const struct question *question = lookup->base.question;
    const ssjoin_options *options = &question->options;
    /* The best of all may lie in another block, or fail a requirement. */
    bool all_count = lookup->base.source->inputs[0].key_count + options->requirement_count == 0;
    bool wants_best =
        options->answer == SSJOIN_ANSWER_TOP && (may_skip(question) || question->no_threshold);
    *wish = (struct wish){question->rule, wants_best && all_count ? options->top : 0};
    return can_accumulate(question->rule.measure) && (all_count || !question->no_threshold);
}

/* The ways that a search may take, in the order in which it tries them. */
struct narrowing {
    bool by_sketches;
    bool by_postings;
    bool on_host; /* where the postings are */
    bool builds;  /* them, if there are none */
    struct wish wish;
    u64 few;
    u64 most;
};

static struct narrowing plan(struct narrower *narrower, const struct lookup *lookup)
{
    const struct question *question = lookup->base.question;
    const struct version *version = lookup->version;
    const struct overrides *forced = overrides_of(lookup);
    struct planner planner = planner_of(lookup->worker->device);
    u64 queries = query_count(lookup);
    u32 count = version_records(version);
    struct narrowing n = {.few = SHORT_LIST + SHORT_PER_QUERY * queries};
    if (queries == 0 || count == 0 || is_link(question) || question->options.shards > 1 ||
        forced->narrow == FORCE_WHOLE ||
        (may_miss_short(question) && question->options.answer == SSJOIN_ANSWER_UNMATCHED))
        return n;
    n.most = forced->narrow ? UINT64_MAX : max64(count / LARGEST_SHARE, SHORT_LIST);
    bool cheap = forced->narrow || scan_ms(lookup, count) < QUICK_SCAN_MS ||
                 plan_should_filter_sketches(&planner, queries, count, version->string_bytes);
    n.by_sketches = cheap && forced->narrow != FORCE_POSTINGS;
    n.by_postings = make_wish(lookup, &n.wish) && forced->narrow != FORCE_SKETCHES &&
                    queries * max64(n.wish.top, 1) < n.most &&
                    (cheap || question->tokenization.weighted || question->no_threshold);
    n.on_host = host_postings_suit(lookup) &&
                (forced->host ? forced->host == FORCE_ON : queries <= FEW_QUERIES);
    n.builds = forced->narrow || narrower->waste >= count;
    return n;
}

static bool has_postings(struct narrower *narrower, const struct lookup *lookup,
                         const struct narrowing *n)
{
    if (!n->on_host) {
        bool has = resident_has_postings(&narrower->resident, lookup, n->builds);
        if (n->builds)
            narrower->waste = 0;
        return has;
    }
    /* Sketches need not wait while another thread builds them. */
    if (n->builds || !rwlock_try_read(&narrower->lock))
        return true;
    bool has = host_postings_related(&narrower->postings, lookup);
    rwlock_unlock(&narrower->lock);
    return has;
}

struct frequencies *narrow(struct narrower *narrower, struct lookup *lookup, struct shortlist *list)
{
    struct narrowing n = plan(narrower, lookup);
    bool weighted = lookup->base.question->tokenization.weighted;
    bool posted = n.by_postings && has_postings(narrower, lookup, &n);
    if (n.by_sketches && goes_on(lookup, list))
        by_sketches(narrower, lookup, posted ? min64(n.few, n.most) : n.most, list);
    posted = goes_on(lookup, list) && (posted || (n.by_postings && n.on_host && on_cpu(lookup)));
    struct frequencies *frequencies = NULL;
    if (monitor_ok(lookup->base.monitor) && (weighted || (posted && n.on_host)))
        frequencies = on_host(narrower, lookup, posted && n.on_host ? &n.wish : NULL, n.most, list);
    if (posted && !n.on_host && goes_on(lookup, list)) {
        shortlist_start(list, n.most);
        if (resident_search(&narrower->resident, lookup, n.wish, list))
            finish(lookup, list);
    }
    u64 joined = list->rows ? list->records.count : version_records(lookup->version);
    narrower->waste += n.by_postings && !posted && joined > n.few ? joined : 0;
    return frequencies;
}
