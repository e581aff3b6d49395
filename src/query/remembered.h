/* The options that an index remembers from its first run, as the defaults of later ones. */
#ifndef SSJOIN_QUERY_REMEMBERED_H
#define SSJOIN_QUERY_REMEMBERED_H

#include "query/query.h"

/* Names and values for an ssjoin_layout. Start it zeroed, and free `bytes.bytes`. */
struct remembered {
    const char *names[SSJOIN_MAX_NAMES];
    const char *values[SSJOIN_MAX_NAMES];
    u32 count;
    struct text bytes;
};

/* Those of a bound query that saves an index. Columns go by their names. */
bool remembered_gather(struct remembered *remembered, ssjoin_query *query);

/* Gives a checked query those that it does not set itself, and checks it again. */
bool remembered_apply(ssjoin_query *query, const ssjoin_layout *layout);

/* Which of the index's values has this name, or was given by this number; else their count. */
u32 find_stored_value(const ssjoin_layout *layout, const char *name);

#endif
