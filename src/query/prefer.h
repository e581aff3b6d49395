/* The order in which a dedup takes the rows. */
#ifndef SSJOIN_QUERY_PREFER_H
#define SSJOIN_QUERY_PREFER_H

#include "query/query.h"

/* The left side's rows, the most preferred first, in the query's store. Missing values come last,
 * and ties stay in their order. NULL on failure. */
const u32 *order_by_preference(ssjoin_query *query);

#endif
