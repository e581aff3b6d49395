/* Moves bytes between host and device.
 *
 * A CPU device's buffers are mapped and filled in place. Other devices copy several times faster
 * from pinned memory, but pinning is slow, so transfers pass through a small ring of slots. The
 * pool's threads fill or empty one slot while the device works on the others. */
#include <stdlib.h>

#include "base/store.h"
#include "device/driver.h"

#define PIECE_BYTES (64 * KIB) /* for one thread at a time */

static u64 slot_bytes(const struct device *device)
{
    /* Oclgrind's time for each launch grows with the size of all buffers. */
    return device->overrides.tiny || device->limits.simulator ? KIB : STAGING_BYTES;
}

void staging_open(struct device *device)
{
    struct driver *driver = device->driver;
    if (!device_ok(device) || driver->on_host)
        return;
    size_t size = STAGING_SLOTS * slot_bytes(device);
    cl_int code;
    driver->staging = clCreateBuffer(driver->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                     size, NULL, &code);
    if (!cl_check(device, code, "clCreateBuffer"))
        return;
    driver->staging_bytes =
        clEnqueueMapBuffer(driver->queue, driver->staging, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           size, 0, NULL, NULL, &code);
    cl_check(device, code, "clEnqueueMapBuffer");
}

/* Waits until the slot's last copy is over, and returns its bytes. */
static u8 *wait_for_slot(struct device *device, u64 turn)
{
    command_settle(device, &device->driver->staged[turn % STAGING_SLOTS]);
    return device->driver->staging_bytes + turn % STAGING_SLOTS * slot_bytes(device);
}

static cl_event *slot_event(struct device *device, u64 turn, const char *name)
{
    struct pending *command = &device->driver->staged[turn % STAGING_SLOTS];
    *command = (struct pending){NULL, name, KERNEL_COUNT};
    return &command->event;
}

void staging_close(struct device *device)
{
    struct driver *driver = device->driver;
    if (driver->staging_bytes) {
        clEnqueueUnmapMemObject(driver->queue, driver->staging, driver->staging_bytes, 0, NULL,
                                NULL);
        clFinish(driver->queue);
    }
    if (driver->staging)
        clReleaseMemObject(driver->staging);
}

/* The stretch of an upload from `offset` that goes to `out`. */
struct stretch {
    const struct upload *upload;
    u64 offset;
    u64 size;
    u8 *out;
    u64 piece;
};

static void produce_piece(void *context, size_t item)
{
    const struct stretch *s = context;
    u64 at = item * s->piece;
    u64 size = min64(s->piece, s->size - at);
    if (s->upload->produce)
        s->upload->produce(s->upload->source, s->offset + at, size, s->out + at);
    else
        memcpy(s->out + at, (const u8 *)s->upload->source + s->offset + at, size);
}

static void produce(struct device *device, const struct upload *upload, u64 offset, u64 size,
                    u8 *out)
{
    for (u64 at = offset, end; at < offset + size; at = end) {
        end = upload->rest ? min64(round_up(at + 1, upload->step), offset + size) : offset + size;
        u64 piece =
            upload->rest ? round_up(divide_up(upload->step, POOL_MAX_THREADS), 64) : PIECE_BYTES;
        struct stretch stretch = {upload, at, end - at, out + (at - offset),
                                  device->overrides.tiny ? 64 : min64(piece, PIECE_BYTES)};
        pool_run(device->pool, divide_up(stretch.size, stretch.piece), produce_piece, &stretch);
        if (upload->rest && (end % upload->step == 0 || end == upload->size))
            upload->rest(upload->source);
    }
}

/* NULL on failure. */
static u8 *map(struct device *device, const struct buffer *buffer, cl_map_flags flags, u64 offset,
               u64 size)
{
    cl_int code;
    u8 *mapped = clEnqueueMapBuffer(
        device->driver->queue, buffer->memory, CL_TRUE, flags, buffer->offset + offset, size, 0,
        NULL, command_next(device, "clEnqueueMapBuffer", KERNEL_COUNT), &code);
    return cl_check(device, code, "clEnqueueMapBuffer") ? mapped : NULL;
}

static void unmap(struct device *device, const struct buffer *buffer, u8 *mapped)
{
    cl_int code =
        clEnqueueUnmapMemObject(device->driver->queue, buffer->memory, mapped, 0, NULL,
                                command_next(device, "clEnqueueUnmapMemObject", KERNEL_COUNT));
    cl_check(device, code, "clEnqueueUnmapMemObject");
}

static void upload_in_place(struct device *device, const struct upload *upload)
{
    u8 *mapped = map(device, upload->buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, upload->size);
    if (!mapped)
        return;
    produce(device, upload, 0, upload->size, mapped);
    unmap(device, upload->buffer, mapped);
}

/* Oclgrind 21.10 takes each write from the host for all that is initialised of a driver's buffer,
 * and from its start. There, ours has that to itself. */
static void upload_whole(struct device *device, const struct upload *upload)
{
    u64 size = upload->buffer->offset + upload->buffer->size;
    u8 *bytes = calloc(size, 1);
    if (!bytes) {
        error_no_memory(&device->error);
        return;
    }
    produce(device, upload, 0, upload->size, bytes + upload->buffer->offset);
    cl_int code =
        clEnqueueWriteBuffer(device->driver->queue, upload->buffer->memory, CL_TRUE, 0, size, bytes,
                             0, NULL, command_next(device, "clEnqueueWriteBuffer", KERNEL_COUNT));
    cl_check(device, code, "clEnqueueWriteBuffer");
    free(bytes);
}

