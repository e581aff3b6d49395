/* The queries' sketches, and the host's scan of a segment for those that are close to them. */
#ifndef SSJOIN_INDEX_SKETCH_SCAN_H
#define SSJOIN_INDEX_SKETCH_SCAN_H

#include "index/lookup.h"
#include "index/shortlist.h"

struct sketched_query {
    struct sketch_bound bound;
    struct size_range sizes; /* that it can match */
    u32 size;
};

/* Start it zeroed. */
struct query_sketches {
    struct sketches sketches;
    struct sketched_query *queries; /* in their order */
    struct sketch_bound bound;      /* that holds for all, unless they are few */
    struct area area;
};

/* False if sketches can rule nothing out, or after a failure. Free them in any case. */
bool sketch_queries(struct query_sketches *queries, const struct lookup *lookup);
void query_sketches_free(struct query_sketches *queries, const struct lookup *lookup);

/* Offers the record whose sketch is at `position` in the version's segment `number`. */
bool offer_sketched(struct shortlist *list, u32 query, const struct version *version, u32 number,
                    u32 position, ssjoin_error *error);

/* About how long the host takes for so many records. */
double scan_ms(const struct lookup *lookup, u64 records);

/* Offers every record of the segment, whose classes are fetched, that may match a query. */
bool scan_segment(const struct query_sketches *queries, const struct lookup *lookup, u32 number,
                  struct shortlist *list);

#endif
