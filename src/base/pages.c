#include "base/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/system.h"
#include "base/util.h"

void *pages_allocate(size_t size)
{
    return system_map(max64(size, 1));
}

void pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, max64(size, 1));
}

const char *temp_default_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

bool temp_file_failed(const char *directory, int number, ssjoin_error *error)
{
    char reason[ERROR_REASON_SIZE];
    return error_set(error, SSJOIN_ERROR_IO,
                     "cannot use a temporary file in %s: %s; set TMPDIR to another folder, or "
                     "raise the memory limit",
                     directory, error_reason(number, reason));
}

int temp_file_open(const char *directory, ssjoin_error *error)
{
    int file = system_open_unnamed(directory, 0600);
    if (file >= 0)
        return file;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/ssjoin-cl-XXXXXX", directory);
    file = mkstemp(path);
    if (file < 0) {
        temp_file_failed(directory, errno, error);
        return -1;
    }
    unlink(path);
    (void)fcntl(file, F_SETFD, FD_CLOEXEC);
    return file;
}

bool file_write_at(int file, const void *bytes, u64 size, u64 offset)
{
    for (u64 done = 0; done < size;) {
        ssize_t put = pwrite(file, (const u8 *)bytes + done, size - done, (off_t)(offset + done));
        if (put < 0 && errno != EINTR)
            return false;
        done += put < 0 ? 0 : (u64)put;
    }
    return true;
}
