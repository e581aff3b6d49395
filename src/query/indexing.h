/* What an index means for tables: their default options and columns, and a right side. Each
 * function that can fail succeeds at once if the options name no index. */
#ifndef SSJOIN_QUERY_INDEXING_H
#define SSJOIN_QUERY_INDEXING_H

#include "query/query.h"

#define TOKEN_SETS "large_list" /* the type of an index's records if they are not text */

/* Opens the index, refuses the options that contradict it, and adds those that it remembers. */
bool indexing_open(ssjoin_query *query);

/* Gives the left side its names where it has none, and tells the rules their columns. */
bool indexing_name(ssjoin_query *query);

/* Makes the right side stand for an index that is searched. */
bool indexing_bind(ssjoin_query *query);

/* Before a search: gives that side the index as it is now. */
bool indexing_read(ssjoin_query *query);

/* Of an index that exists. */
bool indexing_holds_token_sets(const ssjoin_query *query);

static inline const ssjoin_layout *indexing_layout(const ssjoin_query *query)
{
    return ssjoin_index_settings(*query->index)->layout;
}

/* Whether the query opens and saves the index, and not the client. */
static inline bool indexing_has_file(const ssjoin_query *query)
{
    return query->index == &query->own_index;
}

/* Adds the index's share of the memory. */
ssjoin_options indexing_limit(const ssjoin_query *query, ssjoin_options options);

/* The most memory that an index which the query opens holds. */
static inline u64 indexing_memory(const ssjoin_query *query)
{
    return indexing_has_file(query) && plan_index_path(&query->plan) ? plan_memory(&query->plan) / 4
                                                                     : 0;
}

#endif
