/* A string that grows. Start it zeroed, look at `failed` once at the end, and free `bytes`. */
#ifndef SSJOIN_BASE_TEXT_H
#define SSJOIN_BASE_TEXT_H

#include "base/error.h"

struct text {
    char *bytes; /* ends in a NUL once anything was added */
    size_t length;
    size_t capacity;
    bool failed;
};

void text_add(struct text *text, const void *bytes, size_t length);
void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_add_json(struct text *text, const char *bytes, size_t length); /* as a string */
void text_add_json_string(struct text *text, const char *string);

/* printf's decimals would follow the program's locale. For 1 to 9 of them. */
void text_add_decimal(struct text *text, double number, int decimals);

#endif
