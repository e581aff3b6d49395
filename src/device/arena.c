/* Buffers are cut from a few large slabs, first fit. A driver's allocation takes longer than most
 * kernels, and on a CPU, memory that is reused has no page faults. They are plain offsets, not
 * OpenCL sub-buffers, whose release on NVIDIA's driver takes as long as a copy to the host. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/store.h"
#include "device/driver.h"
#include "device/launch.h"
#include "platform/memory.h"

#define ALIGNMENT 256
#define MIN_SLAB (16 * MIB)
/* The part of a GPU's memory that stays allocated between joins. To allocate and first touch a slab
 * takes as long as a fifth of a small join. */
#define STANDING_SHARE 64
#define SURVIVOR_BYTES_PER_ITEM 320

void slab_free(struct slab *slab)
{
    if (slab->memory)
        clReleaseMemObject(slab->memory);
    pages_free(slab->pages, slab->size);
    free(slab);
}

static void free_empty_slabs(struct device *device, bool standing_too)
{
    struct arena *arena = &device->driver->arena;
    for (struct slab **link = &arena->slabs; *link;) {
        struct slab *slab = *link;
        if (slab->buffers || (slab->standing && !standing_too)) {
            link = &slab->next;
            continue;
        }
        *link = slab->next;
        arena->held -= slab->size;
        /* Oclgrind 21.10 mistakes a new buffer for a released one, and calls it uninitialised. */
        if (device->limits.simulator) {
            slab->next = arena->retired;
            arena->retired = slab;
        } else {
            slab_free(slab);
        }
    }
}

void slab_back(struct device *device, struct slab *slab)
{
    slab->pages = device->driver->on_host ? pages_allocate(slab->size) : NULL;
    if (device->driver->on_host && !slab->pages) {
        device_out_of_memory(device, "the system has no more");
        device->overcommitted = true;
        return;
    }
    cl_int code;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (slab->pages ? CL_MEM_USE_HOST_PTR : 0);
    slab->memory = clCreateBuffer(device->driver->context, flags, slab->size, slab->pages, &code);
    if (!cl_check(device, code, "clCreateBuffer")) {
        pages_free(slab->pages, slab->size);
        slab->pages = NULL;
    }
}

static struct slab *add_slab(struct device *device, u64 needed)
{
    struct arena *arena = &device->driver->arena;
    if (arena->held + needed > arena->budget) {
        device_finish(device);
        if (device_ok(device))
            free_empty_slabs(device, true);
    }
    u64 most =
        min64(arena->budget - min64(arena->held, arena->budget), device->limits.max_allocation);
    if (needed > most) {
        char what[128];
        (void)snprintf(what, sizeof what,
                       "%" PRIu64 " more bytes are needed, of %" PRIu64 " in all", needed,
                       arena->budget);
        device_out_of_memory(device, what);
    }
    struct slab *slab = device_ok(device) ? calloc(1, sizeof *slab) : NULL;
    if (!slab) {
        error_no_memory(&device->error);
        return NULL;
    }
    /* Oclgrind checks bounds and initialisation by allocation, so it gets one for each buffer. */
    u64 wanted = device->limits.simulator
                     ? 0
                     : arena->slab_size / (arena->held >= arena->slab_size / 2 ? 2 : 1);
    slab->size = clamp64(wanted, needed, most);
    slab_back(device, slab);
    if (device->too_large && slab->size > needed) {
        /* Memory is tighter than the device says, so from now on ask for no more than is needed. */
        device_recover(device);
        arena->slab_size = 0;
        slab->size = needed;
        slab_back(device, slab);
    }
    if (!device_ok(device)) {
        slab_free(slab);
        return NULL;
    }
    arena->held += slab->size;
    struct slab **link = &arena->slabs;
    while (*link)
        link = &(*link)->next;
    *link = slab;
    return slab;
}

static bool place_in(struct slab *slab, struct buffer *buffer, u64 offset)
{
    struct buffer **link = &slab->buffers;
    for (; *link && (*link)->offset < offset + buffer->size; link = &(*link)->next)
        offset = round_up((*link)->offset + (*link)->size, ALIGNMENT);
    if (offset + buffer->size > slab->size)
        return false;
    buffer->memory = slab->memory;
    buffer->slab = slab;
    buffer->offset = offset;
    buffer->next = *link;
    *link = buffer;
    return true;
}

