/* One sample tells which elements are common. A second shows what either kind of fingerprint would
 * cost.
 */
#include "exec/scheme.h"

#include "exec/attempt.h"
#include "exec/spooling.h"
#include "search/terms.h"

#define SAMPLE_SHARE 64 /* a sample has one record in so many, within these bytes, */
#define LEAST_SAMPLE (256 * KIB)
#define MOST_SAMPLE (32 * MIB)
#define LEAST_LEADS 32 /* but it must not miss a key with too many leads */

struct sampler {
    struct worker *worker;
    struct component_load load;
    struct extent extent;
    u32 stride;
    struct records samples[2];
};

double largest_share(struct answer *answer, const u32 *blocks, u32 records, u32 count)
{
    u32 *sizes = answer_array(answer, count, sizeof *sizes);
    u64 largest = 0;
    for (u32 record = 0; sizes && record < records; record++)
        if (blocks[record] != NONE)
            largest = max64(largest, ++sizes[blocks[record]]);
    store_release(answer->store, sizes);
    return (double)largest / records;
}

/* Two records of each stride, one for each sample. */
static u32 *draw_samples(struct sampler *sampler)
{
    u32 stride = sampler->stride;
    u32 count = sampler->worker->answer->source->records / stride;
    u32 *ids = answer_array(sampler->worker->answer, 2 * (u64)count, sizeof *ids);
    for (u32 side = 0; ids && side < 2; side++) {
        sampler->samples[side] = (struct records){ids + (size_t)side * count, 0, count};
        for (u32 i = 0; i < count; i++)
            ids[(size_t)side * count + i] = i * stride + (u32)((mix64(i) / 2 + side) % stride);
    }
    return ids;
}

static bool count_sample(const struct sampler *sampler, struct scheme *scheme)
{
    struct worker *worker = sampler->worker;
    struct fingerprint_request *request = &scheme->spool.request;
    request->rule.bin_bits = SAMPLE_BIN_BITS;
    if (!spool_records((struct team){worker, 1}, &scheme->spool, sampler->samples[0], 0))
        return false;
    u64 elements = fingerprint_count(&scheme->spool);
    u64 sketches = request->first_sketch;
    u64 size = min64(power_of_two_up(elements + 1), power_of_two_down(most_bytes(worker) / 32 + 1));
    u32 span = (u32)max64(size >> SAMPLE_BIN_BITS, 2);
    scheme->commonness = spool_commonness(&scheme->spool, span, worker->device->pool,
                                          &worker->answer->monitor->error);
    *request = (struct fingerprint_request){request->rule, scheme->commonness, .span = span};
    request->rule.bin_bits = bin_bits_for(worker, elements / 4, false);
    spool_clear(&scheme->spool);
    scheme->spool.room = room_for(worker, sampler->extent.is_spread ? 0 : 2 * sketches);
    return scheme->commonness != NULL;
}

/* Given the sample's spool. */
static struct strata find_strata(const struct sampler *sampler, const struct scheme *scheme)
{
    struct room room = room_for(sampler->worker, with_margin(scheme->sketches));
    double by_sketches = (double)room.sketches / (double)with_margin(scheme->sketches);
    double share = (double)room.bytes /
                   (double)(with_margin(scheme->sketches) * sizeof(struct sketch) +
                            with_margin(scheme->fingerprints) * sizeof(struct fingerprint));
    if (sampler->extent.is_spread || !room.bytes)
        return (struct strata){0};
    return cut_strata(sampler->worker->answer->question->rule, scheme->spool.sizes,
                      sampler->samples[1].count, share < by_sketches ? share : by_sketches);
}

