/* Checks in parallel that bytes are UTF-8. */
#ifndef IO_UTF8_CHECK_H
#define IO_UTF8_CHECK_H

#include "base/span.h"
#include "io.h"

/* The offset of the first byte that is not, or the size. */
size_t utf8_find_invalid(struct io *io, struct span text);

#endif
