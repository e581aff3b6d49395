/* Moves bytes between host and device.
 *
 * A CPU device's buffers are mapped and filled in place. Other devices copy several times faster
 * from pinned memory, but pinning is slow, so large transfers pass in chunks through a small ring.
 * Each thread has two slots, and fills one while the other is on its way. */
#include <stdatomic.h>

#include "device/driver.h"

#define MAX_UPLOADS 4
#define MIN_CHUNK (256 * KIB)

struct transfer {
    struct driver *driver;
    u64 chunk;
    atomic_int code; /* of a call that failed */

    const struct upload *uploads;
    u8 *mapped[MAX_UPLOADS];
    u64 first_chunks[MAX_UPLOADS + 1];
    cl_event pending[STAGING_SLOTS];
    u32 turns[POOL_MAX_THREADS];

    cl_mem source;
    u64 offset;
    u64 size;
    u8 *out;
};

void staging_open(struct device *device)
{
    struct driver *driver = device->driver;
    if (!device_ok(device) || driver->on_host)
        return;
    size_t size = (size_t)2 * pool_threads(device->pool) * STAGING_BYTES;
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

static bool succeeds(struct transfer *transfer, cl_int code)
{
    if (code != CL_SUCCESS)
        atomic_store(&transfer->code, code);
    return code == CL_SUCCESS;
}

static u64 choose_chunk(const struct device *device, u64 size)
{
    u64 share = size / (4 * (u64)pool_threads(device->pool));
    return device->overrides.tiny ? 256
                                  : clamp64(power_of_two_down(share), MIN_CHUNK, STAGING_BYTES);
}

static void wait_for_slot(struct transfer *transfer, u32 slot)
{
    if (!transfer->pending[slot])
        return;
    succeeds(transfer, clWaitForEvents(1, &transfer->pending[slot]));
    clReleaseEvent(transfer->pending[slot]);
    transfer->pending[slot] = NULL;
}

static void produce(const struct upload *upload, u64 offset, u64 size, u8 *out)
{
    if (upload->produce)
        upload->produce(upload->source, offset, size, out);
    else
        memcpy(out, (const u8 *)upload->source + offset, size);
}

static void upload_chunk(void *context, size_t chunk, unsigned thread)
{
    struct transfer *transfer = context;
    struct driver *driver = transfer->driver;
    size_t i = 0;
    while (chunk >= transfer->first_chunks[i + 1])
        i++;
    const struct upload *upload = &transfer->uploads[i];
    u64 offset = (chunk - transfer->first_chunks[i]) * transfer->chunk;
    u64 size = min64(transfer->chunk, upload->size - offset);
    if (transfer->mapped[i]) {
        produce(upload, offset, size, transfer->mapped[i] + offset);
        return;
    }
    u32 slot = 2 * thread + transfer->turns[thread]++ % 2;
    wait_for_slot(transfer, slot);
    if (atomic_load(&transfer->code) != CL_SUCCESS)
        return;
    u8 *staged = driver->staging_bytes + (size_t)slot * STAGING_BYTES;
    produce(upload, offset, size, staged);
    if (succeeds(transfer, clEnqueueWriteBuffer(driver->queue, upload->buffer->memory, CL_FALSE,
                                                upload->buffer->offset + offset, size, staged, 0,
                                                NULL, &transfer->pending[slot])))
        succeeds(transfer, clFlush(driver->queue));
}

void device_upload(struct device *device, const struct upload *uploads, size_t count, bool serial)
{
    if (!device_ok(device))
        return;
    struct driver *driver = device->driver;
    u64 total = 0;
    for (size_t i = 0; i < count; i++)
        total += uploads[i].size;
    struct transfer transfer = {
        .driver = driver, .chunk = choose_chunk(device, total), .uploads = uploads};
    for (size_t i = 0; i < count; i++) {
        transfer.first_chunks[i + 1] =
            transfer.first_chunks[i] + divide_up(uploads[i].size, transfer.chunk);
        if (driver->on_host && uploads[i].size) {
            cl_int code;
            transfer.mapped[i] = clEnqueueMapBuffer(
                driver->queue, uploads[i].buffer->memory, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                uploads[i].buffer->offset, uploads[i].size, 0, NULL, NULL, &code);
            succeeds(&transfer, code);
        }
    }
    if (atomic_load(&transfer.code) == CL_SUCCESS)
        pool_run(serial ? NULL : device->pool, transfer.first_chunks[count], upload_chunk,
                 &transfer);
    for (u32 slot = 0; slot < STAGING_SLOTS; slot++)
        wait_for_slot(&transfer, slot);
    for (size_t i = 0; i < count; i++)
        if (transfer.mapped[i])
            succeeds(&transfer, clEnqueueUnmapMemObject(driver->queue, uploads[i].buffer->memory,
                                                        transfer.mapped[i], 0, NULL, NULL));
    cl_check(device, atomic_load(&transfer.code), "an upload");
}

void buffer_write(struct device *device, struct buffer *buffer, const void *bytes, u64 size)
{
    device_upload(device, &(struct upload){buffer, size, NULL, bytes}, 1, false);
}

static void download_chunk(void *context, size_t chunk, unsigned thread)
{
    struct transfer *transfer = context;
    struct driver *driver = transfer->driver;
    u64 offset = chunk * transfer->chunk;
    u64 size = min64(transfer->chunk, transfer->size - offset);
    u8 *staged = driver->staging_bytes + (size_t)2 * thread * STAGING_BYTES;
    if (atomic_load(&transfer->code) == CL_SUCCESS &&
        succeeds(transfer,
                 clEnqueueReadBuffer(driver->queue, transfer->source, CL_TRUE,
                                     transfer->offset + offset, size, staged, 0, NULL, NULL)))
        memcpy(transfer->out + offset, staged, size);
}

void buffer_read(struct device *device, struct buffer *buffer, u64 offset, u64 size, void *out)
{
    if (!device_ok(device) || size == 0)
        return;
    struct driver *driver = device->driver;
    struct transfer transfer = {.driver = driver,
                                .chunk = choose_chunk(device, size),
                                .source = buffer->memory,
                                .offset = buffer->offset + offset,
                                .size = size,
                                .out = out};
    if (driver->on_host)
        succeeds(&transfer, clEnqueueReadBuffer(driver->queue, buffer->memory, CL_TRUE,
                                                transfer.offset, size, out, 0, NULL, NULL));
    else
        pool_run(device->pool, divide_up(size, transfer.chunk), download_chunk, &transfer);
    if (cl_check(device, atomic_load(&transfer.code), "a download"))
        collect_timings(device);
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
