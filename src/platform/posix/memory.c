#include "platform/memory.h"

#include <sys/mman.h>

void *pages_map(int file, size_t size, bool writable)
{
    void *pages = mmap(NULL, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, file, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size ? size : 1);
}
