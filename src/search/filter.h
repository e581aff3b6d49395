/* Runs tiles through one of the filter kernels; see kernels/search/tiles.cl. */
#ifndef SSJOIN_SEARCH_FILTER_H
#define SSJOIN_SEARCH_FILTER_H

#include "search/batcher.h"

/* The tiles of at least one row, whose ranges they take over. */
struct tiles tiles_over(struct device *device, struct buffer *ranges, u32 rows);
void tiles_free(struct device *device, struct tiles *tiles);

/* Whether the plan's kernel can be used. If not, the device no longer has the tensor filter. */
bool filter_is_ready(struct device *device, const struct plan *plan);

/* Turns the slacks of `count` entries into what the plan's kernel reads. */
void filter_adapt_slacks(struct device *device, const struct plan *plan, struct buffer *signatures,
                         struct buffer *slacks, u32 count);

struct filter_job {
    struct filtering filtering; /* with only the tiles, signatures and slacks */
    const struct plan *plan;
    void (*verify)(void *context, u32 count); /* as in struct batch_plan */
    void *context;
};

/* The batcher has room for a tile's rows. Takes the device's progress from `from` to `to`. */
void filter_tiles(struct batcher *batcher, struct filter_job filter_job, double from, double to);

/* The milliseconds that a kernel takes for `rows` signatures against as many, if none survives. */
double filter_time(struct device *device, bool tensor, u32 rows);

/* One launch of the plan's filter. */
void launch_filter(struct device *device, const struct plan *plan,
                   const struct filtering *filtering);

#endif
