/* What the files of this folder share. They need Windows 10. */
#ifndef SSJOIN_PLATFORM_WINDOWS_WIN32_H
#define SSJOIN_PLATFORM_WINDOWS_WIN32_H

#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "platform/path.h"

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* Sets errno from GetLastError, and returns false. */
bool win32_fail(void);

/* A full path in the form that has no limit of 260 characters. */
bool win32_path(const char *path, wchar_t wide[PATH_SIZE]);

bool win32_narrow(const wchar_t *wide, char text[PATH_SIZE]);

/* As CreateFileW, sharing everything. NULL on failure. */
HANDLE win32_open(const char *path, DWORD access, DWORD disposition, DWORD flags);

/* Makes a new file whose name is `start` and a number, and gives that name. NULL on failure. */
HANDLE win32_create(const char *start, DWORD flags, char *name, size_t size);

/* Each takes the other's failure. */
int win32_descriptor(HANDLE handle);
HANDLE win32_handle(int file);

#endif
