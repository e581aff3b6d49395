/* Gathers what report/page.h shows, from a join's rows and its summary. */
#ifndef SSJOIN_QUERY_REPORT_H
#define SSJOIN_QUERY_REPORT_H

#include "link/review.h"
#include "query/query.h"

struct query_report {
    ssjoin_query *query;
    struct review review; /* of a plain join's pairs; a link has its own */
    u32 *forest;          /* of the left records, if their rows connect them */
};

/* In the query's store, or NULL on failure. */
struct query_report *report_start(ssjoin_query *query);

/* Makes `options` ask for a plain join's pairs, if its answer has none. */
bool report_needs_pairs(ssjoin_options *options);

/* Takes rows that `options` asked for. */
void report_add(struct query_report *report, const ssjoin_options *options,
                const ssjoin_batch *rows);

/* Gives the outcome its page, once that has its summary. `options` are the answer's. */
bool report_finish(struct query_report *report, const ssjoin_options *options,
                   const ssjoin_summary *summary);

#endif