void device_upload(struct device *device, const struct upload *upload)
{
    struct driver *driver = device->driver;
    if (device->limits.simulator && upload->size && device_ok(device)) {
        upload_whole(device, upload);
        return;
    }
    if (driver->on_host && upload->size && device_ok(device)) {
        upload_in_place(device, upload);
        return;
    }
    for (u64 offset = 0; offset < upload->size && device_ok(device);) {
        u64 turn = driver->staging_turn++;
        u64 size = min64(slot_bytes(device), upload->size - offset);
        u8 *staged = wait_for_slot(device, turn);
        if (!device_ok(device))
            return;
        produce(device, upload, offset, size, staged);
        cl_int code = clEnqueueWriteBuffer(driver->queue, upload->buffer->memory, CL_FALSE,
                                           upload->buffer->offset + offset, size, staged, 0, NULL,
                                           slot_event(device, turn, "clEnqueueWriteBuffer"));
        offset += size;
        if (cl_check(device, code, "clEnqueueWriteBuffer"))
            command_glance(device, driver->staged[turn % STAGING_SLOTS].event,
                           "clEnqueueWriteBuffer");
        cl_check(device, clFlush(driver->queue), "clFlush");
    }
}

struct buffer *buffer_from(struct device *device, const void *values, u64 count, size_t size)
{
    struct upload upload = {
        .buffer = buffer_new(device, count, size), .size = count * size, .source = values};
    device_upload(device, &upload);
    return upload.buffer;
}

void buffer_copy(struct device *device, const struct buffer *from, u64 size, struct buffer *to,
                 u64 offset)
{
    if (size && device_ok(device))
        cl_check(device,
                 clEnqueueCopyBuffer(device->driver->queue, from->memory, to->memory, from->offset,
                                     to->offset + offset, size, 0, NULL,
                                     command_next(device, "clEnqueueCopyBuffer", KERNEL_COUNT)),
                 "clEnqueueCopyBuffer");
}

static void visit_through_ring(struct device *device, const struct visit *visit, u64 step)
{
    struct driver *driver = device->driver;
    const struct buffer *buffer = visit->buffer;
    u64 chunks = divide_up(visit->size, step);
    for (u64 done = 0, asked = 0; done < chunks && device_ok(device); done++) {
        for (; asked < min64(done + STAGING_SLOTS, chunks) && device_ok(device); asked++) {
            u8 *staged = wait_for_slot(device, asked);
            cl_int code =
                clEnqueueReadBuffer(driver->queue, buffer->memory, CL_FALSE,
                                    buffer->offset + visit->offset + asked * step,
                                    min64(step, visit->size - asked * step), staged, 0, NULL,
                                    slot_event(device, asked, "clEnqueueReadBuffer"));
            cl_check(device, code, "clEnqueueReadBuffer");
        }
        /* The launches before the read are timed by the wait for each. */
        pending_settle(device);
        u8 *staged = wait_for_slot(device, done);
        if (device_ok(device))
            visit->take(visit->context, staged, min64(step, visit->size - done * step));
    }
}

static void visit_in_place(struct device *device, const struct visit *visit, u64 step)
{
    u8 *mapped = map(device, visit->buffer, CL_MAP_READ | CL_MAP_WRITE, visit->offset, visit->size);
    if (!mapped)
        return;
    commands_settle(device);
    for (u64 done = 0; done < visit->size && device_ok(device); done += step)
        visit->take(visit->context, mapped + done, min64(step, visit->size - done));
    unmap(device, visit->buffer, mapped);
}

void device_visit(struct device *device, const struct visit *visit)
{
    if (!device_ok(device) || visit->size == 0)
        return;
    u64 step = slot_bytes(device) / visit->unit * visit->unit;
    (device->driver->on_host ? visit_in_place : visit_through_ring)(device, visit, step);
    commands_settle(device);
}

struct download {
    struct device *device;
    u8 *out;
};

static void copy_out(void *context, void *bytes, u64 size)
{
    struct download *download = context;
    produce(download->device, &(struct upload){.source = bytes}, 0, size, download->out);
    download->out += size;
}

static void touch_page(void *out, size_t page)
{
    ((u8 *)out)[page * STORE_HUGE_PAGE] = 0;
}

void buffer_read(struct device *device, struct buffer *buffer, u64 offset, u64 size, void *out)
{
    if (!device->driver->on_host) {
        /* Else all threads would wait for each new page in turn. */
        if (device_ok(device))
            pool_run(device->pool, size / STORE_HUGE_PAGE, touch_page, out);
        struct download download = {device, out};
        device_visit(device, &(struct visit){buffer, offset, size, 1, copy_out, &download});
    } else if (device_ok(device) && size) {
        cl_check(device,
                 clEnqueueReadBuffer(device->driver->queue, buffer->memory, CL_FALSE,
                                     buffer->offset + offset, size, out, 0, NULL,
                                     command_next(device, "clEnqueueReadBuffer", KERNEL_COUNT)),
                 "clEnqueueReadBuffer");
        commands_settle(device);
    }
}

u32 buffer_read32(struct device *device, struct buffer *buffer, u64 index)
{
    u32 value = 0;
    buffer_read(device, buffer, index * sizeof value, sizeof value, &value);
    return device_ok(device) ? value : 0;
}

u64 buffer_read64(struct device *device, struct buffer *buffer, u64 index)
{
    u64 value = 0;
    buffer_read(device, buffer, index * sizeof value, sizeof value, &value);
    return device_ok(device) ? value : 0;
}
