#include "platform/file.h"

#include <errno.h>
#include <io.h>
#include <stdio.h>

#include "platform/windows/win32.h"

#define MOST_AT_ONCE ((DWORD)1 << 30)
#define CONSOLE_STEP 4096

static uint64_t join_halves(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

static bool handle_status(HANDLE handle, struct file_status *status)
{
    BY_HANDLE_FILE_INFORMATION own;
    DWORD type = GetFileType(handle);
    *status = (struct file_status){0};
    if (type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE) {
        /* They have no identity, so none is the same as another. */
        *status = (struct file_status){type == FILE_TYPE_CHAR ? KIND_TWO_WAY : KIND_OTHER,
                                       .device = UINT64_MAX, .number = (uintptr_t)handle};
        return true;
    }
    if (!GetFileInformationByHandle(handle, &own))
        return win32_fail();
    status->kind = own.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? KIND_FOLDER : KIND_REGULAR;
    status->size = join_halves(own.nFileSizeHigh, own.nFileSizeLow);
    status->modified =
        join_halves(own.ftLastWriteTime.dwHighDateTime, own.ftLastWriteTime.dwLowDateTime);
    status->device = own.dwVolumeSerialNumber;
    status->number = join_halves(own.nFileIndexHigh, own.nFileIndexLow);
    return true;
}

bool file_status_of(int file, struct file_status *status)
{
    return handle_status(win32_handle(file), status);
}

bool path_status_of(const char *path, struct file_status *status)
{
    *status = (struct file_status){0};
    HANDLE handle =
        win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    bool found = handle && handle_status(handle, status);
    if (handle)
        CloseHandle(handle);
    return found;
}

int file_open(const char *path, enum file_access access)
{
    DWORD rights = GENERIC_READ | (access == ACCESS_UPDATE ? GENERIC_WRITE : 0);
    return win32_descriptor(win32_open(path, rights, OPEN_EXISTING, 0));
}

int file_open_temporary(const char *folder)
{
    char start[PATH_SIZE];
    char name[PATH_SIZE + 64];
    (void)snprintf(start, sizeof start, "%s/", folder);
    return win32_descriptor(win32_create(
        start, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, name, sizeof name));
}

int file_duplicate(int file)
{
    HANDLE copy = NULL;
    if (!DuplicateHandle(GetCurrentProcess(), win32_handle(file), GetCurrentProcess(), &copy, 0,
                         FALSE, DUPLICATE_SAME_ACCESS))
        win32_fail();
    return win32_descriptor(copy);
}

bool file_close(int file)
{
    return _close(file) == 0;
}

static DWORD at_once(uint64_t size)
{
    return size < MOST_AT_ONCE ? (DWORD)size : MOST_AT_ONCE;
}

static OVERLAPPED place_at(uint64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

static int64_t read_some(int file, void *bytes, uint64_t size, OVERLAPPED *place)
{
    DWORD got = 0;
    if (ReadFile(win32_handle(file), bytes, at_once(size), &got, place))
        return got;
    if (GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF)
        return 0;
    win32_fail();
    return -1;
}

int64_t file_read(int file, void *bytes, size_t size)
{
    return read_some(file, bytes, size, NULL);
}

int64_t file_read_at(int file, void *bytes, uint64_t size, uint64_t offset)
{
    uint64_t done = 0;
    for (int64_t got = 1; done < size && got > 0; done += (uint64_t)got) {
        OVERLAPPED place = place_at(offset + done);
        got = read_some(file, (char *)bytes + done, size - done, &place);
        if (got < 0)
            return -1;
    }
    return (int64_t)done;
}

/* Bytes would be shown in the console's code page. Writers do not split a character. */
static bool write_console(HANDLE console, const char *text, size_t size)
{
    while (size > 0) {
        wchar_t wide[CONSOLE_STEP];
        size_t step = size < CONSOLE_STEP ? size : CONSOLE_STEP;
        while (step < size && step > CONSOLE_STEP - 3 && (text[step] & 0xc0) == 0x80)
            step--;
        int length = MultiByteToWideChar(CP_UTF8, 0, text, (int)step, wide, CONSOLE_STEP);
        if (!WriteConsoleW(console, wide, (DWORD)length, &(DWORD){0}, NULL))
            return win32_fail();
        text += step;
        size -= step;
    }
    return true;
}

bool file_write(int file, const void *bytes, size_t size)
{
    HANDLE handle = win32_handle(file);
    if (GetConsoleMode(handle, &(DWORD){0}))
        return write_console(handle, bytes, size);
    DWORD put = 0;
    for (size_t done = 0; done < size; done += put)
        if (!WriteFile(handle, (const char *)bytes + done, at_once(size - done), &put, NULL))
            return win32_fail();
    return true;
}

bool file_write_at(int file, const void *bytes, uint64_t size, uint64_t offset)
{
    DWORD put = 0;
    for (uint64_t done = 0; done < size; done += put) {
        OVERLAPPED place = place_at(offset + done);
        if (!WriteFile(win32_handle(file), (const char *)bytes + done, at_once(size - done), &put,
                       &place))
            return win32_fail();
    }
    return true;
}

bool file_is_at_start(int file)
{
    LARGE_INTEGER position;
    return SetFilePointerEx(win32_handle(file), (LARGE_INTEGER){.QuadPart = 0}, &position,
                            FILE_CURRENT) &&
           position.QuadPart == 0;
}

bool file_deny(int file, unsigned denied)
{
    (void)file;
    (void)denied;
    return true;
}

bool file_truncate(int file, uint64_t size)
{
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};
    return SetFileInformationByHandle(win32_handle(file), FileEndOfFileInfo, &end, sizeof end) ||
           win32_fail();
}

uint64_t file_room_in_memory(int file)
{
    (void)file;
    return 0;
}

/* A file that is not marked sparse gets its blocks at once. */
bool file_extend(int file, uint64_t size, uint64_t new_size)
{
    (void)size;
    return file_truncate(file, new_size);
}

bool file_reach_disk(int file)
{
    return FlushFileBuffers(win32_handle(file)) || GetLastError() == ERROR_INVALID_FUNCTION ||
           win32_fail();
}

bool file_lock(int file)
{
    OVERLAPPED place = place_at(LOCKED_BYTE);
    return LockFileEx(win32_handle(file), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &place) || win32_fail();
}

void pipe_widen(int file)
{
    (void)file;
}

/* Only the next write tells. */
bool pipe_is_abandoned(int file)
{
    (void)file;
    return false;
}
