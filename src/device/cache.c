/* A file holds the bytes and then their hash, seeded with the key. */
#include "device/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"

#define MAX_ENTRY_BYTES (256 * MIB)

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
    const char *path = requested ? requested : getenv("SSJOIN_CL_CACHE");
    if (path)
        return *path ? join_path(path, "") : NULL;
    path = getenv("XDG_CACHE_HOME");
    if (path && *path)
        return join_path(path, "/ssjoin-cl");
    path = getenv("HOME");
    return path && *path ? join_path(path, "/.cache/ssjoin-cl") : NULL;
}

static bool entry_path(char path[PATH_MAX], const char *directory, const char *key,
                       const char *suffix)
{
    return directory && snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%s", directory,
                                 hash_bytes(key, strlen(key), 0), suffix) < PATH_MAX;
}

static u64 seal(const char *key, const unsigned char *bytes, size_t size)
{
    return hash_bytes(bytes, size, hash_bytes(key, strlen(key), 1));
}

unsigned char *cache_load(const char *directory, const char *key, size_t *size)
{
    char path[PATH_MAX];
    if (!entry_path(path, directory, key, ".bin"))
        return NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat info;
    u64 stored = 0;
    size_t length = fstat(file, &info) == 0 ? (size_t)info.st_size : 0;
    unsigned char *bytes =
        length > sizeof stored && length < MAX_ENTRY_BYTES ? malloc(length) : NULL;
    bool whole = bytes && read(file, bytes, length) == (ssize_t)length;
    close(file);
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
        (void)mkdir(path, 0700);
        *slash = '/';
    }
}

void cache_store(const char *directory, const char *key, const unsigned char *bytes, size_t size)
{
    char path[PATH_MAX];
    char draft[PATH_MAX];
    if (!entry_path(path, directory, key, ".bin") || !entry_path(draft, directory, key, ".XXXXXX"))
        return;
    make_parents(path);
    int file = mkstemp(draft);
    if (file < 0)
        return;
    (void)fcntl(file, F_SETFD, FD_CLOEXEC);
    u64 stored = seal(key, bytes, size);
    bool whole = write(file, bytes, size) == (ssize_t)size &&
                 write(file, &stored, sizeof stored) == (ssize_t)sizeof stored;
    if (close(file) != 0 || !whole || rename(draft, path) != 0)
        unlink(draft);
}
