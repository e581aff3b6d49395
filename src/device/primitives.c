#include "device/primitives.h"

#define MAX_SCAN_LEVELS 33

void words_fill(struct device *device, struct buffer *words, u64 first, u64 last, u32 value)
{
    FOR_RANGE(device, fill, first, last, 1, .out = words, .value = value);
}

struct buffer *words_zeroed(struct device *device, u64 count)
{
    struct buffer *words = words_new(device, count);
    words_fill(device, words, 0, count, 0);
    return words;
}

struct buffer *words_gathered(struct device *device, struct buffer *table, struct buffer *indexes,
                              u64 count)
{
    struct buffer *out = words_new(device, count);
    FOR_ITEMS(device, gather, count, .table = table, .indexes = indexes, .out = out);
    return out;
}

void words_read(struct device *device, struct buffer *words, u64 count, u32 *out)
{
    buffer_read(device, words, 0, count * sizeof(u32), out);
    if (!device_ok(device))
        memset(out, 0, count * sizeof(u32));
}

struct buffer *padded_new(struct device *device, u64 count, u32 words)
{
    if ((count + PADDING) * words > UINT32_MAX - device_width(device) * (u64)4096)
        device_out_of_memory(device, "an array outgrew 32-bit offsets");
    struct buffer *array = words_new(device, (count + PADDING) * words);
    words_fill(device, array, count * words, (count + PADDING) * words, 0);
    return array;
}

static void scan(struct device *device, struct buffer *values, u32 count, bool wide)
{
    u32 group = device->tuning.group;
    u32 block = group * device->tuning.scan_items;
    struct buffer *levels[MAX_SCAN_LEVELS + 1] = {values};
    u32 counts[MAX_SCAN_LEVELS] = {count};
    u32 level = 0;
    /* The last block's sum is not needed for any base, which leaves its place for the total. */
    for (; counts[level] >= block; level++) {
        counts[level + 1] = counts[level] / block;
        levels[level + 1] = buffer_new(device, counts[level + 1] + 1, wide ? 8 : 4);
        u64 items = (counts[level + 1] + (u64)1) * group;
        if (wide)
            LAUNCH(device, scan_reduce_u64, items, .values = levels[level], .count = counts[level],
                   .sums = levels[level + 1]);
        else
            LAUNCH(device, scan_reduce_u32, items, .values = levels[level], .count = counts[level],
                   .sums = levels[level + 1]);
    }
    do {
        u64 items = (counts[level] / block + (u64)1) * group;
        if (wide)
            LAUNCH(device, scan_blocks_u64, items, .values = levels[level], .count = counts[level],
                   .bases = levels[level + 1]);
        else
            LAUNCH(device, scan_blocks_u32, items, .values = levels[level], .count = counts[level],
                   .bases = levels[level + 1]);
        buffer_free(device, &levels[level + 1]);
    } while (level-- > 0);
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

void sort_by_key(struct device *device, struct buffer **keys, struct buffer **values, u32 count,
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
