#include "exec/components.h"

#include "base/forest.h"
#include "exec/attempt.h"
#include "exec/lists.h"
#include "exec/scheme.h"
#include "exec/spooling.h"

#define CONNECTING_SHARE 0.2 /* of the progress in finding components, */
#define MEASURING_SHARE 0.2  /* and with strata */

/* Where most tokens are distinct, a CPU's one table of them all is slower than many small ones. */
static u64 usable_bytes(const struct worker *worker)
{
    bool is_cached = worker->device->tuning.group == 1 &&
                     has_many_tokens(worker->answer->question->tokenization.grammar);
    return min64(is_cached ? 8 * preferred_bytes(worker) : UINT64_MAX, most_bytes(worker));
}

/* Up to 1, parts alone take linear time: as one unit, by blocks, or beside a small input. */
static double count_loads(struct worker *worker)
{
    struct answer *answer = worker->answer;
    const struct source *source = answer->source;
    u32 left = left_records(source);
    u64 bytes = run_bytes(worker, (struct records){NULL, 0, left});
    if (source->two_inputs)
        bytes = 2 * min64(bytes,
                          run_bytes(worker, (struct records){NULL, left, source->records - left}));
    double loads = (double)bytes / (double)usable_bytes(worker);
    if (loads > 1 && source->blocks)
        loads *= largest_share(answer, source->blocks, source->records, source->block_count);
    return loads;
}

/* A component is named by its lowest record, and *pairs* if it has a second, or with two inputs a
 * record of each. */
struct pairing {
    const struct source *source;
    const u32 *components;
    u32 *sizes;
    u8 *pairs;
};

static u64 find_pairing(void *context, struct chunk chunk)
{
    const struct pairing p = *(const struct pairing *)context;
    u32 left = left_records(p.source);
    for (u64 record = chunk.first; record < chunk.last; record++) {
        u32 component = p.components[record];
        if (p.source->two_inputs ? record >= left && component < left : component != record)
            __atomic_store_n(&p.pairs[component], 1, __ATOMIC_RELAXED);
    }
    return 0;
}

static u64 keep_pairing(void *context, struct chunk chunk)
{
    const struct pairing p = *(const struct pairing *)context;
    u64 kept = 0;
    for (u64 record = chunk.first; record < chunk.last; record++) {
        p.sizes[record] *= p.pairs[p.components[record]];
        kept += p.sizes[record] > 0;
    }
    return kept;
}

/* Empties the records of the other components. */
static void drop_singletons(struct worker *worker, const u32 *components, u32 *sizes)
{
    const struct source *source = worker->answer->source;
    struct pairing pairing = {source, components, sizes,
                              answer_array(worker->answer, source->records, 1)};
    struct chunks chunks = chunks_of(worker->device->pool, source->records, CHUNK_RECORDS);
    if (!pairing.pairs)
        return;
    chunks_run(&chunks, find_pairing, &pairing);
    worker->tally.connected += chunks_run(&chunks, keep_pairing, &pairing);
    store_release(worker->answer->store, pairing.pairs);
}

/* Finds the components of some records, numbered by their place among those. NULL on failure. */
static u32 *connect_some(struct team team, struct spool *spool, struct records records,
                         double share)
{
    struct worker *worker = team.workers;
    struct connecting connecting = {spool, NULL, records.count,
                                    most_leads(worker, spool->room.bytes),
                                    .share = share * CONNECTING_SHARE};
    connecting.parents = answer_array(worker->answer, records.count, sizeof(u32));
    bool connected = connecting.parents &&
                     spool_records(team, spool, records, share - connecting.share) &&
                     connect_spool(worker, &connecting);
    worker->tally.fingerprints += fingerprint_count(spool);
    worker->tally.tests += connecting.tests;
    worker->tally.by_parts = spool->request.rule.by_parts;
    spool_clear(spool);
    return connected ? connecting.parents : NULL;
}

