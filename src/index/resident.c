#include "index/resident.h"

#define QUERY_BYTES 64 /* on the device, for each byte of their text */
#define MATCH_BYTES (64 * MIB)
#define GPU_START_MS 0.1  /* a launch and a wait */
#define CPU_START_MS 50.0 /* a CPU's kernel gains little on the host's loop, and only in tiles */
#define UPLOAD_QUERIES 32 /* that the host scans in the time of an upload */

static u64 device_budget(const struct lookup *lookup)
{
    return memory_budget(&lookup->worker->device->limits,
                         lookup->base.question->options.max_device_memory);
}

static u64 filter_room(const struct lookup *lookup)
{
    return device_budget(lookup) / 4;
}

static u64 posted_room(const struct lookup *lookup)
{
    return device_budget(lookup) / 3;
}

/* What it takes of this search's device. */
static u64 bytes_here(const struct keep *keep, const struct lookup *lookup)
{
    return keep->device == lookup->worker->device->serial ? keep->bytes : 0;
}

/* Returns what the filters take. */
static u64 settle(struct resident *resident, const struct lookup *lookup)
{
    const struct version *version = lookup->version;
    u64 bytes = 0;
    for (u32 i = 0; i < MAX_SEGMENTS; i++) {
        struct sketch_filter *filter = &resident->filters[i];
        if (filter->segment && (i >= version->count || filter->segment != version->segments[i] ||
                                bytes + bytes_here(&filter->keep, lookup) > filter_room(lookup)))
            sketch_filter_free(filter);
        bytes += bytes_here(&filter->keep, lookup);
    }
    if (resident->posted.version != version ||
        bytes_here(&resident->posted.keep, lookup) > posted_room(lookup))
        posted_free(&resident->posted);
    lookup->worker->kept = bytes + bytes_here(&resident->posted.keep, lookup);
    return bytes;
}

void resident_settle(struct resident *resident, const struct lookup *lookup)
{
    mutex_lock(&resident->lock);
    settle(resident, lookup);
    mutex_unlock(&resident->lock);
}

void resident_free(struct resident *resident)
{
    for (u32 i = 0; i < MAX_SEGMENTS; i++)
        sketch_filter_free(&resident->filters[i]);
    posted_free(&resident->posted);
}

static void begin(const struct lookup *lookup, u64 set_aside, u64 expected)
{
    struct device *device = lookup->worker->device;
    device_begin(device, worker_budget(lookup->worker, &lookup->base.question->options) - set_aside,
                 expected);
    device->meter.share = device->meter.done = 0;
}

/* Whether the step went well. Too little memory is no failure, since a whole join needs none of
 * this. */
static bool end(struct resident *resident, const struct lookup *lookup)
{
    struct worker *worker = lookup->worker;
    struct device *device = worker->device;
    worker->tally.peak_bytes = max64(worker->tally.peak_bytes, device_peak_bytes(device));
    device_reset(device, !device->too_large);
    meter_enter(&device->meter, PHASE_PARTITION);
    bool ok = device_ok(device);
    if (!ok && !device->too_large)
        error_copy(lookup->work.error, &device->error);
    if (!ok && device->error.status != SSJOIN_ERROR_INPUT)
        resident_free(resident);
    device_recover(device);
    settle(resident, lookup);
    return ok;
}

static u64 query_bytes(const struct lookup *lookup)
{
    const struct source *source = lookup->base.source;
    return QUERY_BYTES *
           (run_length(source, (struct records){NULL, 0, source->records}) + source->records);
}

bool resident_filter(struct resident *resident, const struct query_sketches *queries,
                     const struct lookup *lookup, u32 number, struct shortlist *list)
{
    struct segment *segment = lookup->version->segments[number];
    struct sketch_filter *filter = &resident->filters[number];
    u64 forced = overrides_of(lookup)->host;
    double ms = scan_ms(lookup, segment->entry.count);
    if (forced ? forced == FORCE_ON : ms < (on_cpu(lookup) ? CPU_START_MS : GPU_START_MS))
        return false;
    /* A few queries do not wait for another thread's batch. */
    if (forced || query_count(lookup) > FEW_QUERIES)
        mutex_lock(&resident->lock);
    else if (!mutex_try_lock(&resident->lock))
        return false;
    u64 taken = settle(resident, lookup);
    u64 bytes = bytes_here(&filter->keep, lookup) ? 0 : sketch_filter_bytes(segment);
    bool used =
        bytes == 0 || (taken + bytes <= filter_room(lookup) &&
                       (forced || segment->scanned + query_count(lookup) >= UPLOAD_QUERIES));
    if (used) {
        if (bytes)
            sketch_filter_free(filter);
        size_t offers = list->count;
        begin(lookup, bytes, query_bytes(lookup));
        used = sketch_filter_search(filter, queries, lookup, number, list);
        used &= end(resident, lookup);
        list->count = used ? list->count : offers;
    }
    mutex_unlock(&resident->lock);
    return used;
}

static bool has_postings(const struct resident *resident, const struct lookup *lookup)
{
    return bytes_here(&resident->posted.keep, lookup) && posted_serves(&resident->posted, lookup);
}

bool resident_has_postings(struct resident *resident, const struct lookup *lookup, bool builds)
{
    u64 bytes = posted_bytes(lookup);
    mutex_lock(&resident->lock);
    settle(resident, lookup);
    if (builds && !has_postings(resident, lookup) && bytes <= posted_room(lookup)) {
        posted_free(&resident->posted);
        settle(resident, lookup);
        begin(lookup, bytes, bytes);
        posted_build(&resident->posted, lookup);
        end(resident, lookup);
    }
    bool has = has_postings(resident, lookup);
    mutex_unlock(&resident->lock);
    return has;
}

bool resident_search(struct resident *resident, const struct lookup *lookup, struct wish wish,
                     struct shortlist *list)
{
    mutex_lock(&resident->lock);
    settle(resident, lookup);
    bool used = has_postings(resident, lookup);
    if (used) {
        begin(lookup, 0, query_bytes(lookup) + MATCH_BYTES);
        posted_search(&resident->posted, lookup, wish, list);
        used = end(resident, lookup);
    }
    mutex_unlock(&resident->lock);
    return used;
}