struct buffer *buffer_new(struct device *device, u64 count, size_t size)
{
    struct buffer *buffer = device_ok(device) ? calloc(1, sizeof *buffer) : NULL;
    if (!buffer) {
        error_no_memory(&device->error);
        return NULL;
    }
    struct arena *arena = &device->driver->arena;
    buffer->size = max64(count, 1) * size;
    struct slab *slab = device->limits.simulator ? NULL : arena->slabs;
    while (slab && !place_in(slab, buffer, 0))
        slab = slab->next;
    if (!slab) {
        /* Under Oclgrind, a kernel that ignored an offset would read bytes that nothing wrote. */
        u64 offset = device->limits.simulator ? ALIGNMENT : 0;
        slab = add_slab(device, offset + buffer->size);
        if (!slab || !place_in(slab, buffer, offset)) {
            free(buffer);
            return NULL;
        }
    }
    arena->used += buffer->size;
    arena->peak = max64(arena->peak, arena->used);
    return buffer;
}

struct buffer *buffer_cut(struct device *device, struct buffer *from, u64 count, size_t size)
{
    u64 bytes = max64(count, 1) * size;
    if (!device_ok(device) || bytes + ALIGNMENT > from->size)
        return NULL;
    struct buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer) {
        error_no_memory(&device->error);
        return NULL;
    }
    *buffer = *from;
    from->size = (from->size - bytes) / ALIGNMENT * ALIGNMENT;
    from->next = buffer;
    buffer->offset += from->size;
    buffer->size -= from->size;
    return buffer;
}

void buffer_free(struct device *device, struct buffer **buffer)
{
    struct buffer *gone = *buffer;
    if (!gone)
        return;
    struct buffer **link = &gone->slab->buffers;
    while (*link != gone)
        link = &(*link)->next;
    *link = gone->next;
    device->driver->arena.used -= gone->size;
    free(gone);
    *buffer = NULL;
}

void buffers_free(struct device *device, struct buffer **const *buffers)
{
    for (; *buffers; buffers++)
        buffer_free(device, *buffers);
}

void device_begin(struct device *device, u64 budget, u64 expected)
{
    struct arena *arena = &device->driver->arena;
    arena->budget = budget;
    if (arena->held > budget)
        free_empty_slabs(device, true);
    /* One slab is quickest and fragments least, and host pages cost nothing until touched. */
    arena->slab_size = expected * (device->driver->on_host ? 4 : 2) + MIN_SLAB +
                       (u64)device_width(device) * SURVIVOR_BYTES_PER_ITEM;
    arena->peak = 0;
}

void device_reset(struct device *device, bool keep_memory)
{
    struct driver *driver = device->driver;
    /* Even after an error, nothing may still be running on memory that is about to go. */
    commands_settle(device);
    cl_int code = clFinish(driver->queue);
    if (code != CL_SUCCESS)
        code = clFinish(driver->queue);
    cl_check(device, code, "clFinish");
    for (struct slab *slab = driver->arena.slabs; slab; slab = slab->next) {
        while (slab->buffers) {
            struct buffer *buffer = slab->buffers;
            slab->buffers = buffer->next;
            free(buffer);
        }
    }
    driver->arena.used = 0;
    driver->arena.zeros = NULL;
    if (!keep_memory)
        free_empty_slabs(device, device->too_large);
}

void arena_open(struct device *device)
{
    struct arena *arena = &device->driver->arena;
    const struct limits *limits = &device->limits;
    if (!device_ok(device) || limits->shares_host_memory || limits->simulator)
        return;
    arena->budget = arena->slab_size = limits->global_memory / STANDING_SHARE;
    struct buffer *first = buffer_new(device, 1, sizeof(u32));
    FOR_ITEMS(device, fill, 1, .out = first, .value = 0);
    device_finish(device);
    if (device_ok(device))
        arena->slabs->standing = true;
    device_reset(device, false);
    if (device->too_large)
        device_recover(device);
}

void arena_close(struct device *device)
{
    struct arena *arena = &device->driver->arena;
    device_reset(device, false);
    free_empty_slabs(device, true);
    while (arena->retired) {
        struct slab *slab = arena->retired;
        arena->retired = slab->next;
        slab_free(slab);
    }
}

u64 device_free_bytes(const struct device *device)
{
    const struct arena *arena = &device->driver->arena;
    return arena->budget - min64(arena->used, arena->budget);
}

u64 device_peak_bytes(const struct device *device)
{
    return device->driver->arena.peak;
}
