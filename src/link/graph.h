/* Each left original's best candidates, with what their comparisons say. */
#ifndef SSJOIN_LINK_GRAPH_H
#define SSJOIN_LINK_GRAPH_H

#include "link/model.h"
#include "link/postings.h"

#define MAX_DEGREE 16U

/* Points into itself. */
struct link_graph {
    struct link_records records;
    struct link_frequencies frequencies;
    struct probe *probes[LINK_LANES];
    struct link_model model;
    u32 degree;
    struct link_edge *edges; /* `degree` for each left record, by falling similarity */
    /* The score on each requirement, for each edge and then each original with its copies. */
    double *scores;
};

/* Prepares the records, and searches. */
bool build_graph(struct link_task *task, struct link_graph *graph);

/* Counts, learns and searches afresh, among the records that are now originals. */
bool search_graph(struct link_graph *graph);

/* Compares a record with up to MAX_CANDIDATES more, and keeps the best among its edges. */
void add_edges(const struct link_graph *graph, u32 lane, u32 record, const u32 *candidates,
               u32 count);

static inline struct link_edge *edges_of(const struct link_graph *graph, u32 record)
{
    return graph->edges + (size_t)record * graph->degree;
}

/* The left record's edge to that other, or NULL. */
struct link_edge *find_edge(const struct link_graph *graph, u32 left, u32 right);

/* Whether no other edge of its record that is not barred is likelier, or as likely and earlier. */
bool is_likeliest(const struct link_graph *graph, const struct link_edge *edge);

/* Compares any two records, on the caller's thread. */
void compare_pair(const struct link_graph *graph, u32 left, u32 right,
                  struct comparison *comparison);

#endif
