/* What a link tells of itself besides its rows. */
#ifndef SSJOIN_LINK_SUMMARY_H
#define SSJOIN_LINK_SUMMARY_H

#include "link/links.h"

/* The least probability of one input's pairs that are worth a look. */
#define LEAST_REVIEWED (CERTAIN / SSJOIN_REVIEW_BINS)

/* Reviews the list's links, which should reach below the cut, and counts none. The result is one
 * block for the caller to free, or NULL on failure. */
ssjoin_link_summary *summarize_link(const struct link_list *list);

#endif
