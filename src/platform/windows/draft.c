/* A draft has a name of its own, and is marked for deletion until it is complete. */
#include "platform/draft.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "platform/windows/win32.h"

/* FileRenameInfoEx and its flags, which MinGW 10 lacks. */
#define RENAME_INFO_EX ((FILE_INFO_BY_HANDLE_CLASS)22)
#define REPLACE_EVEN_IF_OPEN 3

bool draft_aim(struct draft *draft, const char *path)
{
    struct file_status status;
    if (path_status_of(path, &status) && status.kind == KIND_REGULAR)
        return path_resolve(path, draft->target);
    errno = ENAMETOOLONG;
    bool fits = snprintf(draft->target, PATH_SIZE, "%s", path) < PATH_SIZE;
    path_use_slashes(draft->target);
    return fits;
}

bool draft_is_stream(const struct draft *draft)
{
    struct file_status status;
    return path_status_of(draft->target, &status) && status.kind != KIND_REGULAR;
}

int draft_open_stream(const struct draft *draft)
{
    return win32_descriptor(win32_open(draft->target, GENERIC_WRITE, OPEN_EXISTING, 0));
}

static bool mark_for_deletion(HANDLE handle, bool marked)
{
    FILE_DISPOSITION_INFO info = {marked};
    return SetFileInformationByHandle(handle, FileDispositionInfo, &info, sizeof info) ||
           win32_fail();
}

int draft_open(struct draft *draft, unsigned denied)
{
    (void)denied;
    /* This also fails early on a file that a spreadsheet holds open. */
    if (!path_is_writable(draft->target) && (errno != ENOENT || !draft->target[0]))
        return -1;
    char folder[PATH_SIZE];
    const char *slash = strrchr(draft->target, '/');
    (void)snprintf(folder, sizeof folder, "%.*s", slash ? (int)(slash - draft->target) + 1 : 0,
                   draft->target);
    HANDLE handle = win32_create(folder, 0, draft->hidden, sizeof draft->hidden);
    draft->is_hidden = handle != NULL;
    if (handle)
        (void)mark_for_deletion(handle, true); /* else a kill leaves it */
    return win32_descriptor(handle);
}

/* Only NTFS can replace a file that is open in one step. */
static bool rename_open(HANDLE handle, const wchar_t *target)
{
    union {
        FILE_RENAME_INFO info;
        DWORD flags;
        char room[sizeof(FILE_RENAME_INFO) + PATH_SIZE * sizeof *target];
    } request = {.room = {0}};
    request.flags = REPLACE_EVEN_IF_OPEN;
    request.info.FileNameLength = (DWORD)(wcslen(target) * sizeof *target);
    memcpy(request.room + offsetof(FILE_RENAME_INFO, FileName), target,
           request.info.FileNameLength);
    return SetFileInformationByHandle(handle, RENAME_INFO_EX, &request, sizeof request);
}

/* Elsewhere an open file can still be moved away, and is deleted when its last reader closes it. */
static bool rename_closed(const wchar_t *hidden, const wchar_t *target)
{
    if (MoveFileExW(hidden, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return true;
    wchar_t older[PATH_SIZE + 8];
    wcscat(wcscpy(older, hidden), L"-older");
    if (!MoveFileExW(target, older, 0))
        return win32_fail();
    bool moved = MoveFileExW(hidden, target, MOVEFILE_WRITE_THROUGH) || win32_fail();
    /* If another writer has taken the name meanwhile, its file stays. */
    if (moved || !MoveFileExW(older, target, 0))
        DeleteFileW(older);
    return moved;
}

bool draft_commit(struct draft *draft, int file)
{
    wchar_t hidden[PATH_SIZE];
    wchar_t target[PATH_SIZE];
    HANDLE handle = win32_handle(file);
    bool ready = win32_path(draft->hidden, hidden) && win32_path(draft->target, target) &&
                 file_reach_disk(file) && mark_for_deletion(handle, false);
    bool named = ready && rename_open(handle, target);
    named = file_close(file) && ready && (named || rename_closed(hidden, target));
    draft->is_hidden = !named;
    return named;
}

void draft_discard(struct draft *draft)
{
    if (draft->is_hidden)
        file_remove(draft->hidden);
    draft->is_hidden = false;
}