static u32 *connect_all(struct team team, struct scheme *scheme, struct measures *measures)
{
    struct worker *worker = team.workers;
    struct answer *answer = worker->answer;
    struct spool *spool = &scheme->spool;
    ssjoin_error *error = &answer->monitor->error;
    spool->sizes = measures->sizes = answer_array(answer, answer->source->records, sizeof(u32));
    if (scheme->strata.count)
        spool->room = room_for(worker, with_margin(scheme->sketches));
    /* What is read at random comes first, and so stays in memory if anything does. */
    else if (area_reserve(spool->store, &spool->sketches,
                          with_margin(scheme->sketches) * sizeof(struct sketch), error))
        area_reserve(spool->store, &spool->fingerprints,
                     with_margin(scheme->fingerprints) * sizeof(struct fingerprint), error);
    return monitor_ok(answer->monitor)
               ? connect_some(team, spool, (struct records){NULL, 0, answer->source->records},
                              COMPONENT_SHARE)
               : NULL;
}

/* The records of a stratum. */
struct stratum_records {
    struct fingerprint_rule rule;
    const u32 *sizes;
    u32 *components;
    u32 *ids;
    u32 *parents; /* among themselves */
};

static u64 count_sketches(void *context, struct chunk chunk)
{
    const struct stratum_records *m = context;
    u64 sketches = 0;
    for (u64 i = chunk.first; i < chunk.last; i++)
        sketches += 1 + wide_sketches(m->rule, m->sizes[m->ids[i]]);
    return sketches;
}

static u64 unite_members(void *context, struct chunk chunk)
{
    const struct stratum_records *m = context;
    for (u64 i = chunk.first; i < chunk.last; i++)
        if (m->parents[i] != i)
            forest_unite(m->components, m->ids[i], m->ids[m->parents[i]]);
    return 0;
}

static bool connect_stratum(struct team team, struct spool *spool, struct stratum stratum,
                            const u32 *sizes, u32 *components)
{
    struct worker *worker = team.workers;
    struct answer *answer = worker->answer;
    struct inventory all = {.sizes = sizes, .store = answer->store, .monitor = answer->monitor};
    struct stratum_records members = {spool->request.rule, sizes, .components = components};
    u32 count;
    members.ids = select_records(&all, worker->device->pool,
                                 (struct selection){0, answer->source->records, 1, 0, 1},
                                 stratum.sizes, &count);
    if (!members.ids)
        return false;
    struct chunks chunks = chunks_of(worker->device->pool, count, CHUNK_RECORDS);
    spool->room = room_for(worker, chunks_run(&chunks, count_sketches, &members));
    members.parents =
        connect_some(team, spool, (struct records){members.ids, 0, count}, stratum.share);
    if (members.parents)
        chunks_run(&chunks, unite_members, &members);
    store_release(answer->store, members.parents);
    store_release(answer->store, members.ids);
    return members.parents != NULL;
}

static u32 *connect_strata(struct team team, struct scheme *scheme, struct measures *measures)
{
    struct worker *worker = team.workers;
    u32 records = worker->answer->source->records;
    u32 *components = answer_array(worker->answer, records, sizeof *components);
    if (!components || !measure_sizes(team, measures, COMPONENT_SHARE * MEASURING_SHARE))
        return NULL;
    forest_start(components, records);
    for (u32 i = 0; i < scheme->strata.count; i++) {
        struct stratum stratum = scheme->strata.each[i];
        stratum.share *= COMPONENT_SHARE * (1 - MEASURING_SHARE) / scheme->strata.total;
        if (!connect_stratum(team, &scheme->spool, stratum, measures->sizes, components))
            return NULL;
    }
    forest_flatten(components, records);
    return components;
}

static u32 *follow(struct team team, struct scheme *scheme, struct measures *measures)
{
    struct worker *worker = team.workers;
    scheme->spool.request.rule.bin_bits =
        bin_bits_for(worker, scheme->fingerprints, scheme->strata.count);
    worker->tally.strata = scheme->strata.count;
    u32 *components =
        (scheme->strata.count > 1 ? connect_strata : connect_all)(team, scheme, measures);
    if (components)
        drop_singletons(worker, components, measures->sizes);
    return components;
}

u32 *find_components(struct team team, struct measures *measures)
{
    struct worker *worker = team.workers;
    struct store *store = worker->answer->store;
    struct extent extent = {count_loads(worker), .scale = 1, .devices = team.count};
    if (extent.loads <= 1 && !worker->device->overrides.fingerprints)
        return NULL;
    struct scheme schemes[2] = {{.spool.store = store}, {.spool.store = store}};
    struct scheme *best = choose_scheme(worker, extent, schemes);
    u32 *components = best ? follow(team, best, measures) : NULL;
    scheme_free(&schemes[0]);
    scheme_free(&schemes[1]);
    return components;
}
