/* What an index means for tables: their default columns, a right side, and a place for their rows.
 * Each function succeeds at once if the options name no index. */
#ifndef SSJOIN_QUERY_INDEXING_H
#define SSJOIN_QUERY_INDEXING_H

#include "query/query.h"

/* Loads the index, refuses the options that contradict it, gives the left side its names where it
 * has none, and tells the rules their columns. */
bool indexing_open(ssjoin_query *query);

/* Makes the right side stand for an index that is searched. */
bool indexing_bind(ssjoin_query *query);

/* Before a search: points that side at the index's records, as they lie now. */
void indexing_read(ssjoin_query *query);

/* Of an index that exists. */
bool indexing_holds_token_sets(const ssjoin_query *query);

/* Adds the left side's rows, or those that are selected, to the index or to a new one. `limits` has
 * the memory and the progress. */
bool indexing_store(ssjoin_query *query, ssjoin_context *context, const ssjoin_options *limits);

/* The most memory that an index which the query opens holds. */
static inline u64 indexing_memory(const ssjoin_query *query)
{
    return query->index == &query->own_index && plan_index_path(&query->plan)
               ? plan_memory(&query->plan) / 4
               : 0;
}

#endif
