/* Each kept buffer has a slab to itself, which no arena knows of. */
#include <stdlib.h>

#include "device/driver.h"
#include "platform/process.h"

struct buffer *keep_new(struct device *device, struct keep *keep, u64 count, size_t size)
{
    u64 bytes = max64(count, 1) * size;
    if (bytes > device->limits.max_allocation)
        device_out_of_memory(device, "too large a buffer to keep");
    struct slab *slab = device_ok(device) ? calloc(1, sizeof *slab) : NULL;
    struct buffer *buffer = slab ? calloc(1, sizeof *buffer) : NULL;
    if (!buffer) {
        free(slab);
        error_no_memory(&device->error);
        return NULL;
    }
    *slab = (struct slab){.size = bytes, .buffers = buffer, .next = keep->slabs};
    *keep = (struct keep){slab, keep->bytes + bytes, device->serial, process_id()};
    slab_back(device, slab);
    *buffer = (struct buffer){slab->memory, slab, .size = bytes};
    return device_ok(device) ? buffer : NULL;
}

void keep_buffers(struct device *device, struct keep *keep, struct buffer **const *buffers)
{
    for (; *buffers; buffers++) {
        const struct buffer *old = **buffers;
        struct buffer *copy = old ? keep_new(device, keep, old->size, 1) : NULL;
        buffer_copy(device, old, old ? old->size : 0, copy, 0);
        buffer_free(device, *buffers);
        **buffers = copy;
    }
}

void keep_free(struct keep *keep)
{
    /* After a fork, any call to the driver could hang. */
    while (keep->slabs && keep->process == process_id()) {
        struct slab *slab = keep->slabs;
        keep->slabs = slab->next;
        free(slab->buffers);
        slab_free(slab);
    }
    *keep = (struct keep){0};
}
