#include "answer/sorter.h"

#include <stdlib.h>

#include "base/heap.h"

#define CHUNK_ROWS 2048

/* Ends the run that was just read, `size` bytes past the others. One that merely continues the last
 * becomes part of it, which saves merging. */
static void end_run(struct sorter *sorter, u64 size, ssjoin_error *error)
{
    const struct row *first = (const struct row *)(void *)(sorter->rows.bytes + sorter->rows.size);
    struct row_format format = sorter->answer->output->format;
    if (sorter->rows.size && row_before(sorter->order, format, first - format.limbs, first))
        sorter->ends.size -= sizeof(u64);
    if (area_push(sorter->answer->store, &sorter->ends, (sorter->rows.size + size) / sizeof *first,
                  error))
        sorter->rows.size += size;
}

void sorter_add(struct sorter *sorter, struct device *device, struct buffer *rows, u32 count)
{
    struct store *store = sorter->answer->store;
    struct area *area = &sorter->rows;
    u64 size = count * row_bytes(sorter->answer->output->format);
    u64 step = clamp64(store->window / 2, STORE_STRIDE, 64 * MIB);
    mutex_lock(&sorter->answer->monitor->lock);
    bool room = device_ok(device) && area_reserve(store, area, size, &device->error);
    for (u64 at = 0; room && at < size; at += step) {
        buffer_read(device, rows, at, min64(step, size - at), area->bytes + area->size + at);
        store_trim(store);
    }
    if (device_ok(device))
        end_run(sorter, size, &device->error);
    mutex_unlock(&sorter->answer->monitor->lock);
}

struct run_cursor {
    const struct row *next;
    const struct row *end;
};

static bool cursor_before(const void *x, const void *y, const void *context)
{
    const struct sorter *sorter = context;
    return row_before(sorter->order, sorter->answer->output->format,
                      ((const struct run_cursor *)x)->next, ((const struct run_cursor *)y)->next);
}

static void merge(struct sorter *sorter, struct run_cursor *heap, size_t count,
                  struct consumer consumer)
{
    const struct heap_order order = {sizeof *heap, cursor_before, sorter};
    const struct row *rows = (const struct row *)(void *)sorter->rows.bytes;
    u32 limbs = sorter->answer->output->format.limbs;
    const u64 *ends = area_numbers(&sorter->ends);
    for (size_t i = 0; i < count; i++)
        heap_push(order, heap, i,
                  &(struct run_cursor){rows + (i ? ends[i - 1] : 0), rows + ends[i]});
    for (size_t walked = 0; count && monitor_ok(sorter->answer->monitor);) {
        struct row chunk[CHUNK_ROWS];
        size_t taken = 0;
        size_t merged = 0;
        for (; taken + limbs <= CHUNK_ROWS && count; merged++) {
            struct run_cursor first = heap[0];
            for (u32 limb = 0; limb < limbs; limb++)
                chunk[taken++] = *first.next++;
            if (first.next == first.end)
                first = heap[--count];
            heap_replace_first(order, heap, count, &first);
        }
        consumer.take(consumer.context, chunk, merged, NULL);
        store_walked(sorter->answer->store, &walked, sizeof chunk);
    }
}

void sorter_drain(struct sorter *sorter, struct consumer consumer)
{
    size_t runs = sorter->ends.size / sizeof(u64);
    struct run_cursor *heap = calloc(runs + 1, sizeof *heap);
    if (heap)
        merge(sorter, heap, runs, consumer);
    else
        error_no_memory(&sorter->answer->monitor->error);
    free(heap);
    sorter_clear(sorter);
}

void sorter_clear(struct sorter *sorter)
{
    area_free(sorter->answer->store, &sorter->rows);
    area_free(sorter->answer->store, &sorter->ends);
}
