/* A segment's sketches on a device, where those of queries are tested against them. */
#ifndef SSJOIN_INDEX_SKETCH_FILTER_H
#define SSJOIN_INDEX_SKETCH_FILTER_H

#include "index/sketch_scan.h"

/* Start it zeroed. */
struct sketch_filter {
    struct keep keep;
    struct segment *segment;
    struct buffer *signatures;
    struct buffer *slacks;
    struct rule rule; /* that those are for */
    bool tensor;
};

/* What it takes on the device. */
u64 sketch_filter_bytes(const struct segment *segment);

/* As scan_segment, but leaves failures in the device. False too if the host should do it after all.
 */
bool sketch_filter_search(struct sketch_filter *filter, const struct query_sketches *queries,
                          const struct lookup *lookup, u32 number, struct shortlist *list);

void sketch_filter_free(struct sketch_filter *filter);

#endif
