#include "exec/unit.h"

#include "corpus/build.h"
#include "exec/prepare.h"

enum outcome unit_finish(struct worker *worker)
{
    struct device *device = worker->device;
    worker->tally.peak_bytes = max64(worker->tally.peak_bytes, device_peak_bytes(device));
    device_reset(device, !device->too_large);
    meter_enter(&device->meter, PHASE_PARTITION);
    return device_ok(device) ? DONE : device->too_large ? TOO_LARGE : FAILED;
}

enum outcome unit_join(struct worker *worker, const struct unit *unit, void *context)
{
    (void)context;
    struct answer *answer = worker->answer;
    const struct question *question = answer->question;
    struct corpora prepared = {0};
    prepare_corpora(worker, unit, &prepared);
    const struct corpus *corpora = prepared.sides;
    struct join join = {.device = worker->device,
                        .search = {worker->device,
                                   {&corpora[0], &corpora[is_cross(unit)]},
                                   {0, is_cross(unit) ? corpora[0].sets.count : 0},
                                   question->rule,
                                   &worker->tally,
                                   .share = 1,
                                   .requirements = question->requirements,
                                   .requirement_count = question->options.requirement_count,
                                   .earlier_keys = answer->source->pass},
                        .whole = unit->whole};
    if (unit->whole && device_ok(worker->device))
        answer->output->format.limbs = (u32)divide_up(max64(square_bits(&join.search), 1), 32) +
                                       answer->output->format.column_scores;
    if (answer->needs_members)
        join.set_table = set_table_make(&join.search, left_records(answer->source));
    if (device_ok(worker->device))
        answer->reduce(answer, &join);
    enum outcome outcome = unit_finish(worker);
    if (outcome != DONE)
        return join.delivered ? FAILED : outcome;
    worker->tally.units++;
    worker->tally.pairs += join.pairs;
    worker->tally.sets += corpora[0].sets.count + corpora[1].sets.count;
    return DONE;
}

enum outcome unit_measure(struct worker *worker, const struct unit *unit, void *context)
{
    struct corpus_request request = request_for(worker, unit->sides[0]);
    const struct measures *measures = context;
    request.vocabulary = measures->vocabulary;
    corpus_measure(worker->device, &request, measures->sizes + unit->sides[0].first);
    return unit_finish(worker);
}

enum outcome unit_export(struct worker *worker, const struct unit *unit, void *context)
{
    (void)context;
    struct device *device = worker->device;
    struct answer *answer = worker->answer;
    struct corpus_request request = request_for(worker, unit->sides[0]);
    u32 quads;
    struct sorted_records sorted = corpus_export(device, &request, &quads);
    u64 words = 2 * (u64)sorted.count + 4 * (u64)quads;
    u32 *order = store_allocate(answer->store, words, sizeof(u32), &device->error);
    if (!order)
        return unit_finish(worker);
    u32 *sizes = order + sorted.count;
    u32 *tokens = sizes + sorted.count;
    buffer_read(device, sorted.order, 0, sorted.count * sizeof(u32), order);
    buffer_read(device, sorted.sizes, 0, sorted.count * sizeof(u32), sizes);
    buffer_read(device, sorted.quads, 0, quads * (4 * sizeof(u32)), tokens);
    enum outcome outcome = unit_finish(worker);
    if (outcome != DONE)
        return outcome;
    for (u32 k = 0; k < sorted.count && monitor_ok(answer->monitor); k++) {
        for (u32 i = 0; i < sizes[k]; i++)
            output_row(answer->output, order[k], tokens[i] - FIRST_RANK, 0);
        tokens += round_up(sizes[k], 4);
    }
    return DONE;
}
