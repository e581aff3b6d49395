/* Errors are sticky: the first one stays, and later steps see it and do nothing. */
#ifndef SSJOIN_BASE_ERROR_H
#define SSJOIN_BASE_ERROR_H

#include "ssjoin.h"

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

/* Each records an error unless there is one already, and returns false. */
bool error_set(ssjoin_error *error, ssjoin_status status, const char *format, ...) PRINTF_LIKE(3);
bool error_no_memory(ssjoin_error *error);
bool error_copy(ssjoin_error *to, const ssjoin_error *from);

/* Where messages for the user go. */
struct messenger {
    ssjoin_message_fn *call; /* may be NULL */
    void *user;
};

void message(const struct messenger *to, ssjoin_message_kind kind, const char *format, ...)
    PRINTF_LIKE(3);

#endif
