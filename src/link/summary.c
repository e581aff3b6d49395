#include "link/summary.h"

#include <stdlib.h>

#include "link/review.h"

struct summary_block {
    ssjoin_link_summary summary;
    ssjoin_weight weights[MAX_COLUMNS];
    struct review review;
    double evidence[REVIEW_EXAMPLES * MAX_COLUMNS];
    u32 field_columns[];
};

static void review_link(const struct link_records *records, const struct link *link, u64 pairs,
                        struct review *review)
{
    review_add(review,
               (struct pair){link->records[0], link->records[1] - records->first_right,
                             link->similarity, (double)link->probability / CERTAIN},
               pairs);
}

/* Each is in a pair with all before it. Exact copies need only one example. */
static void review_copies(const struct link_graph *graph, u32 original, struct review *review)
{
    const struct link_records *records = &graph->records;
    u64 pairs = 0;
    for (u32 copy = original, before = 1; (copy = records->next_copy[copy]) != NONE; before++) {
        u32 next = records->next_copy[copy];
        pairs += before;
        if (next != NONE && !is_variant(records, next))
            continue;
        struct link link = link_between(graph, original, copy, NULL);
        review_link(records, &link, pairs, review);
        pairs = 0;
    }
}

static bool review_links(const struct link_list *list, struct review *review)
{
    const struct link_records *records = &list->graph->records;
    bool is_self = is_self_link(records);
    u32 *copies = count_copies(records);
    if (!copies)
        return false;
    for (u32 record = 0; is_self && record < records->left; record++)
        if (copies[record] > 1)
            review_copies(list->graph, record, review);
    for (const struct link *link = list->links; link < list->links + list->count; link++) {
        u64 pairs = (u64)copies[link->records[0]] * (is_self ? copies[link->records[1]] : 1);
        if (pairs)
            review_link(records, link, pairs, review);
        if (!is_self) /* only a left record's likeliest counts */
            copies[link->records[0]] = 0;
    }
    store_release(records->task->store, copies);
    review_finish(review);
    return true;
}

static void explain_examples(const struct link_graph *graph, struct summary_block *block)
{
    const ssjoin_batch *examples = &block->review.result.examples;
    double *evidence = block->evidence;
    for (size_t i = 0; i < examples->count; i++) {
        struct comparison comparison;
        compare_pair(graph, (u32)examples->left[i],
                     (u32)examples->right[i] + graph->records.first_right, &comparison);
        for (u32 column = 0; column < graph->model.column_count; column++)
            *evidence++ =
                column_evidence(&graph->model.columns[column], &comparison.columns[column]);
    }
}

/* The evidence of two values that have all or nothing in common. */
static ssjoin_weight weight_of(const struct link_graph *graph, u32 column)
{
    const struct column_model *model = &graph->model.columns[column];
    struct column_comparison same = {{1, 1}, {1, 1}, .rarity = (float)model->rarity};
    struct column_comparison different = {.weights = {1, 1}};
    if (model->rarity == 0)
        return (ssjoin_weight){0, 0};
    return (ssjoin_weight){column_evidence(model, &same), column_evidence(model, &different)};
}

ssjoin_link_summary *summarize_link(const struct link_list *list)
{
    const struct link_graph *graph = list->graph;
    const struct link_task *task = graph->records.task;
    const ssjoin_input *inputs = task->source->inputs;
    size_t fields = (size_t)field_count(&inputs[0]) + field_count(&inputs[1]);
    struct summary_block *block = calloc(1, sizeof *block + fields * sizeof(u32));
    if (!block || !review_links(list, &block->review)) {
        error_no_memory(&task->monitor->error);
        free(block);
        return NULL;
    }
    explain_examples(graph, block);
    block->summary = (ssjoin_link_summary){.column_count = graph->model.column_count,
                                           .weights = block->weights,
                                           .review = &block->review.result,
                                           .evidence = block->evidence};
    for (u32 column = 0; column < graph->model.column_count; column++)
        block->weights[column] = weight_of(graph, column);
    u32 *columns = block->field_columns;
    for (u32 side = 0; side <= task->source->two_inputs; side++) {
        block->summary.field_columns[side] = columns;
        for (u32 field = 0; field < field_count(&inputs[side]); field++)
            *columns++ = graph->records.columns.fields[side][field].column;
    }
    if (!task->source->two_inputs)
        block->summary.field_columns[1] = block->field_columns;
    return &block->summary;
}
