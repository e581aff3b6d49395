/* The OpenCL objects behind a device. For this folder only. */
#ifndef SSJOIN_DEVICE_DRIVER_H
#define SSJOIN_DEVICE_DRIVER_H

#include "device/device.h"
#include "platform/opencl.h"

#define STAGING_BYTES (2 * MIB)
#define STAGING_SLOTS 8
#define PENDING_COMMANDS 128

struct buffer {
    cl_mem memory; /* its slab's */
    struct slab *slab;
    u64 offset;
    u64 size;
    struct buffer *next; /* in its slab, by offset */
};

struct slab {
    cl_mem memory;
    u8 *pages; /* behind it on a CPU, where our huge pages beat the driver's small ones */
    u64 size;
    struct buffer *buffers;
    struct slab *next;
    bool standing;
};

struct arena {
    struct slab *slabs;
    struct slab *retired; /* under Oclgrind; see free_empty_slabs */
    struct buffer *zeros; /* see words_zeroed */
    u64 budget;
    u64 slab_size;
    u64 held; /* by slabs */
    u64 used; /* by buffers */
    u64 peak;
};

/* A command whose outcome has yet to be checked. */
struct pending {
    cl_event event;
    const char *name;
    enum kernel kernel; /* KERNEL_COUNT for a transfer */
};

struct driver {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    bool on_host; /* the device's memory is plain host memory */

    char *cache_dir; /* NULL: no cache */
    prove_fn *prove;
    bool announced; /* the user has heard that kernels are being built */
    cl_program programs[PROGRAM_COUNT];
    cl_kernel kernels[KERNEL_COUNT];

    struct arena arena;
    struct buffer fold_table;

    /* The ring of pinned memory that transfers pass through. */
    cl_mem staging;
    u8 *staging_bytes;
    struct pending staged[STAGING_SLOTS];
    u64 staging_turn;

    struct pending pending[PENDING_COMMANDS];
    u32 pending_count;
};

const char *cl_error_name(cl_int code);

/* Records a failure of `call`. Returns whether the device is free of errors. */
bool cl_check(struct device *device, cl_int code, const char *call);

/* ---- commands.c ---- */

/* The place for the event of the command that is enqueued next. */
cl_event *command_next(struct device *device, const char *name, enum kernel kernel);

/* Fails the device if a command has failed already, so that no launch reads what it never wrote. */
void command_glance(struct device *device, cl_event event, const char *name);

/* Waits for a command, if there is one, checks how it ended, and forgets it. */
void command_settle(struct device *device, struct pending *command);

/* Even after an error, these do so for all in `pending`, and for those of the ring too. */
void pending_settle(struct device *device);
void commands_settle(struct device *device);

/* ---- program.c ---- */

/* Chooses the tuning, and loads the basic program. */
void programs_open(struct device *device, bool portable);
void program_require(struct device *device, enum program program);
void programs_release(struct device *device);

/* ---- arena.c ---- */

/* Gives a slab memory of its size. A failure may be of the too_large kind. */
void slab_back(struct device *device, struct slab *slab);
void slab_free(struct slab *slab);

/* Makes a buffer of the end of another. NULL if that would leave nothing of it. */
struct buffer *buffer_cut(struct device *device, struct buffer *from, u64 count, size_t size);

/* Takes the standing slab, if the device has memory of its own and can spare it. */
void arena_open(struct device *device);

/* Gives all of the arena's memory back to the driver. */
void arena_close(struct device *device);

/* ---- transfer.c ---- */

void staging_open(struct device *device);
void staging_close(struct device *device);

#endif
