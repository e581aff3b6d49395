#include "platform/windows/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdio.h>

#define MAX_NAMES 1000

bool win32_fail(void)
{
    static const struct {
        DWORD code;
        int number;
    } known[] = {{ERROR_FILE_NOT_FOUND, ENOENT},
                 {ERROR_PATH_NOT_FOUND, ENOENT},
                 {ERROR_INVALID_NAME, ENOENT},
                 {ERROR_BAD_NETPATH, ENOENT},
                 {ERROR_DIRECTORY, ENOTDIR},
                 {ERROR_ACCESS_DENIED, EACCES},
                 {ERROR_SHARING_VIOLATION, EBUSY},
                 {ERROR_USER_MAPPED_FILE, EBUSY},
                 {ERROR_WRITE_PROTECT, EROFS},
                 {ERROR_FILE_EXISTS, EEXIST},
                 {ERROR_ALREADY_EXISTS, EEXIST},
                 {ERROR_DISK_FULL, ENOSPC},
                 {ERROR_HANDLE_DISK_FULL, ENOSPC},
                 {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
                 {ERROR_COMMITMENT_LIMIT, ENOMEM},
                 {ERROR_BROKEN_PIPE, EPIPE},
                 {ERROR_NO_DATA, EPIPE},
                 {ERROR_PIPE_NOT_CONNECTED, EPIPE},
                 {ERROR_INVALID_HANDLE, EBADF},
                 {ERROR_INSUFFICIENT_BUFFER, ENAMETOOLONG},
                 {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
                 {ERROR_NO_UNICODE_TRANSLATION, EILSEQ}};
    DWORD code = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < ARRAYSIZE(known); i++)
        if (known[i].code == code)
            errno = known[i].number;
    return false;
}

bool win32_path(const char *path, wchar_t wide[PATH_SIZE])
{
    wchar_t given[PATH_SIZE];
    wchar_t full[PATH_SIZE - 8];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, PATH_SIZE))
        return win32_fail();
    DWORD length = GetFullPathNameW(given, ARRAYSIZE(full), full, NULL);
    if (length == 0 || length >= ARRAYSIZE(full)) {
        errno = length ? ENAMETOOLONG : ENOENT;
        return false;
    }
    bool is_local = full[0] != L'\\';
    bool is_share = !is_local && full[2] != L'.' && full[2] != L'?';
    wcscpy(wide, is_local ? L"\\\\?\\" : is_share ? L"\\\\?\\UNC" : L"");
    wcscat(wide, full + is_share);
    return true;
}

bool win32_narrow(const wchar_t *wide, char text[PATH_SIZE])
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, PATH_SIZE, NULL, NULL) || win32_fail();
}

HANDLE win32_open(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    wchar_t wide[PATH_SIZE];
    if (!win32_path(path, wide))
        return NULL;
    HANDLE handle = CreateFileW(wide, access, SHARE_ALL, NULL, disposition, flags, NULL);
    if (handle != INVALID_HANDLE_VALUE)
        return handle;
    win32_fail();
    return NULL;
}

HANDLE win32_create(const char *start, DWORD flags, char *name, size_t size)
{
    static atomic_uint made;
    HANDLE handle = NULL;
    errno = EEXIST;
    for (int i = 0; i < MAX_NAMES && !handle && errno == EEXIST; i++) {
        (void)snprintf(name, size, "%s.ssjoin-cl-%lu-%u", start, GetCurrentProcessId(), made++);
        handle = win32_open(name, GENERIC_READ | GENERIC_WRITE | DELETE, CREATE_NEW, flags);
    }
    return handle;
}

int win32_descriptor(HANDLE handle)
{
    int file = handle ? _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT) : -1;
    if (handle && file < 0)
        CloseHandle(handle);
    return file;
}

HANDLE win32_handle(int file)
{
    return file < 0 ? INVALID_HANDLE_VALUE : (HANDLE)_get_osfhandle(file);
}
