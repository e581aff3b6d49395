/* Finding bytes sixteen at a time. */
#ifndef IO_SCAN_H
#define IO_SCAN_H

#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define SCAN_WIDTH 16

/* Bit i is set if at[i] is `byte`. */
static inline unsigned scan_equal(const char *at, char byte)
{
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)));
#else
    unsigned mask = 0;
    for (unsigned i = 0; i < SCAN_WIDTH; i++)
        mask |= (unsigned)(at[i] == byte) << i;
    return mask;
#endif
}

/* Bit i is set if at[i] is NUL or not ASCII. */
static inline unsigned scan_unusual(const char *at)
{
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    return (unsigned)_mm_movemask_epi8(_mm_cmplt_epi8(bytes, _mm_set1_epi8(1)));
#else
    unsigned mask = 0;
    for (unsigned i = 0; i < SCAN_WIDTH; i++)
        mask |= (unsigned)((signed char)at[i] < 1) << i;
    return mask;
#endif
}

/* The first of three bytes, or `end`. */
static inline const char *scan_find(const char *at, const char *end, char a, char b, char c)
{
    for (; end - at >= SCAN_WIDTH; at += SCAN_WIDTH) {
        unsigned mask = scan_equal(at, a) | scan_equal(at, b) | scan_equal(at, c);
        if (mask)
            return at + __builtin_ctz(mask);
    }
    while (at < end && *at != a && *at != b && *at != c)
        at++;
    return at;
}

static inline const char *scan_line_end(const char *at, const char *end)
{
    return scan_find(at, end, '\n', '\r', '\r');
}

/* Steps over the LF, CR or CRLF at `at`. */
static inline const char *scan_next_line(const char *at, const char *end)
{
    if (at == end)
        return end;
    return at + (at[0] == '\r' && end - at > 1 && at[1] == '\n' ? 2 : 1);
}

#endif
