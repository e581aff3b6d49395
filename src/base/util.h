/* Small arithmetic, and the clock. */
#ifndef SSJOIN_BASE_UTIL_H
#define SSJOIN_BASE_UTIL_H

#include <string.h>

#include "platform/process.h"
#include "types.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((u64)1024)
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)

static inline u64 min64(u64 x, u64 y)
{
    return x < y ? x : y;
}

static inline u64 max64(u64 x, u64 y)
{
    return x > y ? x : y;
}

/* `low` wins over `high`. */
static inline u64 clamp64(u64 x, u64 low, u64 high)
{
    return max64(min64(x, high), low);
}

static inline u64 round_up(u64 x, u64 step)
{
    return divide_up(x, step) * step;
}

static inline u64 power_of_two_up(u64 x)
{
    return x ? (u64)1 << bit_length(x - 1) : 1;
}

static inline u64 power_of_two_down(u64 x)
{
    return x ? (u64)1 << (bit_length(x) - 1) : 1;
}

static inline u64 mix64(u64 x)
{
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return x ^ x >> 31;
}

/* For hash tables and for noticing damage; not against forgery. */
static inline u64 hash_bytes(const void *bytes, size_t size, u64 seed)
{
    u64 hash = mix64(seed + size);
    size_t i = 0;
    for (u64 word; i + sizeof word <= size; i += sizeof word) {
        memcpy(&word, (const u8 *)bytes + i, sizeof word);
        hash = mix64(hash ^ word);
    }
    u64 tail = 0;
    for (; i < size; i++)
        tail = tail << 8 | ((const u8 *)bytes)[i];
    return mix64(hash ^ tail);
}

/* How many of some rising numbers are at most `most`. */
static inline size_t count_up_to(const u32 *numbers, size_t count, u32 most)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (numbers[middle] <= most)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* For a loop that counts bits, since x86-64 does not promise the instruction. */
#ifdef __x86_64__
#define COUNTS_BITS __attribute__((target("popcnt"), flatten))
#else
#define COUNTS_BITS
#endif

/* memcpy that returns the end of the copy. */
static inline char *copy_bytes(char *to, const void *from, size_t size)
{
    return (char *)memcpy(to, from, size) + size;
}

#endif
