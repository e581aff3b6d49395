/* What the two fuzz targets for inputs share. */
#ifndef FUZZ_READING_H
#define FUZZ_READING_H

#include "io/input.h"

/* The first two bytes choose the options, and the rest is the file. Aborts if a file that is
 * accepted breaks a promise of the reader or the writers. */
void fuzz_reading(const uint8_t *data, size_t size, enum file_format format);

#endif
