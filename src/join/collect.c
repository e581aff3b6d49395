/* Expands verdicts into matches, sorts them if the sink wants that, and hands them over; see
 * kernels/expand.cl. */
#include "join/phases.h"
#include "sinks/sink.h"

#define MIN_ROWS 1024
/* A match, its sorted copy and the sort's four arrays, twice over for fragmentation. */
#define DEVICE_BYTES_PER_ROW (2 * (2 * sizeof(struct match) + 4 * sizeof(u32)))

static u32 most_rows(const struct collector *collector)
{
    const struct device *device = collector->p->device;
    const struct job *job = collector->p->job;
    if (device->overrides.rows)
        return (u32)device->overrides.rows;
    u64 rows = min64(device_free_bytes(device) / DEVICE_BYTES_PER_ROW,
                     min64(device->limits.max_allocation, job->options.max_memory / 8) /
                         sizeof(struct match));
    /* Long sorted runs save merging. Otherwise the sink can start sooner with less. */
    return (u32)clamp64(rows, MIN_ROWS, job->sink->sorted ? 32 * MIB : MIB);
}

static void sort_matches(struct collector *collector)
{
    struct device *device = collector->p->device;
    u32 count = collector->count;
    u32 bits = bit_length(collector->p->job->records);
    struct buffer *keys = words_new(device, count);
    struct buffer *order = NULL;
    FOR_ITEMS(device, list_rights, count, BUF(collector->matches), BUF(keys));
    sort_by_key(device, &keys, &order, count, bits);
    FOR_ITEMS(device, list_lefts, count, BUF(collector->matches), BUF(order), BUF(keys));
    sort_by_key(device, &keys, &order, count, bits);
    buffer_free(device, &keys);
    struct buffer *sorted = buffer_new(device, collector->capacity, sizeof(struct match));
    FOR_ITEMS(device, gather_matches, count, BUF(collector->matches), BUF(order), BUF(sorted));
    buffer_free(device, &order);
    buffer_free(device, &collector->matches);
    collector->matches = sorted;
}

static void *host_pages(struct device *device, u64 size)
{
    void *pages = device_ok(device) ? pages_allocate(size) : NULL;
    if (!pages)
        error_no_memory(&device->error);
    return pages;
}

static void *download(struct device *device, struct buffer *buffer, u64 size)
{
    void *pages = host_pages(device, size);
    buffer_read(device, buffer, 0, size, pages);
    return pages;
}

static u64 member_starts_size(const struct collector *collector)
{
    return (collector->sets->count + (u64)1) * sizeof(u32);
}

static void flush(struct collector *collector)
{
    const struct pipeline *p = collector->p;
    struct device *device = p->device;
    struct job *job = p->worker->job;
    if (collector->count == 0)
        return;
    if (job->sink->sorted)
        sort_matches(collector);
    if (job->sink->keep == KEEP_SETS && !collector->members) {
        collector->member_starts =
            download(device, collector->sets->member_starts, member_starts_size(collector));
        collector->members = download(device, collector->sets->members, p->records * sizeof(u32));
        collector->seen = host_pages(device, collector->sets->count);
    }
    u64 size = collector->count * sizeof(struct match);
    struct matches matches = {download(device, collector->matches, size), collector->count,
                              collector->member_starts, collector->members, collector->seen};
    if (device_ok(device)) {
        p->worker->delivered = true;
        pthread_mutex_lock(&job->lock);
        if (job->error.status == SSJOIN_OK)
            job->sink->take(job->sink, &matches);
        pthread_mutex_unlock(&job->lock);
        worker_progress(p->worker, p->worker->unit_done);
    }
    pages_free(matches.rows, size);
    collector->count = 0;
}

/* Makes room for some of `rows` more rows, by growing the array up to its limit or else by emptying
 * it. Few long runs save the host from merging. */
static void make_room(struct collector *collector, u64 rows)
{
    struct device *device = collector->p->device;
    if (!collector->most)
        collector->most = most_rows(collector);
    u64 wanted = collector->count + rows;
    if (wanted > collector->capacity && collector->capacity < collector->most) {
        u32 capacity = (u32)min64(2 * wanted, collector->most);
        struct buffer *larger = buffer_new(device, capacity, sizeof(struct match));
        FOR_ITEMS(device, copy, collector->count * (sizeof(struct match) / sizeof(u32)),
                  BUF(collector->matches), BUF(larger));
        buffer_free(device, &collector->matches);
        collector->matches = larger;
        collector->capacity = capacity;
    }
    if (collector->count == collector->capacity)
        flush(collector);
}

void collect(struct collector *collector, const struct verdicts *verdicts, u32 count)
{
    const struct pipeline *p = collector->p;
    struct device *device = p->device;
    const struct collection *sets = collector->sets;
    if (verdicts->keep == KEEP_NOTHING || count == 0)
        return;
    worker_enter(p->worker, PHASE_COLLECT);
    scan64(device, verdicts->rows, count);
    u64 total = buffer_read64(device, verdicts->rows, count);
    for (u64 row = 0; row < total && device_ok(device);) {
        make_room(collector, total - row);
        u32 rows = (u32)min64(total - row, collector->capacity - collector->count);
        FOR_ITEMS(device, expand, rows, BUF(sets->sets), BUF(verdicts->candidates),
                  BUF(verdicts->overlaps), BUF(verdicts->rows), U32(count), U64(row),
                  U32(verdicts->keep), BUF(sets->member_starts), BUF(sets->members),
                  U32(collector->count), BUF(collector->matches));
        collector->count += rows;
        row += rows;
    }
    worker_enter(p->worker, PHASE_FILTER);
}

void collect_finish(struct collector *collector)
{
    worker_enter(collector->p->worker, PHASE_COLLECT);
    flush(collector);
    pages_free(collector->member_starts, member_starts_size(collector));
    pages_free(collector->members, collector->p->records * sizeof(u32));
    pages_free(collector->seen, collector->sets->count);
}
