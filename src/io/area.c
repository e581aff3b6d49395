#include "area.h"

#include "workers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HEAP_LIMIT (IO_MIB / 4)
#define HUGE_PAGE (2 * IO_MIB)

static bool fits(const struct io *io, size_t more)
{
    return io->held + more <= io->max_memory / 4;
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* The resident bytes of all mapped files, or UINT64_MAX if the system does not tell. */
static uint64_t resident_file_bytes(void)
{
    char text[128] = {0};
    int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return UINT64_MAX;
    ssize_t got = read(fd, text, sizeof text - 1);
    close(fd);
    char *at = text;
    uint64_t pages = 0;
    for (int field = 0; field < 3; field++)
        pages = strtoull(at, &at, 10);
    return got > 0 ? pages * (uint64_t)sysconf(_SC_PAGESIZE) : UINT64_MAX;
}

void area_trim(struct io *io)
{
    if (!io->paged)
        return;
    uint64_t before = io->file_pages;
    uint64_t now = resident_file_bytes();
    if (now != UINT64_MAX && now >= before && now - before < area_window(io))
        return;
    for (const struct area *area = io->paged; area; area = area->next_paged)
        madvise(area->bytes, area->capacity, MADV_DONTNEED);
    io->file_pages = resident_file_bytes();
}

uint64_t area_footprint(const struct io *io)
{
    /* Pages keep arriving between two trims, hence more than one window. */
    return io->held + (io->paged ? 3 * area_window(io) : 0);
}

size_t area_walkers(const struct io *io, size_t size)
{
    size_t worthwhile = size / (2 * AREA_STRIDE);
    if (io->paged)
        worthwhile = io_min(worthwhile, area_window(io) / (2 * HUGE_PAGE));
    return worthwhile > 1 ? io_min(worthwhile, workers_available()) : 1;
}

static void set_paged(struct io *io, struct area *area)
{
    area->paged = true;
    area->next_paged = io->paged;
    io->paged = area;
}

bool area_map(struct io *io, struct area *area, int fd, size_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED)
        return false;
    *area = (struct area){.bytes = bytes, .size = size, .capacity = size, .kind = AREA_FILE};
    if (fits(io, size))
        io->held += size;
    else
        set_paged(io, area);
    return true;
}

void area_free(struct io *io, struct area *area)
{
    if (area->paged) {
        struct area **link = &io->paged;
        while (*link != area)
            link = &(*link)->next_paged;
        *link = area->next_paged;
    } else {
        io->held -= area->capacity;
    }
    if (area->kind == AREA_HEAP)
        free(area->bytes);
    else
        munmap(area->bytes, area->capacity);
    if (area->kind == AREA_TEMPORARY)
        close(area->fd);
    *area = (struct area){0};
}

/* Puts a copy of the area's bytes in their place. */
static void move_to(struct io *io, struct area *area, struct area target)
{
    target.size = area->size;
    for (size_t at = 0; at < area->size; at += AREA_STRIDE) {
        size_t size = io_min(AREA_STRIDE, area->size - at);
        memcpy(target.bytes + at, area->bytes + at, size);
        if (target.kind == AREA_TEMPORARY)
            madvise(target.bytes + at, size, MADV_DONTNEED);
    }
    area_free(io, area);
    *area = target;
    if (area->kind == AREA_TEMPORARY)
        set_paged(io, area);
    else
        io->held += area->capacity;
}

/* Changes the capacity, and keeps the kind. */
static bool resize(struct io *io, struct area *area, size_t capacity)
{
    void *bytes = NULL;
    if (area->kind == AREA_HEAP) {
        bytes = realloc(area->bytes, capacity);
        if (!bytes)
            return false;
    } else {
        bytes = mremap(area->bytes, area->capacity, capacity, MREMAP_MAYMOVE);
        if (bytes == MAP_FAILED)
            return false;
    }
    if (!area->paged)
        io->held = io->held - area->capacity + capacity;
    area->bytes = bytes;
    area->capacity = capacity;
    return true;
}

static const char *temp_dir(void)
{
    const char *dir = getenv("TMPDIR");
    return dir && *dir ? dir : "/tmp";
}

static int open_temporary(void)
{
    int fd = open(temp_dir(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        return fd;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/ssjoin-cl-XXXXXX", temp_dir());
    fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}

static bool fail_temporary(struct io *io, int error)
{
    return io_fail(io,
                   "cannot write a temporary file in %s: %s; set TMPDIR to another folder, "
                   "or raise --max-memory",
                   temp_dir(), strerror(error));
}

/* Blocks are claimed first, since a full disk would otherwise strike as SIGBUS. */
static bool claim_blocks(struct io *io, int fd, size_t from, size_t to)
{
    int error = posix_fallocate(fd, (off_t)from, (off_t)(to - from));
    return error == 0 || fail_temporary(io, error);
}

static bool spill(struct io *io, struct area *area, size_t capacity)
{
    int fd = open_temporary();
    if (fd < 0)
        return fail_temporary(io, errno);
    if (!claim_blocks(io, fd, 0, capacity)) {
        close(fd);
        return false;
    }
    void *bytes = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED) {
        close(fd);
        return io_out_of_memory(io);
    }
    move_to(io, area,
            (struct area){.bytes = bytes, .capacity = capacity, .kind = AREA_TEMPORARY, .fd = fd});
    return true;
}

static bool leave_heap(struct io *io, struct area *area, size_t capacity)
{
    void *bytes = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return io_out_of_memory(io);
    madvise(bytes, capacity, MADV_HUGEPAGE);
    move_to(io, area, (struct area){.bytes = bytes, .capacity = capacity, .kind = AREA_ANONYMOUS});
    return true;
}

bool area_grow(struct io *io, struct area *area, size_t capacity)
{
    capacity = io_max(capacity, area->capacity + area->capacity / 2 + 64);
    if (area->kind == AREA_HEAP && capacity <= HEAP_LIMIT)
        return resize(io, area, capacity) || io_out_of_memory(io);
    capacity = round_up(capacity, HUGE_PAGE);
    if (area->kind == AREA_TEMPORARY) {
        if (!claim_blocks(io, area->fd, area->capacity, capacity))
            return false;
    } else if (!fits(io, capacity - area->capacity)) {
        return spill(io, area, capacity);
    } else if (area->kind == AREA_HEAP) {
        return leave_heap(io, area, capacity);
    }
    return resize(io, area, capacity) || io_out_of_memory(io);
}

bool area_append(struct io *io, struct area *area, const void *bytes, size_t size)
{
    if (!area_reserve(io, area, size))
        return false;
    if (size > 0)
        memcpy(area->bytes + area->size, bytes, size);
    area->size += size;
    return true;
}

void area_fit(struct io *io, struct area *area)
{
    size_t capacity = area->kind == AREA_HEAP ? area->size : round_up(area->size, HUGE_PAGE);
    if (capacity > 0 && capacity < area->capacity && !area->paged)
        (void)resize(io, area, capacity); /* an area that cannot shrink is still good */
}
