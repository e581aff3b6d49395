/* Gives every edge its probability. Each step is a logistic model of a few features, in bits. Their
 * constants are the only ones that were fitted to labels, by bench/fit_link.py. */
#ifndef SSJOIN_LINK_WEIGH_H
#define SSJOIN_LINK_WEIGH_H

#include "link/graph.h"

#define RANK_FEATURES 9
#define PARTNER_FEATURES 14
#define DUPLICATE_FEATURES 13
#define ONE_COLUMN_FEATURES 9

struct link_constants {
    double rank[RANK_FEATURES];
    double partner[PARTNER_FEATURES];
    double duplicate[DUPLICATE_FEATURES];
    double one_column[ONE_COLUMN_FEATURES]; /* the same, where one column must say all */
};

extern const struct link_constants fitted_constants;

/* For the fitting: where to copy each edge's features, if anywhere. */
struct link_features {
    double (*rank)[RANK_FEATURES];
    double (*partner)[PARTNER_FEATURES];
    double (*duplicate)[DUPLICATE_FEATURES];
    double (*one_column)[ONE_COLUMN_FEATURES];
};

static inline double weighted_sum(const double *weights, const double *features, u32 count)
{
    double sum = 0;
    for (u32 i = 0; i < count; i++)
        sum += weights[i] * features[i];
    return sum;
}

/* Only copies and labels are certain. */
static inline u32 in_millionths(double probability)
{
    return (u32)lesser(probability * CERTAIN + 0.5, CERTAIN - 1);
}

/* partners.c, for two inputs: that the candidate is the record's partner, if no likelier one is. */
bool weigh_partners(struct link_graph *graph, const struct link_constants *constants,
                    struct link_features features);

/* duplicates.c, for one input: that the two are the same thing. */
bool weigh_duplicates(struct link_graph *graph, const struct link_constants *constants,
                      struct link_features features);

static inline bool weigh_graph(struct link_graph *graph, const struct link_constants *constants,
                               struct link_features features)
{
    return (is_self_link(&graph->records) ? weigh_duplicates : weigh_partners)(graph, constants,
                                                                               features);
}

#endif
