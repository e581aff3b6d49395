/* Memory straight from the system, and temporary files. */
#ifndef SSJOIN_BASE_PAGES_H
#define SSJOIN_BASE_PAGES_H

#include "base/error.h"

/* Zeroed memory that costs nothing until touched, in huge pages if it is large. NULL on failure. */
void *pages_allocate(size_t size);
void pages_free(void *pages, size_t size);

/* $TMPDIR, else /tmp. */
const char *temp_default_directory(void);

/* Opens a file that has no name, so that nothing is left behind. Returns -1 on failure. */
int temp_file_open(const char *directory, ssjoin_error *error);

/* Records that a temporary file failed with `number` (an errno), and returns false. */
bool temp_file_failed(const char *directory, int number, ssjoin_error *error);

/* All of the bytes, or false with errno set. */
bool file_write_at(int file, const void *bytes, uint64_t size, uint64_t offset);

#endif
