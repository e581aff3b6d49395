/* Built programs on disk. Whatever goes wrong here only costs a build, so nothing is reported. */
#ifndef SSJOIN_DEVICE_CACHE_H
#define SSJOIN_DEVICE_CACHE_H

#include <stddef.h>

/* The folder for `cache_dir` of ssjoin_context_options, to be freed, or NULL for none. */
char *cache_directory(const char *requested);

/* The bytes stored under `key`, to be freed, or NULL if they are missing or damaged. */
unsigned char *cache_load(const char *directory, const char *key, size_t *size);

/* Readers see the old entry or the new one, never a part. */
void cache_store(const char *directory, const char *key, const unsigned char *bytes, size_t size);

#endif
