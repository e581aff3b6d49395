/* The columns that were compared, as people know them. A link may join several fields into one. */
#ifndef SSJOIN_QUERY_LINK_COLUMNS_H
#define SSJOIN_QUERY_LINK_COLUMNS_H

#include "query/query.h"

/* Its name, or its number if the header gives it none. */
void add_field_name(struct text *out, const struct query_column *field);

/* In each of these, `link` is NULL for a plain join, which compares one text. */

static inline u32 compared_count(const ssjoin_link_summary *link)
{
    return link ? link->column_count : 1;
}

/* Adds a name such as "title", or "first + last / name" where the two sides' differ. */
void add_column_name(struct text *out, const ssjoin_query *query, const ssjoin_link_summary *link,
                     u32 column);

/* Adds the values there of a record of side `number`, between spaces. */
void add_column_value(struct text *out, const ssjoin_query *query, const ssjoin_link_summary *link,
                      u32 column, u32 number, u64 record);

#endif
