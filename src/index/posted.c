#include "index/posted.h"

#include "corpus/build.h"
#include "corpus/vectors.h"
#include "platform/memory.h"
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
    u64 starts = corpus->sets.count + (u64)1;
    device_enter(device, PHASE_INDEX);
    if (!corpus->vectors.starts)
        corpus->vectors = vectors_make(device, corpus, &corpus->square_bits);
    if (corpus->sets.count)
        posted->postings = postings_make(device, corpus, corpus->vectors);
    keep_all(device, posted);
    if (device_ok(device))
        posted->members = store_allocate(&posted->store, starts + corpus->members.count,
                                         sizeof(u32), &device->error);
    if (!posted->members)
        return;
    buffer_read(device, corpus->members.starts, 0, starts * sizeof(u32), posted->members);
    buffer_read(device, corpus->members.records, 0, corpus->members.count * sizeof(u32),
                posted->members + starts);
}

struct gathering {
    const struct posted *posted;
    const struct search *search;
    struct shortlist *list;
    u32 most;   /* records of a set */
    u32 *found; /* the overlaps of the matches that are still to come */
};

static void offer_members(void *context, void *pairs, u64 bytes)
{
    struct gathering *g = context;
    const u32 *starts = g->posted->members;
    const u32 *records = starts + g->posted->corpus.sets.count + 1;
    for (const uint2 *pair = pairs; bytes; pair++, bytes -= sizeof *pair) {
        u32 set = pair->y - g->search->bases[1];
        if (!*g->found++ || g->list->overflowed)
            continue;
        for (u32 i = 0; i < min64(starts[set + 1] - starts[set], g->most); i++)
            shortlist_offer(g->list, NONE,
                            version_record(g->posted->version, records[starts[set] + i]));
    }
}

static bool take(void *user, struct matches matches)
{
    struct gathering *g = user;
    struct device *device = g->search->device;
    u32 *overlaps = g->found = pages_allocate(matches.count * sizeof(u32));
    if (!overlaps)
        return error_no_memory(&device->error);
    buffer_read(device, matches.overlaps, 0, matches.count * sizeof(u32), overlaps);
    device_visit(device, &(struct visit){matches.pairs, 0, matches.count * sizeof(uint2),
                                         sizeof(uint2), offer_members, g});
    pages_free(overlaps, matches.count * sizeof(u32));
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
                                                      .reference = &posted->corpus,
                                                      .rule = &wish.rule,
                                                      .vocabulary = lookup->vocabulary});
    struct gathering gathering = {posted, .list = list, .most = wish.top ? wish.top : NONE};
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
}

void posted_free(struct posted *posted)
{
    keep_free(&posted->keep);
    store_clear(&posted->store);
    version_release(posted->version);
    *posted = (struct posted){0};
}
