/* Lets fit_link.py search each pair of tables once, and then weigh it with any constants. */
#include <stdlib.h>

#include "link/clusters.h"
#include "link/rounds.h"

struct searched {
    ssjoin_options options;
    struct source source;
    struct store store;
    struct monitor monitor;
    struct link_task task;
    struct link_graph graph;
};

/* The candidates of a record, whether one column says all, and then the numbers of features in
 * link_constants' order. */
SSJOIN_API void link_sizes(const struct searched *s, u32 sizes[6]);

/* Writes each left record's original, and its candidates. */
SSJOIN_API void link_candidates(const struct searched *s, u32 *originals, u32 *candidates);

/* `right` may be NULL, and `budget` 0. NULL on failure. */
SSJOIN_API struct searched *link_search(const ssjoin_input *left, const ssjoin_input *right,
                                        u32 budget);

/* Writes each edge's probability, and the features that have a place. */
SSJOIN_API bool link_weigh(struct searched *s, const struct link_constants *constants,
                           const struct link_features *features, double *probabilities);

/* The whole of a link under the default cut, whose later searches depend on the constants. */
SSJOIN_API bool link_cluster(const ssjoin_input *input, const struct link_constants *constants,
                             u32 budget, u32 *clusters);

void link_sizes(const struct searched *s, u32 sizes[6])
{
    const u32 all[] = {s->graph.degree,    s->graph.model.has_one_column,
                       RANK_FEATURES,      PARTNER_FEATURES,
                       DUPLICATE_FEATURES, ONE_COLUMN_FEATURES};
    memcpy(sizes, all, sizeof all);
}

static u64 edge_count(const struct link_graph *graph)
{
    return (u64)graph->records.left * graph->degree;
}

static void set_task(struct searched *s, const ssjoin_input *left, const ssjoin_input *right,
                     u32 budget)
{
    s->source = (struct source){{*left, right ? *right : (ssjoin_input){0}},
                                right != NULL,
                                .records = (u32)(left->count + (right ? right->count : 0))};
    s->store.budget = UINT64_MAX;
    s->task = (struct link_task){&s->options, &s->source, &s->store, .monitor = &s->monitor,
                                 .budget = budget};
}

struct searched *link_search(const ssjoin_input *left, const ssjoin_input *right, u32 budget)
{
    struct searched *s = calloc(1, sizeof *s);
    if (!s)
        return NULL;
    set_task(s, left, right, budget);
    struct link_graph *graph = &s->graph;
    if (!build_graph(&s->task, graph)) {
        store_clear(&s->store);
        free(s);
        return NULL;
    }
    /* Hundreds of graphs are held at once, and compare no more. */
    release_frequencies(&s->task, &graph->frequencies);
    store_release(&s->store, graph->probes[0]);
    return s;
}

void link_candidates(const struct searched *s, u32 *originals, u32 *candidates)
{
    const struct link_graph *graph = &s->graph;
    memcpy(originals, graph->records.originals, graph->records.left * sizeof *originals);
    for (u64 i = 0; i < edge_count(graph); i++)
        candidates[i] = graph->edges[i].record;
}

bool link_weigh(struct searched *s, const struct link_constants *constants,
                const struct link_features *features, double *probabilities)
{
    if (!weigh_graph(&s->graph, constants, *features))
        return false;
    for (u64 i = 0; i < edge_count(&s->graph); i++)
        probabilities[i] = (double)s->graph.edges[i].probability / CERTAIN;
    return true;
}

bool link_cluster(const ssjoin_input *input, const struct link_constants *constants, u32 budget,
                  u32 *clusters)
{
    struct searched s = {0};
    struct link_list list;
    const u32 *firsts = NULL;
    set_task(&s, input, NULL, budget);
    if (find_edges(&s.task, constants, DEFAULT_CUT, &s.graph) &&
        list_links(&s.graph, DEFAULT_CUT, false, &list))
        firsts = find_link_clusters(&list, DEFAULT_CUT, &(ssjoin_link_summary){0});
    if (firsts)
        memcpy(clusters, firsts, s.source.records * sizeof *firsts);
    store_clear(&s.store);
    return firsts != NULL;
}
