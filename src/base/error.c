#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "platform/process.h"

bool error_set(ssjoin_error *error, ssjoin_status status, const char *format, ...)
{
    if (error->status != SSJOIN_OK)
        return false;
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool error_no_memory(ssjoin_error *error)
{
    return error_set(error, SSJOIN_ERROR_MEMORY, "out of memory");
}

bool error_copy(ssjoin_error *to, const ssjoin_error *from)
{
    if (to->status == SSJOIN_OK)
        *to = *from;
    return false;
}

bool error_append(ssjoin_error *error, const char *format, ...)
{
    size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
    return false;
}

void message_append(char *text, size_t size, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

const char *error_reason(int number, char text[ERROR_REASON_SIZE])
{
    if (!system_describe_error(number, text, ERROR_REASON_SIZE))
        (void)snprintf(text, ERROR_REASON_SIZE, "error %d", number);
    return text;
}

void message(const struct messenger *to, ssjoin_message_kind kind, const char *format, ...)
{
    if (!to->call)
        return;
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    to->call(to->user, kind, text);
}
