/* Clusters of one input by average linkage. Links take turns from the likeliest, and one joins two
 * clusters only if their other pairs bear it out, and no label forbids it. */
#ifndef SSJOIN_LINK_CLUSTERS_H
#define SSJOIN_LINK_CLUSTERS_H

#include "link/links.h"

/* Returns, by record, the first record of its cluster; NULL on failure. Counts the links that
 * joined two clusters in `summary`. */
u32 *find_link_clusters(const struct link_list *list, u32 cut, ssjoin_link_summary *summary);

static inline void count_link(ssjoin_link_summary *summary, u32 probability)
{
    summary->links++;
    summary->false_links += (double)(CERTAIN - probability) / CERTAIN;
}

#endif
