/* What is said of a query that has run. False if memory ran out. */
#ifndef SSJOIN_QUERY_OUTCOME_H
#define SSJOIN_QUERY_OUTCOME_H

#include "query/query.h"

bool describe_join(ssjoin_query *query, const ssjoin_summary *summary);

/* After rows were added to an index. */
bool describe_replay(ssjoin_query *query);

/* To an index. `summary` is NULL if it took no device. */
bool describe_change(ssjoin_query *query, const ssjoin_summary *summary);

#endif
