/* One opened OpenCL device: its buffers, transfers and launches (launch.h), in order on one queue.
 *
 * The first failure stays in `error`. From then on every call does nothing, allocations are NULL
 * and small reads give 0, so that a phase is written straight through and checked at its end. */
#ifndef SSJOIN_DEVICE_DEVICE_H
#define SSJOIN_DEVICE_DEVICE_H

#include "base/pool.h"
#include "device/meter.h"
#include "device/tuning.h"

struct device;

/* Runs known answers through all kernels of a program that was just built. */
typedef bool prove_fn(struct device *device, enum program program, ssjoin_error *error);

struct device {
    u64 serial; /* no other opened device has had it */
    struct limits limits;
    struct overrides overrides;
    struct tuning tuning;
    bool tensor;       /* the tensor filter may be asked for */
    bool tensor_timed; /* against the portable one, by this process or an earlier */
    ssjoin_error error;
    bool too_large;     /* the error is one that less work at a time may cure */
    bool overcommitted; /* and it is that the device has less memory than the budget */

    struct pool *pool;
    struct buffer *fold_table;
    struct messenger messenger;
    struct meter meter;
    bool launched[KERNEL_COUNT]; /* ever */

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

/* The one with the highest rank, of those that are fit if there are any. */
u32 best_device(const struct device_list *list);

/* Advice if NVIDIA's driver or PoCL is installed but `list` (may be empty) lacks it, else NULL. */
const char *missing_icd_advice(const struct device_list *list);

struct device_settings {
    struct overrides overrides;
    bool portable;
    const char *cache_dir; /* as in ssjoin_context_options */
    struct messenger messenger;
    prove_fn *prove; /* NULL: programs run unchecked, and are never cached */
};

/* Loads the basic program, which every join needs. The others are loaded by their first launch. */
struct device *device_open(const struct found_device *found, const struct device_settings *settings,
                           ssjoin_error *error);
void device_close(struct device *device);

/* Loads a program for tensor cores, if the device has those. If that fails, it warns, and does
 * without them from then on. */
bool device_try_tensor(struct device *device, enum program program);

/* Takes the outcome of that timing, and keeps it beside the cached programs. */
void device_rate_tensor(struct device *device, bool faster);

/* ---- Phases ---- */

/* Waits for the device, and starts another phase. Both fail the device if its run has failed. */
void device_enter(struct device *device, enum phase phase);
void device_progress(struct device *device, double done);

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

/* Does so for each of a list that ends in NULL. */
void buffers_free(struct device *device, struct buffer **const *buffers);
#define BUFFERS_FREE(device, ...)                                                                  \
    buffers_free(device, (struct buffer * *const[]){__VA_ARGS__, NULL})

u64 device_free_bytes(const struct device *device);
u64 device_peak_bytes(const struct device *device);

/* Buffers that outlive joins, and even their device. They count against no budget, and are freed
 * only all together. Start it zeroed. */
struct keep {
    struct slab *slabs;
    u64 bytes;
    u64 device; /* its serial number */
    int process;
};

struct buffer *keep_new(struct device *device, struct keep *keep, u64 count, size_t size);

/* Replaces each of a join's buffers, in a list that ends in NULL, by a kept copy. */
void keep_buffers(struct device *device, struct keep *keep, struct buffer **const *buffers);
#define KEEP_BUFFERS(device, keep, ...)                                                            \
    keep_buffers(device, keep, (struct buffer * *const[]){__VA_ARGS__, NULL})

/* Nothing may be running on them. */
void keep_free(struct keep *keep);

/* ---- Transfers ---- */

/* Writes bytes `offset` up to `offset + size` of an upload to `out`. Both are multiples of 4,
 * except at its end. May run on several threads at once. */
typedef void upload_fn(const void *source, u64 offset, u64 size, void *out);

struct upload {
    struct buffer *buffer;
    u64 size;
    upload_fn *produce; /* NULL: `source` is the bytes */
    const void *source;
    /* May be NULL. Runs on the caller's thread after each `step` bytes, a multiple of 64. */
    void (*rest)(const void *source);
    u64 step;
};

/* Returns when the source is no longer needed. */
void device_upload(struct device *device, const struct upload *upload);

/* A new buffer with a copy of `count` elements. */
struct buffer *buffer_from(struct device *device, const void *values, u64 count, size_t size);

/* Copies the first `size` bytes of one buffer to `offset` in another. */
void buffer_copy(struct device *device, const struct buffer *from, u64 size, struct buffer *to,
                 u64 offset);

/* Some of a buffer's bytes, for `take` to see in order, whole `unit`s at a time. It may overwrite
 * them, and must not use the device. */
struct visit {
    const struct buffer *buffer;
    u64 offset;
    u64 size;
    u64 unit;
    void (*take)(void *context, void *bytes, u64 size);
    void *context;
};

/* These wait for the queue, and check how each command in it ended. */
void buffer_read(struct device *device, struct buffer *buffer, u64 offset, u64 size, void *out);
void device_visit(struct device *device, const struct visit *visit);
u32 buffer_read32(struct device *device, struct buffer *buffer, u64 index);
u64 buffer_read64(struct device *device, struct buffer *buffer, u64 index);
void device_finish(struct device *device);

#endif
