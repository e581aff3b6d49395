/* What the user's labels change in a graph. */
#ifndef SSJOIN_LINK_LABELS_H
#define SSJOIN_LINK_LABELS_H

#include "link/graph.h"

/* Checks the options' labels, and leaves the last for each pair, in the order of the pairs. With
 * one input, the left record is then the earlier. */
bool sort_labels(const struct link_task *task, ssjoin_options *options);

/* Once the graph is weighed: how the labels correct the log odds of its edges. */
struct correction {
    double offset;
    double slope;
};

struct correction learn_correction(const struct link_graph *graph);
bool apply_correction(struct link_graph *graph, struct correction correction);

/* A labelled pair is no longer the model's to decide. */
void bar_labelled(struct link_graph *graph);

#endif
