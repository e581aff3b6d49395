/* Names in the file system. A function that fails sets errno. */
#ifndef SSJOIN_PLATFORM_PATH_H
#define SSJOIN_PLATFORM_PATH_H

#include <stdbool.h>

#define PATH_SIZE 4096

/* Turns any other separator of the system into a slash, the only one that the tree looks for. */
void path_use_slashes(char *path);

/* The full path of a file that exists, without links. */
bool path_resolve(const char *path, char resolved[PATH_SIZE]);

bool path_is_writable(const char *path);

/* A signal handler may call this. */
bool file_remove(const char *path);

/* It lacks the permission bits in `denied`. */
bool folder_make(const char *path, unsigned denied);

/* Only an empty one. */
bool folder_remove(const char *path);

/* Returns false to stop, and then errno is 0. */
typedef bool path_fn(void *user, const char *found);

/* Gives each name in a folder, but for . and .., in any order. */
bool folder_list(const char *path, path_fn *take, void *user);

/* Gives each path that a pattern of the system's shell matches, in any order. If there is none,
 * fails with ENOENT. A folder that cannot be read fails too, since it may hide some. */
bool path_match(const char *pattern, path_fn *take, void *user);

/* The first character of a pattern that is not just itself, or NULL. */
const char *path_find_wildcard(const char *pattern);

#endif
