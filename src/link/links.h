/* The links of a weighed graph: its open edges that reach a cut, and the pairs labelled as matches.
 * They are between originals, and hold for their copies too. */
#ifndef SSJOIN_LINK_LINKS_H
#define SSJOIN_LINK_LINKS_H

#include "link/graph.h"

#define DEFAULT_CUT (CERTAIN / 2) /* more likely right than wrong */
#define NO_SCORES UINT64_MAX

struct link {
    u32 records[2]; /* the left or earlier one first */
    u32 probability;
    float similarity;
    u64 scores; /* as in require.h */
};

struct link_list {
    const struct link_graph *graph;
    u32 count;
    struct link *links; /* by falling probability, with labels first and other ties by record */
};

/* With two inputs and `only_best`, a left record's other edges are left out. */
bool list_links(const struct link_graph *graph, u32 cut, bool only_best, struct link_list *list);

/* The link of two records, from that of their originals, or NULL if they have the same one. It is
 * no likelier than that a variant is its original. */
struct link link_between(const struct link_graph *graph, u32 x, u32 y, const struct link *link);

static inline u32 other_end(const struct link *link, u32 original)
{
    return link->records[0] ^ link->records[1] ^ original;
}

/* Each record's links, in the list's order. */
struct adjacency {
    u64 *starts;
    u32 *links;
};

bool find_adjacency(const struct link_list *list, struct adjacency *adjacency);

/* Releases the arrays of both. */
void release_links(const struct link_list *list, const struct adjacency *adjacency);

#endif
