#include "platform/path.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "platform/file.h"
#include "platform/windows/win32.h"

#include <shlwapi.h>

void path_use_slashes(char *path)
{
    while ((path = strchr(path, '\\')))
        *path = '/';
}

bool path_resolve(const char *path, char resolved[PATH_SIZE])
{
    wchar_t wide[PATH_SIZE];
    HANDLE handle =
        win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (!handle)
        return false;
    DWORD length = GetFinalPathNameByHandleW(handle, wide, PATH_SIZE, FILE_NAME_NORMALIZED);
    /* Some drives, such as those in memory, have no final paths. */
    bool ok = (length > 0 && length < PATH_SIZE) || win32_path(path, wide);
    CloseHandle(handle);
    if (!ok || !win32_narrow(wide, resolved))
        return false;
    path_use_slashes(resolved);
    /* //?/C:/x becomes C:/x, and //?/UNC/host/x becomes //host/x. */
    if (strncmp(resolved, "//?/UNC/", 8) == 0)
        memmove(resolved + 2, resolved + 8, strlen(resolved + 8) + 1);
    else if (strncmp(resolved, "//?/", 4) == 0 && resolved[5] == ':')
        memmove(resolved, resolved + 4, strlen(resolved + 4) + 1);
    return true;
}

bool path_is_writable(const char *path)
{
    HANDLE handle = win32_open(path, FILE_WRITE_DATA, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    return handle && CloseHandle(handle);
}

bool file_remove(const char *path)
{
    wchar_t wide[PATH_SIZE];
    return win32_path(path, wide) && (DeleteFileW(wide) || win32_fail());
}

bool folder_make(const char *path, unsigned denied)
{
    (void)denied;
    wchar_t wide[PATH_SIZE];
    return win32_path(path, wide) && (CreateDirectoryW(wide, NULL) || win32_fail());
}

bool folder_remove(const char *path)
{
    wchar_t wide[PATH_SIZE];
    return win32_path(path, wide) && (RemoveDirectoryW(wide) || win32_fail());
}

bool folder_list(const char *path, path_fn *take, void *user)
{
    char name[PATH_SIZE];
    wchar_t everything[PATH_SIZE];
    WIN32_FIND_DATAW entry;
    (void)snprintf(name, sizeof name, "%s/*", path);
    if (!win32_path(name, everything))
        return false;
    HANDLE search = FindFirstFileW(everything, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND || win32_fail(); /* an empty drive */
    bool ok = true;
    do {
        if (wcscmp(entry.cFileName, L".") == 0 || wcscmp(entry.cFileName, L"..") == 0)
            continue;
        ok = win32_narrow(entry.cFileName, name);
        if (ok && !take(user, name)) {
            ok = false;
            errno = 0;
        }
    } while (ok && FindNextFileW(search, &entry));
    ok = ok && (GetLastError() == ERROR_NO_MORE_FILES || win32_fail());
    FindClose(search);
    return ok;
}

/* One level of a pattern, within the folder that is the first `length` bytes of `path`. */
struct pattern_level {
    char *path;
    size_t length;
    wchar_t name[MAX_PATH];
    const char *rest; /* from the slash after it */
    path_fn *take;
    void *user;
    size_t *matches;
    int *failure;
};

static bool expand(struct pattern_level level, const char *pattern);

static bool offer_name(void *user, const char *name)
{
    const struct pattern_level *level = user;
    wchar_t wide[MAX_PATH];
    if (!MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, MAX_PATH) ||
        PathMatchSpecExW(wide, level->name, PMSF_NORMAL | PMSF_DONT_STRIP_SPACES) != S_OK)
        return true;
    struct pattern_level next = *level;
    next.length += (size_t)snprintf(next.path + next.length, PATH_SIZE - next.length, "%s", name);
    return expand(next, level->rest);
}

static bool expand(struct pattern_level level, const char *pattern)
{
    const char *start = path_find_wildcard(pattern);
    while (start && start > pattern && start[-1] != '/')
        start--;
    size_t fixed = start ? (size_t)(start - pattern) : strlen(pattern);
    if (level.length + fixed + MAX_PATH * 3 >= PATH_SIZE) {
        *level.failure = ENAMETOOLONG;
        return false;
    }
    memcpy(level.path + level.length, pattern, fixed);
    level.length += fixed;
    level.path[level.length] = '\0';
    struct file_status status;
    const char *path = level.length ? level.path : ".";
    if (!path_status_of(path, &status) || (start && status.kind != KIND_FOLDER))
        return true;
    if (!start) {
        ++*level.matches;
        return level.take(level.user, level.path);
    }
    level.rest = start + strcspn(start, "/");
    level.name[MultiByteToWideChar(CP_UTF8, 0, start, (int)(level.rest - start), level.name,
                                   MAX_PATH - 1)] = 0;
    if (folder_list(path, offer_name, &level))
        return true;
    *level.failure = *level.failure ? *level.failure : errno;
    return false;
}

bool path_match(const char *pattern, path_fn *take, void *user)
{
    char path[PATH_SIZE];
    size_t matches = 0;
    int failure = 0;
    bool ok = expand((struct pattern_level){path, .take = take, .user = user, &matches, &failure},
                     pattern);
    errno = ok && matches == 0 ? ENOENT : failure;
    return ok && matches > 0;
}

/* Brackets are common in names here, and no pattern to the system's shell. */
const char *path_find_wildcard(const char *pattern)
{
    return strpbrk(strncmp(pattern, "//?/", 4) == 0 ? pattern + 4 : pattern, "*?");
}
