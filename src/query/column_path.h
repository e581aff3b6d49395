/* Which column of a schema a name, a number or a path with dots stands for. */
#ifndef SSJOIN_QUERY_COLUMN_PATH_H
#define SSJOIN_QUERY_COLUMN_PATH_H

#include "query/side.h"

/* As ssjoin_query_project. */
void mark_used_columns(const ssjoin_columns *wanted, ssjoin_names names, bool *used);

const char *child_name(const struct arrow_type *parent, u32 child);
struct query_column whole_column(const struct arrow_type *table, u32 child);

/* False, with no error unless it `is_needed`, if there is no such column. */
bool find_column(const struct side *side, const char *name, bool is_needed,
                 struct query_column *column, ssjoin_error *error);

/* Appends them to the error. False. */
bool list_columns(const struct side *side, const char *whose, ssjoin_error *error);

#endif
