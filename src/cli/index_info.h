#ifndef CLI_INDEX_INFO_H
#define CLI_INDEX_INFO_H

#include "io/io.h"

/* Checks an index, and prints a name and a value on each line. */
bool index_info_print(const char *path, struct io *io);

#endif
