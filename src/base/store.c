#include "base/store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct stored_array {
    struct stored_array *next;
    void *pages;
    size_t size;
    bool in_file;
};

void *pages_allocate(size_t size)
{
    void *pages = mmap(NULL, max64(size, 1), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (size >= 4 * MIB)
        (void)madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, max64(size, 1));
}

bool array_reserve(void *pointer, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return true;
    void *array;
    memcpy(&array, pointer, sizeof array);
    size_t larger = 2 * count + 16;
    array = realloc(array, larger * size);
    if (!array)
        return false;
    memcpy(pointer, &array, sizeof array);
    *capacity = larger;
    return true;
}

bool temp_file_failed(const char *directory, int number, ssjoin_error *error)
{
    char reason[128];
    return error_set(error, SSJOIN_ERROR_IO,
                     "cannot use a temporary file in %s: %s; set TMPDIR to another folder",
                     directory, strerror_r(number, reason, sizeof reason));
}

int temp_file_open(const char *directory, ssjoin_error *error)
{
    int file = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (file >= 0)
        return file;
    /* Some file systems have no O_TMPFILE. */
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/ssjoin-cl-XXXXXX", directory);
    file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        temp_file_failed(directory, errno, error);
    else
        unlink(path);
    return file;
}

static void *map_temp_file(const char *directory, size_t size, ssjoin_error *error)
{
    int file = temp_file_open(directory, error);
    if (file < 0)
        return NULL;
    /* With the space taken now, a full disk is an error here and not a SIGBUS later. */
    int number = posix_fallocate(file, 0, (off_t)size);
    void *pages =
        number ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (pages == MAP_FAILED)
        temp_file_failed(directory, number ? number : errno, error);
    close(file);
    return pages == MAP_FAILED ? NULL : pages;
}

void *store_allocate(struct store *store, u64 count, size_t size, ssjoin_error *error)
{
    struct stored_array *array = calloc(1, sizeof *array);
    if (array) {
        array->size = count * size;
        array->in_file = array->size > store->budget;
        array->pages = array->in_file ? map_temp_file(store->directory, array->size, error)
                                      : pages_allocate(array->size);
    }
    if (!array || !array->pages) {
        free(array);
        error_no_memory(error);
        return NULL;
    }
    store->budget -= array->in_file ? 0 : array->size;
    array->next = store->arrays;
    store->arrays = array;
    return array->pages;
}

void store_release(struct store *store, void *array)
{
    for (struct stored_array **link = &store->arrays; *link; link = &(*link)->next) {
        struct stored_array *found = *link;
        if (found->pages != array)
            continue;
        *link = found->next;
        store->budget += found->in_file ? 0 : found->size;
        pages_free(found->pages, found->size);
        free(found);
        return;
    }
}

void store_clear(struct store *store)
{
    while (store->arrays)
        store_release(store, store->arrays->pages);
}
