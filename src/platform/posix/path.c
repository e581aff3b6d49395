#include "platform/path.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEW_FOLDER_MODE 0777U

_Static_assert(PATH_MAX <= PATH_SIZE, "realpath writes up to PATH_MAX bytes");

void path_use_slashes(char *path) /* NOLINT(readability-non-const-parameter): Windows writes */
{
    (void)path;
}

bool path_resolve(const char *path, char resolved[PATH_SIZE])
{
    return realpath(path, resolved) != NULL;
}

bool path_is_writable(const char *path)
{
    return access(path, W_OK) == 0;
}

bool file_remove(const char *path)
{
    return unlink(path) == 0;
}

bool folder_make(const char *path, unsigned denied)
{
    return mkdir(path, (mode_t)(NEW_FOLDER_MODE & ~denied)) == 0;
}

bool folder_remove(const char *path)
{
    return rmdir(path) == 0;
}

bool folder_list(const char *path, path_fn *take, void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool goes_on = true;
    const struct dirent *entry = NULL;
    for (errno = 0; goes_on && (entry = readdir(folder)); errno = 0)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            goes_on = take(user, entry->d_name);
    int number = errno;
    closedir(folder);
    errno = number;
    return goes_on && number == 0;
}

static int stops_matching(const char *path, int number)
{
    (void)path;
    return number != ENOENT && number != ENOTDIR;
}

bool path_match(const char *pattern, path_fn *take, void *user)
{
    glob_t matches = {0};
    int result = glob(pattern, GLOB_NOSORT, stops_matching, &matches);
    int number = result == GLOB_NOMATCH ? ENOENT : errno;
    bool ok = result == 0;
    for (size_t i = 0; ok && i < matches.gl_pathc; i++)
        ok = take(user, matches.gl_pathv[i]);
    globfree(&matches);
    errno = result == 0 ? 0 : number;
    return ok;
}

const char *path_find_wildcard(const char *pattern)
{
    for (const char *at = pattern; *at; at++) {
        if (strchr("*?[", *at))
            return at;
        at += at[0] == '\\' && at[1];
    }
    return NULL;
}
