#include "base/temp_file.h"

#include <errno.h>

#include "platform/file.h"

bool temp_file_failed(const char *directory, int number, ssjoin_error *error)
{
    char reason[ERROR_REASON_SIZE];
    return error_set(error, SSJOIN_ERROR_IO,
                     "cannot use a temporary file in %s: %s; set TMPDIR to another folder, or "
                     "raise the memory limit",
                     directory, error_reason(number, reason));
}

int temp_file_open(const char *directory, ssjoin_error *error)
{
    int file = file_open_temporary(directory);
    if (file < 0)
        temp_file_failed(directory, errno, error);
    return file;
}
