/* Arrays on the device: fill, scan and sort. */
#ifndef SSJOIN_DEVICE_PRIMITIVES_H
#define SSJOIN_DEVICE_PRIMITIVES_H

#include "device/launch.h"

static inline struct buffer *words_new(struct device *device, u64 count)
{
    return buffer_new(device, count, sizeof(u32));
}

void words_fill(struct device *device, struct buffer *words, u64 first, u64 last, u32 value);
struct buffer *words_zeroed(struct device *device, u64 count);

/* table[indexes[i]], for each i below `count`. */
struct buffer *words_gathered(struct device *device, struct buffer *table, struct buffer *indexes,
                              u64 count);

/* Replaces *words by those that `order` picks from them. */
void words_reorder(struct device *device, struct buffer **words, struct buffer *order, u64 count);

/* Reads the first `count` words, or zeros if the device has failed. */
void words_read(struct device *device, struct buffer *words, u64 count, u32 *out);

/* `count` elements of `words` words, then PADDING more that may be read but hold anything. */
struct buffer *padded_new(struct device *device, u64 count, u32 words);

/* Exclusive sums in place. The buffer has room for one more, which gets the total. */
void scan32(struct device *device, struct buffer *values, u32 count);
void scan64(struct device *device, struct buffer *values, u32 count);

/* Sorts by the low `bits` of the keys, stably, and replaces both buffers. If *values is NULL, each
 * key's value is its index. */
typedef void sort_fn(struct device *device, struct buffer **keys, struct buffer **values, u32 count,
                     u32 bits);
sort_fn sort_by_key;

/* The two that it chooses from. This one's time grows with the square of `count`. */
sort_fn sort_few;
sort_fn sort_by_digits;

#endif
