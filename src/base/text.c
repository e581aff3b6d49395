#include "base/text.h"

#include "base/store.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static bool make_room(struct text *text, size_t length)
{
    if (!text->failed)
        text->failed = !array_reserve(&text->bytes, &text->capacity, text->length + length + 1, 1);
    return !text->failed;
}

void text_add(struct text *text, const void *bytes, size_t length)
{
    if (!make_room(text, length))
        return;
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!make_room(text, length))
        return;
    va_start(arguments, format);
    (void)vsnprintf(text->bytes + text->length, length + 1, format, arguments);
    va_end(arguments);
    text->length += length;
}

void text_add_json(struct text *text, const char *bytes, size_t length)
{
    text_add(text, "\"", 1);
    for (const char *c = bytes; length > 0; c++, length--) {
        if (*c == '"' || *c == '\\' || (unsigned char)*c < ' ')
            text_format(text, "\\u%04x", (unsigned)*c);
        else
            text_add(text, c, 1);
    }
    text_add(text, "\"", 1);
}

void text_add_json_string(struct text *text, const char *string)
{
    text_add_json(text, string, strlen(string));
}

void text_add_decimal(struct text *text, double number, int decimals)
{
    uint64_t unit = 1;
    for (int i = 0; i < decimals; i++)
        unit *= 10;
    uint64_t units = (uint64_t)((number < 0 ? -number : number) * (double)unit + 0.5);
    text_format(text, "%s%" PRIu64 ".%0*" PRIu64, number < 0 && units ? "-" : "", units / unit,
                decimals, units % unit);
}
