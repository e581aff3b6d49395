/* What the build generates: the kernels' source, and the fold table of kernels/unicode.h. */
#ifndef SSJOIN_DEVICE_EMBEDDED_H
#define SSJOIN_DEVICE_EMBEDDED_H

#include <stdint.h>

extern const char portable_source[];
extern const char tensor_source[];

extern const char unicode_version[];
extern const uint32_t fold_table[];
extern const uint32_t fold_table_words;

#endif
