/* What is said of a query that has run. False if memory ran out. */
#ifndef SSJOIN_QUERY_OUTCOME_H
#define SSJOIN_QUERY_OUTCOME_H

#include "query/query.h"

bool describe_join(ssjoin_query *query, const ssjoin_summary *summary);

/* After rows were added to an index. */
bool describe_addition(ssjoin_query *query, const ssjoin_summary *summary);

#endif
