#include "search/weighted.h"

#include <math.h>

#include "device/primitives.h"

#define SAMPLED_SETS 64

/* Rounding down loses half a bit of each token, and too many bits fill the signature. */
#define BITS_PER_SET 150.0
#define LEAST_BITS_PER_TOKEN 1.5
#define MOST_BITS_PER_TOKEN 3.0

u32 weight_unit(struct device *device, const struct corpus *corpus)
{
    struct set sets[SAMPLED_SETS] = {0};
    struct amount squares[SAMPLED_SETS] = {0};
    u64 count = min64(corpus->sets.count, SAMPLED_SETS);
    u64 first = (corpus->sets.count - count) / 2; /* those of middling size */
    buffer_read(device, corpus->sets.at, first * sizeof *sets, count * sizeof *sets, sets);
    buffer_read(device, corpus->vectors.squares, first * sizeof *squares, count * sizeof *squares,
                squares);
    double sum = 1;
    double tokens = 1;
    for (u32 i = 0; i < count; i++) {
        sum += amount_float(squares[i]);
        tokens += sets[i].size;
    }
    double bits = fmin(BITS_PER_SET * (double)count / tokens, MOST_BITS_PER_TOKEN);
    return (u32)fmin(1 + sum / tokens / fmax(bits, LEAST_BITS_PER_TOKEN), UINT32_MAX);
}

struct buffer *order_by_level(struct device *device, const struct set_listing *listing,
                              struct entries *entries, struct buffer *owners, struct buffer *marks)
{
    struct buffer *keys = words_new(device, entries->count);
    struct buffer *order = NULL;
    FOR_ITEMS(device, copy, entries->count, .in = marks, .addend = 0, .place = 0, .out = keys);
    sort_by_key(device, &keys, &order, entries->count, bit_length(WEIGHT_LEVELS - 1));
    if (listing->sets.blocks) {
        FOR_ITEMS(device, list_entry_blocks, entries->count, .listing = *listing, .order = order,
                  .owners = owners, .keys = keys);
        sort_by_key(device, &keys, &order, entries->count, 32);
    }
    buffer_free(device, &keys);
    words_reorder(device, &entries->keys, order, entries->count);
    return order;
}
