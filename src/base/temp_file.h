#ifndef SSJOIN_BASE_TEMP_FILE_H
#define SSJOIN_BASE_TEMP_FILE_H

#include "base/error.h"

/* Opens a file that leaves nothing behind. Returns -1 on failure. */
int temp_file_open(const char *directory, ssjoin_error *error);

/* Records that a temporary file failed with `number` (an errno), and returns false. */
bool temp_file_failed(const char *directory, int number, ssjoin_error *error);

#endif
