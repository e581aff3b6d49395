#include "platform/memory.h"

#include <string.h>

#include "platform/windows/win32.h"

const char *const system_control_groups = NULL;
const char *const system_own_control_groups = NULL;

uint64_t system_memory(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status.ullTotalPhys;
}

uint64_t system_resident_file_bytes(void)
{
    return SYSTEM_UNKNOWN;
}

void *pages_allocate(size_t size)
{
    void *pages = VirtualAlloc(NULL, size ? size : 1, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!pages)
        win32_fail();
    return pages;
}

void *pages_map(int file, size_t size, bool writable)
{
    HANDLE mapping = CreateFileMappingW(win32_handle(file), NULL,
                                        writable ? PAGE_READWRITE : PAGE_READONLY, 0, 0, NULL);
    void *pages =
        mapping ? MapViewOfFile(mapping, writable ? FILE_MAP_WRITE : FILE_MAP_READ, 0, 0, size)
                : NULL;
    if (!pages)
        win32_fail();
    if (mapping)
        CloseHandle(mapping);
    return pages;
}

void *pages_resize(void *pages, size_t size, size_t new_size, int file)
{
    if (file < 0 && new_size < size)
        return VirtualFree((char *)pages + new_size, size - new_size, MEM_DECOMMIT) ? pages : NULL;
    void *moved = file < 0 ? pages_allocate(new_size) : pages_map(file, new_size, true);
    if (!moved)
        return NULL;
    if (file < 0)
        memcpy(moved, pages, size);
    pages_free(pages, size);
    return moved;
}

/* Unlocking pages that are not locked takes them out of the working set. */
void pages_drop(void *pages, size_t size)
{
    (void)VirtualUnlock(pages, size);
}

void pages_free(void *pages, size_t size)
{
    (void)size;
    MEMORY_BASIC_INFORMATION region;
    if (!pages || !VirtualQuery(pages, &region, sizeof region))
        return;
    if (region.Type == MEM_MAPPED)
        UnmapViewOfFile(pages);
    else
        VirtualFree(pages, 0, MEM_RELEASE);
}
