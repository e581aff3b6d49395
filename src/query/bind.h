/* Finds a query's columns in its tables' schemas, and decides the form of each. */
#ifndef SSJOIN_QUERY_BIND_H
#define SSJOIN_QUERY_BIND_H

#include "query/query.h"

/* For sides that have their names, tables and streams. */
bool bind_tables(ssjoin_query *query);

#endif
