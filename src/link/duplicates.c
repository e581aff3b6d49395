/* In one table a record's nearest rivals may be its own duplicates. So a pair is judged by its
 * columns' evidence, and against only those records that the evidence speaks against. */
#include "link/weigh.h"

#define GRAIN 2048U
/* The similarity of the last of up to so many is what chance gives a record. */
#define STRANGERS 4U

struct duplicate_weighing {
    struct link_graph *graph;
    const struct link_constants *constants;
    struct link_features features;
    float *backgrounds; /* by record */
};

static void find_backgrounds(void *context, struct link_range range)
{
    const struct duplicate_weighing *w = context;
    for (u32 record = range.first; record < range.last; record++) {
        const struct link_edge *edges = edges_of(w->graph, record);
        for (u32 i = 0, strangers = 0; i < w->graph->degree && edges[i].record != NONE; i++)
            if (edges[i].evidence < 0 && strangers++ < STRANGERS)
                w->backgrounds[record] = edges[i].similarity;
    }
}

static void weigh_records(void *context, struct link_range range)
{
    const struct duplicate_weighing *w = context;
    double related = log_2(w->graph->model.related);
    for (u32 record = range.first; record < range.last; record++) {
        struct link_edge *edges = edges_of(w->graph, record);
        for (struct link_edge *e = edges; e < edges + w->graph->degree && e->record != NONE; e++) {
            double features[DUPLICATE_FEATURES] = {
                1,
                within(e->evidence / EVIDENCE_STEPS, -20, 40) / 10,
                e->containment / SHARE_STEPS,
                e->disagreement / SHARE_STEPS,
                e->other_digits / SHARE_STEPS,
                e->kinship / KINSHIP_STEPS,
                (w->backgrounds[record] + w->backgrounds[e->record]) / 2,
                related};
            if (w->features.duplicate)
                memcpy(w->features.duplicate[e - w->graph->edges], features, sizeof features);
            e->probability = in_millionths(probability_of(
                weighted_sum(w->constants->duplicate, features, DUPLICATE_FEATURES)));
        }
    }
}

bool weigh_duplicates(struct link_graph *graph, const struct link_constants *constants,
                      struct link_features features)
{
    const struct link_task *task = graph->records.task;
    struct link_loop loop = {graph->records.left, GRAIN, 0.01};
    struct duplicate_weighing w = {graph, constants, features,
                                   link_array(task, loop.items, sizeof *w.backgrounds)};
    if (link_for(task, loop, find_backgrounds, &w))
        link_for(task, loop, weigh_records, &w);
    store_release(task->store, w.backgrounds);
    return monitor_ok(task->monitor);
}
