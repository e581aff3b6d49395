#ifndef IO_ENCODING_H
#define IO_ENCODING_H

#include <stdbool.h>

/* Whether inputs can be read in the encoding of this name. */
bool encoding_is_known(const char *name);

#endif
