/* Holds matches to the requirements on other columns; see kernels/search/require.cl. */
#ifndef SSJOIN_SEARCH_REQUIRE_H
#define SSJOIN_SEARCH_REQUIRE_H

#include "search/terms.h"

/* Zeroes the overlaps of those that fail, writes the others' column scores, and adds to
 * COUNT_PASSED. */
void require_traits(const struct search *search, struct matches matches, struct buffer *counters);

#endif
