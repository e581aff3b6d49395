/* In one table a record's nearest rivals may be its own duplicates. So a pair is judged by its
 * evidence, and against only those records that seem to be strangers. */
#include "link/weigh.h"

#define GRAIN 2048U
/* The similarity of the last of up to so many is what chance gives a record. */
#define STRANGERS 4U
#define MOST_OTHER_WORDS 0.15 /* of a duplicate that has no evidence to go by */
#define MOST_ABSENT 0.4       /* likewise */

struct surroundings {
    float best; /* similarities */
    float chance;
    float copies; /* log2 */
};

struct duplicate_weighing {
    struct link_graph *graph;
    const struct link_constants *constants;
    struct link_features features;
    u32 *copies;
    struct surroundings *surroundings; /* by record */
};

/* The records of one very large cluster have no evidence either, as they make their own values
 * common. But they have the same words, in most columns. */
static bool is_stranger(const struct link_model *model, const struct link_edge *edge)
{
    return edge->evidence < 0 && (edge->other_words > MOST_OTHER_WORDS * SHARE_STEPS ||
                                  absent_share(model, edge) > MOST_ABSENT);
}

static void find_surroundings(void *context, struct link_range range)
{
    const struct duplicate_weighing *w = context;
    for (u32 record = range.first; record < range.last; record++) {
        const struct link_edge *edges = edges_of(w->graph, record);
        struct surroundings *s = &w->surroundings[record];
        s->best = edges[0].similarity;
        s->copies = (float)log_2(greater(w->copies[record], 1));
        for (u32 i = 0, strangers = 0;
             i < w->graph->degree && edges[i].record != NONE && strangers < STRANGERS; i++) {
            if (is_stranger(&w->graph->model, &edges[i])) {
                s->chance = edges[i].similarity;
                strangers++;
            }
        }
    }
}

/* `related` is log2 of the table's share of related records. */
static void weigh_edge(const struct duplicate_weighing *w, double related,
                       const struct surroundings *x, struct link_edge *e)
{
    const struct surroundings *y = &w->surroundings[e->record];
    double evidence = within(e->evidence / EVIDENCE_STEPS, -20, 40) / 10;
    double chance = (x->chance + y->chance) / 2;
    /* What many records have is the likelier source of a spoilt one. */
    double copies = greater(x->copies, y->copies);
    const double by_columns[DUPLICATE_FEATURES] = {
        1,
        evidence,
        chance,
        e->containment / SHARE_STEPS,
        e->disagreement / SHARE_STEPS,
        e->kinship / KINSHIP_STEPS,
        e->other_bits / KINSHIP_STEPS,
        e->other_letters / SHARE_STEPS,
        greater(greater(x->best, y->best) - e->similarity, 0),
        related,
        e->same_words,
        e->kinship > KINSHIP_STEPS, /* likelier relatives than not */
        copies,
    };
    const double by_words[ONE_COLUMN_FEATURES] = {
        1,
        evidence,
        chance,
        e->same_words ? chance : 0,
        e->other_words / SHARE_STEPS,
        e->other_numbers ? 0 : e->shared_digits / SHARE_STEPS,
        e->kinship / KINSHIP_STEPS,
        related,
        copies,
    };
    if (w->features.duplicate)
        memcpy(w->features.duplicate[e - w->graph->edges], by_columns, sizeof by_columns);
    if (w->features.one_column)
        memcpy(w->features.one_column[e - w->graph->edges], by_words, sizeof by_words);
    e->probability = in_millionths(probability_of(
        w->graph->model.has_one_column
            ? weighted_sum(w->constants->one_column, by_words, ONE_COLUMN_FEATURES)
            : weighted_sum(w->constants->duplicate, by_columns, DUPLICATE_FEATURES)));
}

static void weigh_records(void *context, struct link_range range)
{
    const struct duplicate_weighing *w = context;
    double related = log_2(w->graph->model.related);
    for (u32 record = range.first; record < range.last; record++) {
        struct link_edge *edges = edges_of(w->graph, record);
        for (struct link_edge *e = edges; e < edges + w->graph->degree && e->record != NONE; e++)
            weigh_edge(w, related, &w->surroundings[record], e);
    }
}

bool weigh_duplicates(struct link_graph *graph, const struct link_constants *constants,
                      struct link_features features)
{
    const struct link_task *task = graph->records.task;
    struct link_loop loop = {graph->records.left, GRAIN, 0.005};
    struct duplicate_weighing w = {graph, constants, features, count_sure_copies(&graph->records),
                                   link_array(task, loop.items, sizeof *w.surroundings)};
    if (link_for(task, loop, find_surroundings, &w))
        link_for(task, loop, weigh_records, &w);
    store_release(task->store, w.copies);
    store_release(task->store, w.surroundings);
    return monitor_ok(task->monitor);
}
