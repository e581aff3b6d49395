/* Types and arithmetic that the host and the kernels share. Like every header in this folder, it is
 * valid as C11 and as OpenCL C. */
#ifndef SSJOIN_TYPES_H
#define SSJOIN_TYPES_H

/* A struct with ARRAY members holds buffers on the host, and pointers once a kernel is given it.
 * An OPTIONAL array may be NULL. */
#define OPTIONAL

#ifdef __OPENCL_VERSION__
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef long i64;
#define GLOBAL __global
#define ARRAY(type) GLOBAL type *
#define ROLLED _Pragma("unroll 1")
#ifdef SIMULATED
#define INLINE static /* Oclgrind 21.10 cannot run what its inliner emits */
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#else
#include <stdbool.h>
#include <stdint.h>
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int64_t i64;
typedef struct {
    u32 x, y;
} uint2;
typedef struct {
    int x, y;
} int2;
struct buffer;
#define GLOBAL
#define ARRAY(type) struct buffer *
#define ROLLED
#define INLINE static inline
#endif

#define NONE 0xFFFFFFFFU   /* no token, record or key; sorts last */
#define NO_ARRAY (~(u64)0) /* the offset of an OPTIONAL array that is NULL */
#define PADDING 32         /* elements past its end that a kernel may read of a padded array */

/* A whole number of up to 96 bits, with a float that is near it or derived from it. */
struct amount {
    u64 low;
    u32 high;
    float value;
};

INLINE u64 high_product(u64 x, u64 y)
{
#ifdef __OPENCL_VERSION__
    return mul_hi(x, y);
#else
    u64 middle = (x >> 32) * (u32)y + ((u64)(u32)x * (u32)y >> 32);
    u64 carry = (u64)(u32)x * (y >> 32) + (u32)middle;
    return (x >> 32) * (y >> 32) + (middle >> 32) + (carry >> 32);
#endif
}

/* w * x >= y * z, in 128 bits. */
INLINE bool product_reaches(u64 w, u64 x, u64 y, u64 z)
{
    if ((w | x | y | z) >> 32 == 0)
        return (u64)(u32)w * (u32)x >= (u64)(u32)y * (u32)z;
    u64 left = high_product(w, x);
    u64 right = high_product(y, z);
    return left != right ? left > right : w * x >= y * z;
}

INLINE void add_product(struct amount *sum, u64 x, u64 y)
{
    sum->low += x * y;
    sum->high += (sum->low < x * y) + ((x | y) >> 32 ? (u32)high_product(x, y) : 0);
}

INLINE float amount_float(struct amount x)
{
    return (float)x.high * 0x1P64F + (float)x.low;
}

/* The bits that it takes to write x. */
INLINE u32 bit_length(u64 x)
{
#ifdef __OPENCL_VERSION__
    return 64 - (u32)clz(x);
#else
    return x ? 64 - (u32)__builtin_clzll(x) : 0;
#endif
}

INLINE u32 bit_count(u64 x)
{
#ifdef __OPENCL_VERSION__
    return (u32)popcount(x);
#else
    return (u32)__builtin_popcountll(x);
#endif
}

INLINE u64 divide_up(u64 x, u64 y)
{
    return (x + y - 1) / y;
}

#endif
