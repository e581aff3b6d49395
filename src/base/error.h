/* Errors are sticky: the first one stays, and later steps see it and do nothing. */
#ifndef SSJOIN_BASE_ERROR_H
#define SSJOIN_BASE_ERROR_H

#include "platform/compiler.h"
#include "ssjoin.h"

/* Each records an error unless there is one already, and returns false. */
bool error_set(ssjoin_error *error, ssjoin_status status, const char *format, ...) PRINTF_LIKE(3);
bool error_no_memory(ssjoin_error *error);
bool error_copy(ssjoin_error *to, const ssjoin_error *from);

/* SSJOIN_ERROR_ARGUMENT: the fault lies in what was asked for, not in the data or the machine. */
#define error_misuse(error, ...) error_set(error, SSJOIN_ERROR_ARGUMENT, __VA_ARGS__)

/* Adds to the message of the error that was just recorded, as far as there is room. False. */
bool error_append(ssjoin_error *error, const char *format, ...) PRINTF_LIKE(2);

/* The same for any string that has `size` bytes of room. */
void message_append(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3);

#define ERROR_REASON_SIZE 128

/* Puts the system's words for an errno into `text`, and returns that. */
const char *error_reason(int number, char text[ERROR_REASON_SIZE]);

/* The room for a message, which may quote an error's. */
#define MESSAGE_SIZE (sizeof((ssjoin_error *)NULL)->message + 256)

/* Where messages for the user go. */
struct messenger {
    ssjoin_message_fn *call; /* may be NULL */
    void *user;
};

void message(const struct messenger *to, ssjoin_message_kind kind, const char *format, ...)
    PRINTF_LIKE(3);

#endif
