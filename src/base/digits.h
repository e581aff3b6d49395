/* Numbers as text, fast. Each function returns the end of what it wrote, and adds no NUL. */
#ifndef SSJOIN_BASE_DIGITS_H
#define SSJOIN_BASE_DIGITS_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define DIGITS_MAX 32 /* the room that either function needs */

static inline void digits_pair(char *out, uint64_t below_100)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    out[0] = pairs[2 * below_100];
    out[1] = pairs[2 * below_100 + 1];
}

static inline char *digits_integer(char *out, uint64_t value)
{
    char *end = out + 1;
    for (uint64_t power = 10; value >= power && end - out < 20; power *= 10)
        end++;
    char *at = end;
    for (; value >= 100; value /= 100) {
        at -= 2;
        digits_pair(at, value % 100);
    }
    if (value >= 10)
        digits_pair(out, value);
    else
        *out = (char)('0' + value);
    return end;
}

/* With commas, as in 1,234,567. This one ends in a NUL, and returns `text`. */
static inline const char *digits_grouped(char text[DIGITS_MAX], uint64_t value)
{
    char digits[DIGITS_MAX] = {0};
    const char *end = digits_integer(digits, value);
    char *out = text;
    for (const char *at = digits; at < end; at++) {
        if (at > digits && (end - at) % 3 == 0)
            *out++ = ',';
        *out++ = *at;
    }
    *out = '\0';
    return text;
}

/* Exactly as printf's "%.6f", for values from 0 to 10^20. */
static inline char *digits_similarity(char *out, double value)
{
    /* Below 1,000 the product is off by less than 10^-7, which matters only that near a tie. */
    if (value >= 0 && value < 1000) {
        double scaled = value * 1e6;
        uint32_t millionths = (uint32_t)scaled;
        double rest = scaled - millionths;
        if (rest < 0.499999 || rest > 0.500001) {
            millionths += rest > 0.5;
            out = digits_integer(out, millionths / 1000000);
            *out = '.';
            digits_pair(out + 1, millionths / 10000 % 100);
            digits_pair(out + 3, millionths / 100 % 100);
            digits_pair(out + 5, millionths % 100);
            return out + 7;
        }
    }
    (void)snprintf(out, DIGITS_MAX, "%.6f", value);
    return out + strlen(out);
}

#endif
