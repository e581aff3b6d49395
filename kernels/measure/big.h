/* Whole numbers of many digits, for the few comparisons that 128 bits cannot settle. */
#ifndef SSJOIN_MEASURE_BIG_H
#define SSJOIN_MEASURE_BIG_H

#include "types.h"

#ifdef __OPENCL_VERSION__
#define BIG_LIMBS 10 /* two amounts and two words of 64 bits, multiplied */
#else
#define BIG_LIMBS 32 /* the square of a threshold's longest part, times 64 bits */
#endif

struct big {
    u32 limbs[BIG_LIMBS]; /* the lowest first */
};

INLINE struct big big_of(u64 value)
{
    struct big big = {{(u32)value, (u32)(value >> 32)}};
    return big;
}

/* x * y + addend */
INLINE struct big big_product(struct big x, struct big y, u64 addend)
{
    struct big sum = big_of(addend);
    ROLLED
    for (u32 i = 0; i < BIG_LIMBS; i++) {
        u64 carry = 0;
        ROLLED
        for (u32 j = 0; y.limbs[i] && i + j < BIG_LIMBS; j++) {
            carry += (u64)x.limbs[j] * y.limbs[i] + sum.limbs[i + j];
            sum.limbs[i + j] = (u32)carry;
            carry >>= 32;
        }
    }
    return sum;
}

/* The sign of x - y. */
INLINE int big_compare(struct big x, struct big y)
{
    ROLLED
    for (u32 i = BIG_LIMBS; i-- > 0;)
        if (x.limbs[i] != y.limbs[i])
            return x.limbs[i] < y.limbs[i] ? -1 : 1;
    return 0;
}

/* The next binary digit of *rest / den, which is at most 1. */
INLINE u32 big_next_digit(struct big *rest, struct big den)
{
    struct big less;
    u32 carry = 0;
    u32 borrow = 0;
    ROLLED
    for (u32 i = 0; i < BIG_LIMBS; i++) {
        u32 twice = rest->limbs[i] << 1 | carry;
        u64 difference = (u64)twice - den.limbs[i] - borrow;
        carry = rest->limbs[i] >> 31;
        borrow = (u32)(difference >> 63);
        rest->limbs[i] = twice;
        less.limbs[i] = (u32)difference;
    }
    if (!borrow)
        *rest = less;
    return !borrow;
}

#endif
