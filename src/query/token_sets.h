/* Records that are given as lists of tokens, in place of text. */
#ifndef SSJOIN_QUERY_TOKEN_SETS_H
#define SSJOIN_QUERY_TOKEN_SETS_H

#include "query/query.h"

/* Once the sides have their columns: decides whether they are such, and how tokens are spelled. */
bool bind_token_sets(ssjoin_query *query);

/* Appends a list as text whose words are its tokens. */
void add_tokens(struct text *out, struct arrow_value list, bool as_ids);

#endif
