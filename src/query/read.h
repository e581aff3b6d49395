/* Reads a bound query's tables into the strings that a join takes. */
#ifndef SSJOIN_QUERY_READ_H
#define SSJOIN_QUERY_READ_H

#include "query/query.h"

/* Fills the sides' columns, and the query's call. */
bool read_tables(ssjoin_query *query);

#endif
