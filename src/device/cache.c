/* A file holds the bytes and then their hash, seeded with the key. */
#include "device/cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/util.h"
#include "platform/draft.h"
#include "platform/file.h"

#define MAX_ENTRY_BYTES (256 * MIB)
#define PRIVATE 077 /* the permissions that are denied: a driver runs what is in the cache */

static char *join_path(const char *base, const char *tail)
{
    size_t size = strlen(base) + strlen(tail) + 1;
    char *path = malloc(size);
    if (path)
        (void)snprintf(path, size, "%s%s", base, tail);
    return path;
}

char *cache_directory(const char *requested)
{
    char path[PATH_SIZE];
    if (requested || process_path_variable("SSJOIN_CL_CACHE", path)) {
        const char *given = requested ? requested : path;
        return *given ? join_path(given, "") : NULL;
    }
    return system_cache_folder(path) ? join_path(path, "/ssjoin-cl") : NULL;
}

static bool entry_path(char path[PATH_SIZE], const char *directory, const char *key)
{
    return directory && snprintf(path, PATH_SIZE, "%s/%016" PRIx64 ".bin", directory,
                                 hash_bytes(key, strlen(key), 0)) < PATH_SIZE;
}

static u64 seal(const char *key, const unsigned char *bytes, size_t size)
{
    return hash_bytes(bytes, size, hash_bytes(key, strlen(key), 1));
}

unsigned char *cache_load(const char *directory, const char *key, size_t *size)
{
    char path[PATH_SIZE];
    if (!entry_path(path, directory, key))
        return NULL;
    int file = file_open(path, ACCESS_READ_FILE);
    if (file < 0)
        return NULL;
    struct file_status info;
    u64 stored = 0;
    size_t length = file_status_of(file, &info) ? (size_t)info.size : 0;
    unsigned char *bytes =
        length > sizeof stored && length < MAX_ENTRY_BYTES ? malloc(length) : NULL;
    bool whole = bytes && file_read_at(file, bytes, length, 0) == (int64_t)length;
    file_close(file);
    if (whole) {
        *size = length - sizeof stored;
        memcpy(&stored, bytes + *size, sizeof stored);
        if (stored == seal(key, bytes, *size))
            return bytes;
    }
    free(bytes);
    return NULL;
}

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)folder_make(path, PRIVATE);
        *slash = '/';
    }
}

void cache_store(const char *directory, const char *key, const unsigned char *bytes, size_t size)
{
    char path[PATH_SIZE];
    struct draft draft = {0};
    if (!entry_path(path, directory, key))
        return;
    path_use_slashes(path);
    make_parents(path);
    int file =
        draft_aim(&draft, path) && !draft_is_stream(&draft) ? draft_open(&draft, PRIVATE) : -1;
    if (file < 0)
        return;
    u64 stored = seal(key, bytes, size);
    if (file_write(file, bytes, size) && file_write(file, &stored, sizeof stored))
        (void)draft_commit(&draft, file);
    else
        file_close(file);
    draft_discard(&draft);
}
