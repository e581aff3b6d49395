/* The OpenCL objects behind a device. For this folder only. */
#ifndef SSJOIN_DEVICE_DRIVER_H
#define SSJOIN_DEVICE_DRIVER_H

#include <CL/cl.h>

#include "device/device.h"

#define STAGING_BYTES (4 * MIB)
#define STAGING_SLOTS 4
#define TIMED_LAUNCHES 64

struct buffer {
    cl_mem memory; /* its slab's */
    struct slab *slab;
    u64 offset;
    u64 size;
    struct buffer *next; /* in its slab, by offset */
};

struct arena {
    struct slab *slabs;
    struct slab *retired; /* under Oclgrind; see free_empty_slabs */
    u64 budget;
    u64 slab_size;
    u64 held; /* by slabs */
    u64 used; /* by buffers */
    u64 peak;
};

struct program {
    cl_program program;
    bool from_source;
};

struct driver {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    bool on_host; /* the device's memory is plain host memory */

    char *cache_dir; /* NULL: no cache */
    struct program portable;
    struct program tensor;
    cl_kernel kernels[KERNEL_COUNT];

    struct arena arena;
    struct buffer fold_table;

    /* The ring of pinned memory that transfers pass through. */
    cl_mem staging;
    u8 *staging_bytes;
    cl_event staging_events[STAGING_SLOTS];
    u64 staging_turn;

    struct {
        cl_event event;
        enum kernel kernel;
    } timed[TIMED_LAUNCHES];
    u32 timed_count;
};

const char *cl_error_name(cl_int code);

/* Records a failure of `call`. Returns whether the device is free of errors. */
bool cl_check(struct device *device, cl_int code, const char *call);

void programs_load(struct device *device, const struct device_settings *settings);
void programs_release(struct device *device);

void arena_close(struct device *device);

void staging_open(struct device *device);
void staging_drain(struct device *device);
void staging_close(struct device *device);

/* Adds finished launches to kernel_ms. Call it after waiting for the queue. */
void collect_timings(struct device *device);

#endif
