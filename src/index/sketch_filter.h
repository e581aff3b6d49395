/* An index's sketches on a device, where the filter tests those of queries against them. */
#ifndef SSJOIN_INDEX_SKETCH_FILTER_H
#define SSJOIN_INDEX_SKETCH_FILTER_H

#include "index/catalog.h"
#include "index/shortlist.h"

#define SKETCH_FILTER_BYTES (SKETCH_BYTES + 2 * sizeof(u32)) /* for each record, on the device */

/* Sketches by size. All from `classes - 1` tokens on may share the last class. */
struct lineup {
    u32 count;
    u32 classes;
    struct area words; /* the order of the records, and then where each class starts and ends */
};

/* Start it zeroed. */
struct sketch_filter {
    struct keep keep;
    struct lineup lineup; /* of the index's first records */
    struct buffer *signatures;
    struct buffer *slacks;
    struct rule rule; /* that those are for */
    bool tensor;
};

/* Whether sketches can rule anything out. */
bool sketch_filter_serves(const struct catalog *catalog, const struct question *question);

/* Offers every record that may match a query, unless the list runs out of room. Leaves failures in
 * the device. */
void sketch_filter_search(struct sketch_filter *sketch_filter, const struct visitor *visitor,
                          const struct sketches *queries, struct shortlist *list);

void sketch_filter_free(struct sketch_filter *sketch_filter, struct store *store);

#endif
