/* Borrowed text. */
#ifndef SSJOIN_BASE_SPAN_H
#define SSJOIN_BASE_SPAN_H

#include <string.h>

#include "ssjoin.h"

struct span {
    const char *bytes;
    size_t size;
};

static inline bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline bool span_is(struct span span, const char *text)
{
    return span.size == strlen(text) && memcmp(span.bytes, text, span.size) == 0;
}

/* The same but for the case of ASCII letters. */
static inline bool span_is_any_case(struct span span, const char *text)
{
    for (size_t i = 0; i < span.size; i++, text++) {
        int lower = *text | 0x20;
        if (!*text || (lower >= 'a' && lower <= 'z' ? (span.bytes[i] | 0x20) != lower
                                                    : span.bytes[i] != *text))
            return false;
    }
    return !*text;
}

/* Without spaces and control characters at its ends. */
static inline struct span span_trim(struct span span)
{
    while (span.size && (unsigned char)span.bytes[span.size - 1] <= ' ')
        span.size--;
    while (span.size && (unsigned char)*span.bytes <= ' ')
        span = (struct span){span.bytes + 1, span.size - 1};
    return span;
}

/* Whether it is one of the words, but for blanks around it. */
static inline bool span_is_among(struct span span, ssjoin_names words)
{
    span = span_trim(span);
    for (uint32_t i = 0; i < words.count && span.size; i++)
        if (words.items[i][0] == *span.bytes && span_is(span, words.items[i]))
            return true;
    return false;
}

static inline struct span column_string(const ssjoin_column *column, uint64_t record)
{
    uint64_t start = column->offsets[record];
    return (struct span){column->bytes + start, column->offsets[record + 1] - column->gap - start};
}

#endif
