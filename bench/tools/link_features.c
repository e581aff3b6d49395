/* Lets fit_link.py search each pair of tables once, and then weigh it with any constants. */
#include <stdlib.h>

#include "link/clusters.h"
#include "link/weigh.h"

struct searched {
    ssjoin_options options;
    struct source source;
    struct store store;
    struct monitor monitor;
    struct link_task task;
    struct link_graph graph;
};

/* The candidates of a record, and then the numbers of features in link_constants' order. */
SSJOIN_API void link_sizes(const struct searched *s, u32 sizes[4]);

/* Writes each left record's original, and its candidates. */
SSJOIN_API void link_candidates(const struct searched *s, u32 *originals, u32 *candidates);

/* `right` may be NULL, and `budget` 0. NULL on failure. */
SSJOIN_API struct searched *link_search(const ssjoin_input *left, const ssjoin_input *right,
                                        u32 budget);

/* Writes each edge's probability, and the features that have a place. */
SSJOIN_API bool link_weigh(struct searched *s, const struct link_constants *constants,
                           const struct link_features *features, double *probabilities);

/* As last weighed, and under the default cut. */
SSJOIN_API bool link_cluster(struct searched *s, u32 *clusters);

void link_sizes(const struct searched *s, u32 sizes[4])
{
    const u32 all[] = {s->graph.degree, RANK_FEATURES, PARTNER_FEATURES, DUPLICATE_FEATURES};
    memcpy(sizes, all, sizeof all);
}

static u64 edge_count(const struct link_graph *graph)
{
    return (u64)graph->records.left * graph->degree;
}

struct searched *link_search(const ssjoin_input *left, const ssjoin_input *right, u32 budget)
{
    struct searched *s = calloc(1, sizeof *s);
    if (!s)
        return NULL;
    s->source = (struct source){{*left, right ? *right : (ssjoin_input){0}},
                                right != NULL,
                                .records = (u32)(left->count + (right ? right->count : 0))};
    s->store.budget = UINT64_MAX;
    s->task = (struct link_task){&s->options, &s->source, &s->store, .monitor = &s->monitor,
                                 .budget = budget};
    struct link_graph *graph = &s->graph;
    if (!build_graph(&s->task, graph)) {
        store_clear(&s->store);
        free(s);
        return NULL;
    }
    /* Hundreds of graphs are held at once, and compare no more. */
    void *spent[] = {graph->probes[0], graph->frequencies.hashed, graph->frequencies.trigrams,
                     graph->frequencies.weights, graph->records.bytes};
    for (size_t i = 0; i < COUNT_OF(spent); i++)
        store_release(&s->store, spent[i]);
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

bool link_cluster(struct searched *s, u32 *clusters)
{
    struct link_list list;
    if (!list_links(&s->graph, DEFAULT_CUT, false, &list))
        return false;
    u32 *firsts = find_link_clusters(&list, DEFAULT_CUT, &(ssjoin_link_summary){0});
    if (firsts)
        memcpy(clusters, firsts, s->source.records * sizeof *firsts);
    store_release(&s->store, firsts);
    store_release(&s->store, list.links);
    return firsts != NULL;
}
