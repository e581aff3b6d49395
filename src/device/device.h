/* One opened OpenCL device: its buffers, transfers and launches, all in order on one queue.
 *
 * The first failure stays in `error`. From then on every call does nothing, allocations are NULL
 * and small reads give 0, so that a phase is written straight through and checked at its end. */
#ifndef SSJOIN_DEVICE_DEVICE_H
#define SSJOIN_DEVICE_DEVICE_H

#include "base/pool.h"
#include "device/kernels.h"
#include "device/tuning.h"

struct buffer;

struct device {
    struct limits limits;
    struct overrides overrides;
    struct tuning tuning;
    u64 max_items; /* in a grid */
    bool tensor;   /* the tensor filter is loaded */
    bool unproven; /* kernels were built from source, and have yet to pass a known answer */
    ssjoin_error error;
    bool too_large;     /* the error is one that less work at a time may cure */
    bool overcommitted; /* and it is that the device has less memory than the budget */

    struct pool *pool;
    struct buffer *fold_table;
    double kernel_ms[KERNEL_COUNT]; /* of `verify`, or of all kernels with the profile override */

    /* Called between the parts of a long launch; it may set `error`. */
    void (*poll)(void *user);
    void *poll_user;

    struct driver *driver;
};

static inline bool device_ok(const struct device *device)
{
    return device->error.status == SSJOIN_OK;
}

/* ---- Finding and opening ---- */

struct found_device {
    struct limits limits;
    void *platform;
    void *id;
};

struct device_list {
    struct found_device *devices; /* to be freed */
    u32 count;                    /* at least 1 */
    u32 best;
};

bool devices_find(struct device_list *list, ssjoin_error *error);

/* Advice if NVIDIA's driver is installed but `list` (may be empty) lacks it, else NULL. */
const char *missing_icd_advice(const struct device_list *list);

struct device_settings {
    struct overrides overrides;
    bool portable;
    const char *cache_dir; /* as in ssjoin_context_options */
    struct messenger messenger;
};

struct device *device_open(const struct found_device *found, const struct device_settings *settings,
                           ssjoin_error *error);
void device_close(struct device *device);

/* Caches the kernels that were built from source, the tensor ones only if `tensor` is still set. */
void device_keep_kernels(struct device *device);

/* ---- Buffers ---- */

/* Starts a join that may hold `budget` bytes and expects to need `expected`. */
void device_begin(struct device *device, u64 budget, u64 expected);

/* Waits for the queue and frees every buffer. Unless `keep_memory`, gives it back to the driver. */
void device_reset(struct device *device, bool keep_memory);

/* Forgets the error. */
void device_recover(struct device *device);

/* Records an error of the too_large kind. */
void device_out_of_memory(struct device *device, const char *what);

struct buffer *buffer_new(struct device *device, u64 count, size_t size);

/* Later launches may reuse the memory at once. Sets *buffer, which may be NULL, to NULL. */
void buffer_free(struct device *device, struct buffer **buffer);

u64 device_free_bytes(const struct device *device);
u64 device_peak_bytes(const struct device *device);

/* ---- Transfers ---- */

/* Writes bytes `offset` up to `offset + size` of an upload to `out`. Both are multiples of 4,
 * except at its end. May run on several threads at once. */
typedef void upload_fn(const void *source, u64 offset, u64 size, void *out);

struct upload {
    struct buffer *buffer;
    u64 size;
    upload_fn *produce; /* NULL: `source` is the bytes */
    const void *source;
    bool serial; /* one thread produces everything, in order */
    /* May be NULL. Hears each time that the first `bytes` are on their way, if they go in several
     * steps, and may launch kernels that read them. */
    void (*sent)(void *user, u64 bytes);
    void *user;
};

/* Returns when the source is no longer needed. */
void device_upload(struct device *device, const struct upload *upload);

/* These wait for the queue. */
void buffer_read(struct device *device, struct buffer *buffer, u64 offset, u64 size, void *out);
u32 buffer_read32(struct device *device, struct buffer *buffer, u64 index);
u64 buffer_read64(struct device *device, struct buffer *buffer, u64 index);
void device_finish(struct device *device);

/* ---- Launches ---- */

struct argument {
    size_t size; /* 0: `value` is a struct buffer, or NULL */
    const void *value;
};

#define BUF(buffer) ((struct argument){0, (buffer)})
#define U32(x) ((struct argument){sizeof(u32), &(u32){(u32)(x)}})
#define U64(x) ((struct argument){sizeof(u64), &(u64){(x)}})
#define STRUCT(x) ((struct argument){sizeof(x), &(x)})
#define ARGUMENTS(...)                                                                             \
    (const struct argument[]){__VA_ARGS__},                                                        \
        sizeof((const struct argument[]){__VA_ARGS__}) / sizeof(struct argument)

/* One launch, on the grid for `items` work-items. */
void launch(struct device *device, enum kernel kernel, u64 items, const struct argument *arguments,
            size_t count);

/* Runs a RANGE kernel over `first` up to `last`, in as many launches as keeps each one short. If
 * some items can take far longer than usual, `weight` is how many times; else it is 1. */
void launch_range(struct device *device, enum kernel kernel, u64 first, u64 last, u64 weight,
                  const struct argument *arguments, size_t count);

#define LAUNCH(device, name, items, ...)                                                           \
    launch(device, KERNEL_##name, items, ARGUMENTS(__VA_ARGS__))
#define FOR_ITEMS(device, name, items, ...)                                                        \
    launch_range(device, KERNEL_##name, 0, items, 1, ARGUMENTS(__VA_ARGS__))
#define FOR_HEAVY_ITEMS(device, name, items, weight, ...)                                          \
    launch_range(device, KERNEL_##name, 0, items, weight, ARGUMENTS(__VA_ARGS__))

/* The work-items of the largest grid. */
u32 device_width(const struct device *device);

/* What one launch should take, well inside a display's watchdog. */
#define LAUNCH_TARGET_MS 50.0

#endif
