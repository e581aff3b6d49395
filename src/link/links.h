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

/* The link of an original of one input with its own copies. */
struct link link_of_copies(const struct link_graph *graph, u32 original);

/* Each record's links, in the list's order. */
struct adjacency {
    u64 *starts;
    u32 *links;
};

bool find_adjacency(const struct link_list *list, struct adjacency *adjacency);

#endif
