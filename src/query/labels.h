/* The table of labels: it names records as the result does, and says whether each two match. */
#ifndef SSJOIN_QUERY_LABELS_H
#define SSJOIN_QUERY_LABELS_H

#include "query/query.h"

/* The columns that name records by their numbers from 1, whatever the client counts from. */
extern const char *const record_number_names[2];

/* Keeps the text of the table's cells. */
bool labels_read(ssjoin_query *query, const char *name, struct ArrowArrayStream *stream);

/* Once both sides are read: finds the records, and puts the labels in `options`. */
bool labels_resolve(ssjoin_query *query, ssjoin_options *options);

#endif
