#include "device/primitives.h"

#include "device/driver.h"

#define FEW_COMPARISONS 4096 /* for each work-item of the device; a radix pass takes as long */
/* A GPU's work-items each zero this many in the time of a launch, so small arrays are cut from such
 * a stock. */
#define ZEROED_WORDS 16

void words_fill(struct device *device, struct buffer *words, u64 first, u64 last, u32 value)
{
    FOR_RANGE(device, fill, first, last, 1, .out = words, .value = value);
}

struct buffer *words_zeroed(struct device *device, u64 count)
{
    struct buffer **zeros = &device->driver->arena.zeros;
    u64 stock = min64(ZEROED_WORDS * (u64)device_width(device),
                      min64(device_free_bytes(device), device->limits.max_allocation) / 1024);
    bool stocked = device->tuning.group > 1 && !device->limits.simulator && count + KIB < stock / 2;
    struct buffer *words =
        stocked && *zeros ? buffer_cut(device, *zeros, count, sizeof(u32)) : NULL;
    if (words)
        return words;
    words = words_new(device, stocked ? stock : count);
    words_fill(device, words, 0, stocked ? stock : count, 0);
    if (!stocked)
        return words;
    buffer_free(device, zeros);
    *zeros = words;
    return words ? buffer_cut(device, words, count, sizeof(u32)) : NULL;
}

struct buffer *words_gathered(struct device *device, struct buffer *table, struct buffer *indexes,
                              u64 count)
{
    struct buffer *out = words_new(device, count);
    FOR_ITEMS(device, gather, count, .table = table, .indexes = indexes, .out = out);
    return out;
}

void words_reorder(struct device *device, struct buffer **words, struct buffer *order, u64 count)
{
    struct buffer *ordered = words_gathered(device, *words, order, count);
    buffer_free(device, words);
    *words = ordered;
}

void words_read(struct device *device, struct buffer *words, u64 count, u32 *out)
{
    buffer_read(device, words, 0, count * sizeof(u32), out);
    if (!device_ok(device))
        memset(out, 0, count * sizeof(u32));
}

struct buffer *padded_new(struct device *device, u64 count, u32 words)
{
    if ((count + PADDING) * words > most_items(&device->limits, device->tuning.group))
        device_out_of_memory(device, "an array outgrew 32-bit offsets");
    struct buffer *array = words_new(device, (count + PADDING) * words);
    if (device->limits.simulator)
        words_fill(device, array, count * words, (count + PADDING) * words, 0);
    return array;
}

static void scan(struct device *device, struct buffer *values, u32 count, bool wide)
{
    u32 block = device->tuning.group * device->tuning.scan_items;
    u32 blocks = count / block;
    u64 items = (blocks + (u64)1) * device->tuning.group;
    /* The last block's sum is not needed for any base, which leaves its place for the total. */
    struct buffer *sums = blocks ? buffer_new(device, blocks + 1, wide ? 8 : 4) : NULL;
    if (blocks && wide)
        LAUNCH(device, scan_reduce_u64, items, .values = values, .count = count, .sums = sums);
    else if (blocks)
        LAUNCH(device, scan_reduce_u32, items, .values = values, .count = count, .sums = sums);
    if (blocks >= block)
        scan(device, sums, blocks, wide);
    if (wide)
        LAUNCH(device, scan_blocks_u64, items, .values = values, .count = count, .bases = sums);
    else
        LAUNCH(device, scan_blocks_u32, items, .values = values, .count = count, .bases = sums);
    buffer_free(device, &sums);
}

void scan32(struct device *device, struct buffer *values, u32 count)
{
    scan(device, values, count, false);
}

void scan64(struct device *device, struct buffer *values, u32 count)
{
    scan(device, values, count, true);
}

static void swap(struct buffer **x, struct buffer **y)
{
    struct buffer *kept = *x;
    *x = *y;
    *y = kept;
}

void sort_few(struct device *device, struct buffer **keys, struct buffer **values, u32 count,
              u32 bits)
{
    struct buffer *sorted_keys = words_new(device, count);
    struct buffer *sorted_values = words_new(device, count);
    LAUNCH(device, sort_few, divide_up(count, FEW_KEYS) * device->tuning.group, .count = count,
           .mask = (u32)(((u64)1 << bits) - 1), .keys = *keys, .values = *values,
           .keys_out = sorted_keys, .values_out = sorted_values);
    BUFFERS_FREE(device, keys, values);
    *keys = sorted_keys;
    *values = sorted_values;
}

void sort_by_digits(struct device *device, struct buffer **keys, struct buffer **values, u32 count,
                    u32 bits)
{
    u32 group = device->tuning.group;
    u32 passes = (u32)divide_up(max64(bits, 1), device->tuning.radix_bits);
    u32 digit_bits = (u32)divide_up(max64(bits, 1), passes);
    /* A chunk has several keys for each of its counters. */
    u64 least = max64((u64)4 << digit_bits, 2 * (u64)group);
    u32 chunk_size =
        (u32)round_up(max64(divide_up(count, device_width(device) / group), least), group);
    u32 chunks = (u32)divide_up(count, chunk_size);

    struct buffer *counts = words_new(device, ((u64)chunks << digit_bits) + 1);
    struct buffer *next_keys = words_new(device, count);
    struct buffer *next_values = NULL;
    for (u32 i = 0; i < passes; i++) {
        struct sort_pass pass = {count, chunks, chunk_size, i * digit_bits, (1U << digit_bits) - 1};
        if (!next_values)
            next_values = words_new(device, count);
        LAUNCH(device, histogram_digits, (u64)chunks * group, .pass = pass, .keys = *keys,
               .counts = counts);
        scan32(device, counts, chunks << digit_bits);
        LAUNCH(device, scatter, (u64)chunks * group, .pass = pass, .offsets = counts, .keys = *keys,
               .values = *values, .keys_out = next_keys, .values_out = next_values);
        swap(keys, &next_keys);
        swap(values, &next_values);
    }
    BUFFERS_FREE(device, &counts, &next_keys, &next_values);
}

void sort_by_key(struct device *device, struct buffer **keys, struct buffer **values, u32 count,
                 u32 bits)
{
    bool few = (u64)count * count <= device_width(device) * (u64)FEW_COMPARISONS;
    (few && !device->overrides.tiny ? sort_few : sort_by_digits)(device, keys, values, count, bits);
}
