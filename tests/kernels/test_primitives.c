/* The scan, histogram, scatter and array kernels against plain C, at awkward sizes. */
#include "support/support.h"

#define MAX_SIZES 16

/* 0, 1, and around a group, a scan's block, and a block of blocks. Returns how many. */
static u32 awkward_sizes(const struct device *device, u32 sizes[MAX_SIZES])
{
    u64 block = (u64)device->tuning.group * device->tuning.scan_items;
    u64 centres[] = {1, device->tuning.group, block, block * block, 5 * block + 7};
    u32 count = 0;
    for (size_t i = 0; i < COUNT_OF(centres); i++)
        for (u64 size = centres[i] - 1; size <= centres[i] + 1; size++)
            if (size < scaled(device, 5000000, 260))
                sizes[count++] = (u32)size;
    return count;
}

static void at_awkward_sizes(void **state, void (*check)(struct device *, u32, u64 *))
{
    u32 sizes[MAX_SIZES];
    u64 seed = 1;
    for (u32 i = 0, count = awkward_sizes(*state, sizes); i < count; i++) {
        check(*state, sizes[i], &seed);
        device_reset(*state, true);
    }
}

static u32 *random_words(u64 *seed, u32 count, u32 limit)
{
    u32 *words = allocate(count, sizeof(u32));
    for (u32 i = 0; i < count; i++)
        words[i] = random_below(seed, 1 + random_below(seed, limit));
    return words;
}

static void assert_words(struct device *device, struct buffer *buffer, const u32 *expected,
                         u32 count)
{
    u32 *found = from_device(device, buffer, count, sizeof(u32));
    assert_memory_equal(found, expected, count * sizeof(u32));
    free(found);
}

static void check_scans(struct device *device, u32 count, u64 *seed)
{
    u32 *narrow = random_words(seed, count, 500);
    u64 *wide = allocate(count, sizeof(u64));
    for (u32 i = 0; i < count; i++)
        wide[i] = (u64)narrow[i] << 30;
    struct buffer *narrow_sums = to_device(device, narrow, count, sizeof(u32));
    struct buffer *wide_sums = to_device(device, wide, count, sizeof(u64));
    scan32(device, narrow_sums, count);
    scan64(device, wide_sums, count);
    for (u32 i = 0, sum = 0; i <= count; i++) {
        u32 value = narrow[i];
        narrow[i] = sum;
        wide[i] = (u64)sum << 30;
        sum += value;
    }
    assert_words(device, narrow_sums, narrow, count + 1);
    assert_words(device, wide_sums, (const u32 *)wide, 2 * (count + 1));
    free(narrow);
    free(wide);
}

static void scans(void **state)
{
    at_awkward_sizes(state, check_scans);
}

static void check_histogram(struct device *device, u32 count, u64 *seed)
{
    u32 ids = 3 * (u32)min64(device->tuning.cache_slots, scaled(device, NONE, 100));
    u32 *tokens = random_words(seed, count, ids);
    u32 *expected = allocate(ids, sizeof(u32));
    for (u32 i = 0; i < count; i++) {
        if (i % 7 == 3)
            tokens[i] = NONE;
        else
            expected[tokens[i]]++;
    }
    struct buffer *counts = words_zeroed(device, ids);
    FOR_ITEMS(device, histogram_tokens, divide_up(count, HISTOGRAM_RUN), .count = count,
              .tokens = to_device(device, tokens, count, sizeof(u32)), .counts = counts);
    assert_words(device, counts, expected, ids);
    free(tokens);
    free(expected);
}

static void token_histogram(void **state)
{
    at_awkward_sizes(state, check_histogram);
}

/* The digit histogram, the scan and the scatter together; only a stable sort gives this order. */
static void check_sort(struct device *device, u32 count, u64 *seed)
{
    count = (u32)min64(count, 300001);
    u32 bits = 1 + random_below(seed, scaled(device, 31, 7));
    u32 *keys = random_words(seed, count, 1U << bits);
    u64 *pairs = allocate(count, sizeof(u64));
    for (u32 i = 0; i < count; i++)
        pairs[i] = (u64)keys[i] << 32 | i;
    qsort(pairs, count, sizeof(u64), compare_u64);
    struct buffer *sorted = to_device(device, keys, count, sizeof(u32));
    struct buffer *order = NULL;
    sort_by_key(device, &sorted, &order, count, bits);
    for (u32 half = 0; half < 2; half++) {
        for (u32 i = 0; i < count; i++)
            keys[i] = (u32)(pairs[i] >> 32 * half);
        assert_words(device, half ? sorted : order, keys, count);
    }
    free(keys);
    free(pairs);
}

static void radix_sort(void **state)
{
    at_awkward_sizes(state, check_sort);
}

static void check_arrays(struct device *device, u32 count, u64 *seed)
{
    count = (u32)min64(count, 100001);
    u32 *values = random_words(seed, count, 50);
    u32 *rotation = allocate(count, sizeof(u32));
    u32 *expected = allocate(count + 50, sizeof(u32));
    qsort(values, count, sizeof(u32), compare_u32);
    for (u32 i = 0; i < count; i++)
        rotation[i] = (i + 3) % count;
    struct buffer *in = to_device(device, values, count, sizeof(u32));
    struct buffer *indexes = to_device(device, rotation, count, sizeof(u32));
    struct buffer *out = words_zeroed(device, count + 50);

    FOR_ITEMS(device, copy, count, .in = in, .addend = 0, .place = 0, .out = out);
    assert_words(device, out, values, count);
    for (u32 i = 0; i < count; i++)
        expected[i] = values[rotation[i]];
    assert_words(device, words_gathered(device, in, indexes, count), expected, count);
    words_fill(device, indexes, count / 2, count, NONE);
    memset(rotation + count / 2, 0xFF, (count - count / 2) * sizeof(u32));
    assert_words(device, indexes, rotation, count);
    FOR_ITEMS(device, find_starts, 50, .keys = in, .count = count, .starts = out);
    for (u32 key = 0, i = 0; key < 50; expected[key++] = i)
        while (i < count && values[i] < key)
            i++;
    assert_words(device, out, expected, 50);
    free(values);
    free(rotation);
    free(expected);
}

static void arrays(void **state)
{
    at_awkward_sizes(state, check_arrays);
}

static void a_missing_array_fails_the_device(void **state)
{
    struct device *device = *state;
    FOR_ITEMS(device, gather, 1, .table = words_zeroed(device, 1), .indexes = NULL,
              .out = words_new(device, 1));
    assert_string_equal(device->error.message, "kernel gather was not given its indexes");
    device_recover(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scans),
        cmocka_unit_test(token_histogram),
        cmocka_unit_test(radix_sort),
        cmocka_unit_test(arrays),
        cmocka_unit_test(a_missing_array_fails_the_device),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
