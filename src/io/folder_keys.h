/* The columns that a shard's folders stand for, as year=2020/ does in Hive's layout. */
#ifndef IO_FOLDER_KEYS_H
#define IO_FOLDER_KEYS_H

#include "cell.h"

#define MAX_FOLDER_KEYS 32

/* The cells lie in the shard's name. */
struct folder_keys {
    struct cell names[MAX_FOLDER_KEYS];
    struct cell values[MAX_FOLDER_KEYS];
    size_t count;
};

/* `shard_name` may be NULL. */
void folder_keys_read(struct folder_keys *keys, const char *shard_name);

/* The value of the key that has this name, or NULL. */
const struct cell *folder_keys_find(const struct folder_keys *keys, struct span name);

/* Removes the keys that the file has as columns of its own. */
void folder_keys_remove(struct folder_keys *keys, const struct cell *names, size_t count);

#endif
