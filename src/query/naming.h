/* The columns that each side of a checked query is asked for. */
#ifndef SSJOIN_QUERY_NAMING_H
#define SSJOIN_QUERY_NAMING_H

#include "query/query.h"

/* Opens any index, and fills each table's `names` and `wanted`. */
bool name_columns(ssjoin_query *query);

#endif