/* What the run would take by the scheme, if its sample's spool is like the whole. */
static double cost_of(const struct sampler *sampler, struct scheme *scheme)
{
    struct worker *worker = sampler->worker;
    u32 records = sampler->samples[1].count;
    u64 stride = (u64)sampler->stride * sampler->extent.scale;
    struct connecting connecting = {
        &scheme->spool, answer_array(worker->answer, records, sizeof(u32)), records,
        .most_leads = (u32)max64(most_leads(worker, scheme->strata.count) / stride, 2)};
    struct planner planner = planner_of(worker->device);
    struct component_load load = sampler->load;
    if (connect_spool(worker, &connecting)) {
        load.fingerprints = (double)scheme->fingerprints;
        load.tests = (double)connecting.tests * (double)(stride * stride);
        load.largest = largest_share(worker->answer, connecting.parents, records, records);
        load.kept = scheme->strata.total;
    }
    store_release(worker->answer->store, connecting.parents);
    double ms = plan_components(&planner, &load);
    load.kept = 0;
    if (load.devices == 1 || ms <= plan_components(&planner, &load))
        return ms;
    scheme->strata = (struct strata){0};
    return plan_components(&planner, &load);
}

static void try_scheme(const struct sampler *sampler, struct scheme *scheme)
{
    struct worker *worker = sampler->worker;
    struct spool *spool = &scheme->spool;
    u64 stride = (u64)sampler->stride * sampler->extent.scale;
    if (!count_sample(sampler, scheme))
        return;
    spool->sizes = answer_array(worker->answer, sampler->samples[1].count, sizeof(u32));
    if (spool->sizes && spool_records((struct team){worker, 1}, spool, sampler->samples[1], 0)) {
        scheme->sketches = spool->request.first_sketch * stride;
        scheme->fingerprints = fingerprint_count(spool) * stride;
        scheme->strata = find_strata(sampler, scheme);
        scheme->ms = cost_of(sampler, scheme);
    }
    store_release(spool->store, spool->sizes);
    spool_clear(spool);
}

static struct sampler sampler_start(struct worker *worker, struct extent extent)
{
    const struct source *source = worker->answer->source;
    u32 left = left_records(source);
    u64 text = run_length(source, (struct records){NULL, 0, left}) +
               run_length(source, (struct records){NULL, left, source->records - left});
    u64 stride = text / clamp64(text / SAMPLE_SHARE, LEAST_SAMPLE, MOST_SAMPLE);
    stride = min64(min64(stride, HOST_LEADS / LEAST_LEADS / extent.scale), source->records);
    return (struct sampler){worker,
                            {(double)text * extent.scale, extent.loads, .devices = extent.devices,
                             .threads = pool_size(worker->device->pool)},
                            extent,
                            .stride = (u32)max64(stride, 2)};
}

struct scheme *choose_scheme(struct worker *worker, struct extent extent, struct scheme schemes[2])
{
    struct answer *answer = worker->answer;
    const struct overrides *forced = &worker->device->overrides;
    struct sampler sampler = sampler_start(worker, extent);
    struct planner planner = planner_of(worker->device);
    double ms = plan_parts(&planner, sampler.load.text, sampler.load.loads);
    struct scheme *best = NULL;
    u32 *ids = NULL;
    if (forced->fingerprints == FORCE_NO_FINGERPRINTS || answer->source->records < 2 ||
        !fingerprint_rule_for(answer->question->rule, false, &schemes[0].spool.request.rule) ||
        !(ids = draw_samples(&sampler)))
        return NULL;
    for (u32 by_parts = 0; by_parts < 2 && monitor_ok(answer->monitor); by_parts++) {
        struct scheme *scheme = &schemes[by_parts];
        if (!fingerprint_rule_for(answer->question->rule, by_parts, &scheme->spool.request.rule) ||
            (by_parts && forced->fingerprints == FORCE_TOKENS))
            continue;
        if (forced->hash)
            scheme->spool.request.rule.hash_mask = ((u64)1 << forced->hash % 64) - 1;
        try_scheme(&sampler, scheme);
        if (scheme->ms < ms || forced->fingerprints) {
            ms = scheme->ms;
            best = scheme;
        }
    }
    store_release(answer->store, ids);
    return monitor_ok(answer->monitor) ? best : NULL;
}

void scheme_free(struct scheme *scheme)
{
    spool_clear(&scheme->spool);
    store_release(scheme->spool.store, scheme->commonness);
}
