#include "link/require.h"

#include "exec/ask.h"
#include "exec/subset.h"

#define BATCH_PAIRS (1U << 20)

struct checking {
    struct worker *workers;
    u32 worker_count;
    struct answer base;
    struct link_graph *graph;
    struct question question;
    u32 count;
    u32 *records[2];
    u64 *numbers; /* of the pairs' scores */
    bool *passed;
    /* The join needs a text, which is the same for all. */
    char *letters;
    u64 *offsets;
    u32 *blocks;
};

static int note_passed(void *user, const ssjoin_batch *batch)
{
    struct checking *c = user;
    u32 requirements = c->question.options.requirement_count;
    for (size_t i = 0; i < batch->count; i++) {
        c->passed[batch->left[i]] = true;
        for (u32 r = 0; r < requirements; r++)
            c->graph->scores[c->numbers[batch->left[i]] * requirements + r] = batch->scores[r][i];
    }
    return 0;
}

static void join_batch(struct checking *c)
{
    struct subset subset = {0};
    struct source whole = *c->base.source;
    struct answer base = c->base;
    whole.blocks = NULL;
    whole.any_keys = 0;
    base.source = &whole;
    if (subset_make(&subset, &base, c->workers->device->pool,
                    (struct records){c->records[0], 0, c->count},
                    &(struct records){c->records[1], 0, c->count})) {
        for (u32 side = 0; side < 2; side++)
            subset.source.inputs[side].text = (ssjoin_column){c->letters, c->offsets, 0};
        for (u32 i = 0; i < c->count; i++)
            c->blocks[i] = c->blocks[c->count + i] = i;
        subset.source.blocks = c->blocks;
        subset.source.block_count = c->count;
        ask_stage(c->workers, c->worker_count, base,
                  (struct run_stage){&c->question, &subset.source, 0}, NULL, &(ssjoin_summary){0});
    }
    subset_free(&subset, base.store);
    ssjoin_error *error = &base.monitor->error;
    if (error->status == SSJOIN_ERROR_INPUT) {
        u32 record = c->records[error->input][error->record];
        error->input = record >= left_records(&whole);
        error->record = row_of(&whole, record);
    }
}

static void check_batch(struct checking *c)
{
    struct link_graph *graph = c->graph;
    memset(c->passed, false, c->count);
    if (c->count && monitor_ok(c->base.monitor))
        join_batch(c);
    for (u32 i = 0; i < c->count; i++) {
        if (c->numbers[i] < copies_number(graph, 0)) {
            graph->edges[c->numbers[i]].is_barred = !c->passed[i];
        } else if (!c->passed[i]) {
            for (u32 copy = c->records[1][i]; copy != NONE; copy = graph->records.next_copy[copy])
                graph->records.originals[copy] = NONE;
            graph->records.next_copy[c->records[0][i]] = NONE;
        }
    }
    c->count = 0;
}

static void add_pair(struct checking *c, u32 left, u32 right, u64 number)
{
    c->records[0][c->count] = left;
    c->records[1][c->count] = right;
    c->numbers[c->count] = number;
    if (++c->count == BATCH_PAIRS)
        check_batch(c);
}

bool check_requirements(struct worker *workers, u32 count, struct answer base, u32 least,
                        struct link_graph *graph)
{
    const struct link_records *records = &graph->records;
    const struct link_task *task = records->task;
    struct checking c = {workers, count, base, graph, .question = *base.question};
    ssjoin_options *options = &c.question.options;
    options->answer = SSJOIN_ANSWER_PAIRS;
    options->flags = 0;
    options->unsorted = true;
    options->on_batch = note_passed;
    options->user = &c;
    c.question.rule = (struct rule){1, 1, .measure = MEASURE_JACCARD};
    c.question.no_threshold = false;

    u64 all = copies_number(graph, records->left);
    u64 room = min64(all, BATCH_PAIRS);
    graph->scores = link_array(task, all * options->requirement_count, sizeof(double));
    c.records[0] = link_array(task, room, sizeof(u32));
    c.records[1] = link_array(task, room, sizeof(u32));
    c.numbers = link_array(task, room, sizeof(u64));
    c.passed = link_array(task, room, sizeof(bool));
    c.letters = link_array(task, room, 1);
    c.offsets = link_array(task, room + 1, sizeof(u64));
    c.blocks = link_array(task, 2 * room, sizeof(u32));
    if (!c.blocks)
        return false;
    memset(c.letters, '1', room);
    for (u64 i = 0; i <= room; i++)
        c.offsets[i] = i;

    for (u32 record = 0; record < records->left && monitor_ok(base.monitor); record++) {
        struct link_edge *edges = edges_of(graph, record);
        for (struct link_edge *e = edges; e < edges + graph->degree && e->record != NONE; e++) {
            e->is_barred = true;
            if (e->probability >= least)
                add_pair(&c, record, e->record, edge_number(graph, e));
        }
        if (is_self_link(records) && is_original(records, record) &&
            records->next_copy[record] != NONE)
            add_pair(&c, record, records->next_copy[record], copies_number(graph, record));
    }
    check_batch(&c);
    return monitor_ok(base.monitor);
}
