/* Logarithms and powers that give the same bits everywhere, as those of libm do not. They use only
 * operations that IEEE 754 rounds exactly, and the build forbids fusing those. Evidence is in bits,
 * so the base is 2. */
#ifndef SSJOIN_LINK_ARITHMETIC_H
#define SSJOIN_LINK_ARITHMETIC_H

#include <math.h>

#include "base/util.h"

#define LN_2 0.6931471805599453

static inline double lesser(double x, double y)
{
    return x < y ? x : y;
}

static inline double greater(double x, double y)
{
    return x > y ? x : y;
}

static inline double within(double x, double low, double high)
{
    return greater(lesser(x, high), low);
}

/* Of a normal number above 0, to seven digits. */
static inline double log_2(double x)
{
    u64 bits;
    memcpy(&bits, &x, sizeof bits);
    int exponent = (int)(bits >> 52) - 1023;
    bits = (bits & (((u64)1 << 52) - 1)) | (u64)1023 << 52;
    memcpy(&x, &bits, sizeof x);
    double t = (x - 1) / (x + 1);
    double s = t * t;
    double series = 1 + s * (1. / 3 + s * (1. / 5 + s * (1. / 7 + s * (1. / 9 + s * (1. / 11)))));
    return exponent + t * series * (2 / LN_2);
}

/* To seven digits, and held between 2 to the -500 and to the 500. */
static inline double exp_2(double x)
{
    x = within(x, -500, 500);
    int whole = (int)(x + 1023.5);
    double t = (x - (whole - 1023)) * LN_2;
    u64 bits = (u64)whole << 52;
    memcpy(&x, &bits, sizeof x);
    return x * (1 + t * (1 + t * (1. / 2 +
                                  t * (1. / 6 + t * (1. / 24 + t * (1. / 120 + t * (1. / 720)))))));
}

static inline double probability_of(double log_odds)
{
    return 1 / (1 + exp_2(-log_odds));
}

static inline double log_odds_of(double probability)
{
    return log_2(probability / (1 - probability));
}

/* Nearly x / 4 for a few bits, and logarithmic for many, of which each says less: asinh(x / 4). */
static inline double tempered(double bits)
{
    double x = fabs(bits) / 4;
    return copysign(LN_2 * log_2(x + sqrt(x * x + 1)), bits);
}

#endif
