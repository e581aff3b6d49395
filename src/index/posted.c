#include "index/posted.h"

#include "corpus/build.h"
#include "corpus/vectors.h"
#include "search/accumulate.h"
#include "search/invert.h"

u64 posted_bytes(const struct lookup *lookup)
{
    u64 count = version_rows(lookup->version);
    u64 text = lookup->version->string_bytes;
    bool grams = lookup->base.question->tokenization.grammar.split == SPLIT_GRAMS;
    /* A token is in a set, a vector and a posting. */
    return text + 22 * (grams ? text : text / 4) + 80 * count;
}

bool posted_serves(const struct posted *posted, const struct lookup *lookup)
{
    return posted->members && posted->version == lookup->version &&
           same_tokenization(posted->tokenization, lookup->base.question->tokenization);
}

static void keep_all(struct device *device, struct posted *posted)
{
    struct corpus *c = &posted->corpus;
    struct dictionary *d = &c->dictionary;
    struct vectors *v = &c->vectors;
    struct postings *p = &posted->postings;
    KEEP_BUFFERS(device, &posted->keep, &c->sets.at, &c->sets.quads, &c->members.starts,
                 &c->members.records);
    KEEP_BUFFERS(device, &posted->keep, &d->spellings.table.places, &d->spellings.text,
                 &d->repeats.table.places, &d->repeats.tokens, &d->repeats.tags, &d->ranks);
    KEEP_BUFFERS(device, &posted->keep, &v->starts, &v->tokens, &v->counts, &v->tails, &v->squares,
                 &v->weights);
    KEEP_BUFFERS(device, &posted->keep, &p->sets, &p->profiles, &p->stretch_norms, &p->panel_norms,
                 &p->starts, &p->positions, &p->places, &p->directory, &p->masks, &p->repeat_ends);
}

/* Where each set's records start, and then those. NULL on failure. */
static u32 *read_members(struct device *device, const struct corpus *corpus, struct store *store)
{
    u64 starts = corpus->sets.count + (u64)1;
    u32 *members = device_ok(device) ? store_allocate(store, starts + corpus->members.count,
                                                      sizeof(u32), &device->error)
                                     : NULL;
    if (members) {
        buffer_read(device, corpus->members.starts, 0, starts * sizeof(u32), members);
        buffer_read(device, corpus->members.records, 0, corpus->members.count * sizeof(u32),
                    members + starts);
    }
    return members;
}

static struct records members_of(const u32 *members, const struct corpus *corpus, u32 set)
{
    return (struct records){members + corpus->sets.count + 1, members[set],
                            members[set + 1] - members[set]};
}

void posted_build(struct posted *posted, const struct lookup *lookup)
{
    struct device *device = lookup->worker->device;
    struct segment *flat = version_flat(lookup->version, &lookup->work);
    if (!flat || flat->entry.count == 0)
        return;
    struct source source = {
        {segment_input(flat, 0)}, .records = flat->entry.count, .lock = lookup->base.source->lock};
    struct corpus *corpus = &posted->corpus;
    posted->tokenization = lookup->base.question->tokenization;
    posted->version = version_share(lookup->version);
    posted->store = allowance_store(lookup->work.allowance);
    *corpus = corpus_build(device, &(struct corpus_request){&source,
                                                            {NULL, 0, source.records},
                                                            posted->tokenization,
                                                            .with_members = true,
                                                            .is_reference = true});
    device_enter(device, PHASE_INDEX);
    if (!corpus->vectors.starts)
        corpus->vectors = vectors_make(device, corpus, &corpus->square_bits);
    if (corpus->sets.count)
        posted->postings = postings_make(device, corpus, corpus->vectors);
    keep_all(device, posted);
    posted->members = read_members(device, corpus, &posted->store);
}

struct gathering {
    const struct posted *posted;
    const struct search *search;
    struct shortlist *list;
    struct store *store;
    u32 most;     /* records of a set */
    u32 *queries; /* the members of their sets */
    u32 *found;   /* the overlaps of the matches that are still to come */
};

static void offer_members(void *context, void *pairs, u64 bytes)
{
    struct gathering *g = context;
    const struct posted *posted = g->posted;
    for (const uint2 *pair = pairs; bytes; pair++, bytes -= sizeof *pair) {
        if (!*g->found++)
            continue;
        struct records queries = members_of(g->queries, g->search->sides[0], pair->x);
        struct records rows =
            members_of(posted->members, &posted->corpus, pair->y - g->search->bases[1]);
        for (u32 i = 0; i < min64(rows.count, g->most) && !g->list->overflowed; i++) {
            u32 record = version_record(posted->version, record_at(rows, i));
            for (u32 k = 0; k < queries.count; k++)
                shortlist_offer(g->list, record_at(queries, k), record);
        }
    }
}

static bool take(void *user, struct matches matches)
{
    struct gathering *g = user;
    struct device *device = g->search->device;
    u32 *overlaps = g->found = store_allocate(g->store, matches.count, sizeof(u32), &device->error);
    if (!overlaps)
        return false;
    buffer_read(device, matches.overlaps, 0, matches.count * sizeof(u32), overlaps);
    device_visit(device, &(struct visit){matches.pairs, 0, matches.count * sizeof(uint2),
                                         sizeof(uint2), offer_members, g});
    store_release(g->store, overlaps);
    return !g->list->overflowed;
}

void posted_search(const struct posted *posted, const struct lookup *lookup, struct wish wish,
                   struct shortlist *list)
{
    struct device *device = lookup->worker->device;
    const struct source *source = lookup->base.source;
    struct corpus probe =
        corpus_build(device, &(struct corpus_request){source,
                                                      {NULL, 0, source->records},
                                                      posted->tokenization,
                                                      .with_members = true,
                                                      .reference = &posted->corpus,
                                                      .rule = &wish.rule,
                                                      .vocabulary = lookup->vocabulary});
    struct gathering gathering = {posted, .list = list, lookup->base.store,
                                  wish.top ? wish.top : NONE,
                                  read_members(device, &probe, lookup->base.store)};
    struct search search = {device,
                            {&probe, &posted->corpus},
                            {0, probe.sets.count},
                            wish.rule,
                            &lookup->worker->tally,
                            .take = take,
                            .user = &gathering,
                            .top = wish.top,
                            .postings = &posted->postings};
    gathering.search = &search;
    struct batcher batcher = batcher_start(&search);
    search_accumulators(&batcher, 0, 1);
    store_release(gathering.store, gathering.queries);
}

void posted_free(struct posted *posted)
{
    keep_free(&posted->keep);
    store_clear(&posted->store);
    version_release(posted->version);
    *posted = (struct posted){0};
}
