#ifndef IO_ENCODING_H
#define IO_ENCODING_H

#include "base/error.h"

/* Fails unless inputs can be read in the encoding of this name, which may be NULL. */
bool encoding_check(const char *name, ssjoin_error *error);

#endif
