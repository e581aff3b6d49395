/* UTF-8, a character at a time. */
#ifndef SSJOIN_BASE_UNICODE_H
#define SSJOIN_BASE_UNICODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UNICODE_REPLACEMENT 0xfffdU

static inline bool unicode_continues(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static inline bool unicode_is_surrogate(uint32_t code)
{
    return code >= 0xd800 && code <= 0xdfff;
}

/* The characters that a terminal acts on. */
static inline bool unicode_is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

/* Reads the character at `at`, which is before `end`, and returns its size. If it is malformed,
 * returns 0 and gives the first byte as its code. */
static inline size_t unicode_read(const char *at, const char *end, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t first = (unsigned char)*at;
    *code = first;
    if (first < 0x80)
        return 1;
    size_t size = 2U + (first >= 0xe0) + (first >= 0xf0);
    if (first < 0xc2 || first > 0xf4 || (size_t)(end - at) < size)
        return 0;
    uint32_t value = first & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!unicode_continues(at[i]))
            return 0;
        value = value << 6 | ((unsigned char)at[i] & 0x3fU);
    }
    if (value < smallest[size] || value > 0x10ffff || unicode_is_surrogate(value))
        return 0;
    *code = value;
    return size;
}

/* The same, but a malformed byte is a character of its own. */
static inline uint32_t unicode_next(const char **at, const char *end)
{
    uint32_t code = 0;
    size_t size = unicode_read(*at, end, &code);
    *at += size ? size : 1;
    return code;
}

/* Writes up to four bytes, and returns their end. */
static inline char *unicode_write(char *out, uint32_t code)
{
    static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned more = 0U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(lead[more] | code >> (6 * more));
    while (more-- > 0)
        *out++ = (char)(0x80 | (code >> (6 * more) & 0x3f));
    return out;
}

#endif
