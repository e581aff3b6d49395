#include "search/scratch.h"

#include "device/primitives.h"

#define USUAL_CELLS 4096 /* of a table of distances, up to which a pair is no heavy item */

struct workspace workspace_new(struct device *device, u32 measure, const struct corpus *x,
                               const struct corpus *y, u32 count)
{
    if (!compares_texts(measure))
        return (struct workspace){{words_new(device, 2), 0}, (u32)max64(count, 1), set_weight(x)};
    u64 largest = max64(max64(x->largest, y->largest), 1);
    u32 stride = 3 * (u32)divide_up(largest, 64); /* an edge for each square of a row */
    u64 items = min64(get_grid_config(&device->limits, device->tuning.group, count).global, count);
    u64 room = min64(device_free_bytes(device) / 4, device->limits.max_allocation);
    u64 held = clamp64(room / sizeof(u64) / stride, 1, max64(items, 1));
    return (struct workspace){{buffer_new(device, held * stride, sizeof(u64)), stride},
                              held < items ? (u32)held : (u32)max64(count, 1),
                              divide_up(largest * max64(x->mean_size, 1), USUAL_CELLS)};
}
