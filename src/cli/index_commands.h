/* The commands that take an index and no input. */
#ifndef CLI_INDEX_COMMANDS_H
#define CLI_INDEX_COMMANDS_H

#include "io/io.h"

/* Checks all of it first. */
bool index_info_print(const char *path, const ssjoin_request *request, struct io *io);

bool index_compact(const char *path, const ssjoin_request *request, struct io *io);

#endif
