#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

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

void message(const struct messenger *to, ssjoin_message_kind kind, const char *format, ...)
{
    if (!to->call)
        return;
    char text[sizeof((ssjoin_error *)NULL)->message + 256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    to->call(to->user, kind, text);
}
