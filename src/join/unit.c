/* Takes one unit through the phases. */
#include "join/phases.h"
#include "sinks/sink.h"

struct pipeline pipeline_start(struct worker *worker, const struct unit *unit)
{
    struct pipeline p = {worker, worker->device, worker->job, unit, unit_records(unit), NULL};
    worker->delivered = false;
    p.status = words_new(p.device, STATUS_WORDS);
    words_fill(p.device, p.status, 0, STATUS_TABLE_FULL, NONE);
    words_fill(p.device, p.status, STATUS_TABLE_FULL, STATUS_WORDS, 0);
    return p;
}

void read_status(const struct pipeline *p, u32 status[STATUS_WORDS])
{
    buffer_read(p->device, p->status, 0, STATUS_WORDS * sizeof(u32), status);
    if (!device_ok(p->device))
        memset(status, 0, STATUS_WORDS * sizeof(u32));
}

void pipeline_enter(const struct pipeline *p, enum phase phase)
{
    worker_enter(p->worker, phase);
    worker_progress(p->worker, p->worker->unit_done);
}

static struct record_sets read_records(const struct pipeline *p)
{
    struct token_slots slots = tokenize(p);
    pipeline_enter(p, PHASE_SETS);
    return make_sets(p, slots);
}

static bool finish(const struct pipeline *p)
{
    struct tally *tally = &p->worker->tally;
    tally->peak_bytes = max64(tally->peak_bytes, device_peak_bytes(p->device));
    device_reset(p->device, !p->device->too_large);
    worker_enter(p->worker, PHASE_PARTITION);
    return device_ok(p->device);
}

bool unit_join(struct worker *worker, const struct unit *unit)
{
    struct pipeline p = pipeline_start(worker, unit);
    struct record_sets records = read_records(&p);
    struct sorted_sets sorted = sort_sets(&p, &records);
    struct collection sets = collapse(&p, &sorted, p.job->sink->keep != KEEP_NOTHING);
    pipeline_enter(&p, PHASE_INDEX);
    struct index index = build_index(&p, &sets);
    pipeline_enter(&p, PHASE_FILTER);
    u64 pairs_before = worker->tally.pairs;
    filter_and_verify(&p, &sets, &index);
    if (!finish(&p)) {
        worker->tally.pairs = pairs_before; /* the unit may run again */
        return false;
    }
    worker->tally.units++;
    return true;
}

bool unit_measure(struct worker *worker, const struct unit *unit)
{
    struct pipeline p = pipeline_start(worker, unit);
    struct record_sets records = read_records(&p);
    buffer_read(p.device, records.sizes, 0, p.records * sizeof(u32),
                worker->job->sizes + unit->sides[0].first);
    return finish(&p);
}

bool unit_export(struct worker *worker, const struct unit *unit)
{
    struct pipeline p = pipeline_start(worker, unit);
    struct job *job = worker->job;
    struct record_sets records = read_records(&p);
    struct sorted_sets sorted = sort_sets(&p, &records);
    u64 words = 2 * (u64)p.records + 4 * (u64)sorted.quad_count;
    u32 *order = store_allocate(&job->store, words, sizeof(u32), &p.device->error);
    if (!order)
        return finish(&p);
    u32 *sizes = order + p.records;
    u32 *tokens = sizes + p.records;
    buffer_read(p.device, sorted.order, 0, p.records * sizeof(u32), order);
    buffer_read(p.device, sorted.sizes, 0, p.records * sizeof(u32), sizes);
    buffer_read(p.device, sorted.quads, 0, sorted.quad_count * (4 * sizeof(u32)), tokens);
    if (!finish(&p))
        return false;
    for (u32 k = 0; k < p.records && job->error.status == SSJOIN_OK; k++) {
        for (u32 i = 0; i < sizes[k]; i++)
            output_row(job->sink->output, order[k], tokens[i], 0);
        tokens += round_up(sizes[k], 4);
    }
    return true;
}
