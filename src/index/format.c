#include "index/format.h"

#include <errno.h>
#include <inttypes.h>
#include <lzma.h>
#include <stdlib.h>

#include "device/embedded.h"
#include "platform/file.h"

#define HEADER_READS 3 /* one can meet a writer's half-way */

u64 checksum(const void *bytes, size_t size, u64 check)
{
    return lzma_crc64(bytes, size, check);
}

u64 sketch_stamp(void)
{
    return fold_table_hash + SKETCH_RECIPE;
}

void header_seal(struct header *header)
{
    header->check = checksum(header, offsetof(struct header, check), 0);
}

bool fail_system(const char *verb, const char *path, ssjoin_error *error)
{
    char reason[ERROR_REASON_SIZE];
    return error_set(error, SSJOIN_ERROR_IO, "cannot %s the index %s: %s", verb, path,
                     error_reason(errno, reason));
}

bool fail_damaged(const char *path, ssjoin_error *error)
{
    return error_set(error, SSJOIN_ERROR_IO,
                     "the index %s is damaged; restore it from a copy, or build it again", path);
}

static bool fail_cut(const char *path, u64 size, u64 length, ssjoin_error *error)
{
    return error_set(error, SSJOIN_ERROR_IO,
                     "the index %s is cut off after %" PRIu64 " of at least %" PRIu64
                     " bytes; copy it again",
                     path, size, length);
}

static bool is_sealed(struct header header)
{
    u64 check = header.check;
    header_seal(&header);
    return check == header.check;
}

struct index_file *index_file_open(const char *path, ssjoin_error *error)
{
    struct index_file *file = malloc(sizeof *file + strlen(path) + 1);
    if (!file) {
        error_no_memory(error);
        return NULL;
    }
    atomic_init(&file->users, 1);
    memcpy(file->path, path, strlen(path) + 1);
    /* A pipe is refused by the first read, and must not be waited for here. */
    file->descriptor = file_open(path, ACCESS_READ_FILE);
    if (file->descriptor >= 0)
        return file;
    fail_system("read", path, error);
    free(file);
    return NULL;
}

void index_file_release(struct index_file *file)
{
    if (!file || --file->users)
        return;
    file_close(file->descriptor);
    free(file);
}

bool index_file_read(const struct index_file *file, void *out, u64 size, u64 offset,
                     ssjoin_error *error)
{
    int64_t got = file_read_at(file->descriptor, out, size, offset);
    return got < 0 ? fail_system("read", file->path, error)
                   : (u64)got == size || fail_damaged(file->path, error);
}

bool body_read(const struct index_file *file, const struct header *header, char *out,
               struct store *store, ssjoin_error *error)
{
    char *room = out ? NULL : malloc(FILE_STEP);
    bool read = out || room || error_no_memory(error);
    u64 check = 0;
    for (u64 at = sizeof *header; read && at < header->length; at += FILE_STEP) {
        u64 size = min64(FILE_STEP, header->length - at);
        char *bytes = out ? out + (at - sizeof *header) : room;
        read = index_file_read(file, bytes, size, at, error);
        check = read ? checksum(bytes, size, check) : 0;
        if (out)
            store_trim(store);
    }
    free(room);
    return read && (check == header->body_check || fail_damaged(file->path, error));
}

bool header_read(const struct index_file *file, struct header *header, ssjoin_error *error)
{
    const char *path = file->path;
    struct file_status status;
    int64_t size = 0;
    *header = (struct header){0};
    for (u32 i = 0; i < HEADER_READS && size >= 0 && (i == 0 || !is_sealed(*header)); i++)
        size = file_read_at(file->descriptor, header, sizeof *header, 0);
    if (size < 0 || !file_status_of(file->descriptor, &status))
        return fail_system("read", path, error);
    if (size == 0 || memcmp(header->magic, INDEX_MAGIC, min64(size, sizeof header->magic)) != 0)
        return error_set(error, SSJOIN_ERROR_IO, "%s is %snot an index of ssjoin-cl", path,
                         size ? "" : "empty, and so ");
    if (header->version > INDEX_VERSION)
        return error_set(
            error, SSJOIN_ERROR_IO,
            "the index %s has format %u, from a newer release; ssjoin-cl " SSJOIN_VERSION
            " reads up to format %u",
            path, header->version, INDEX_VERSION);
    if ((size_t)size < sizeof *header)
        return fail_cut(path, (u64)size, sizeof *header, error);
    if (!is_sealed(*header) || header->version == 0 || header->length < sizeof *header ||
        header->rows > SSJOIN_MAX_RECORDS)
        return fail_damaged(path, error);
    return status.size >= header->length || fail_cut(path, status.size, header->length, error);
}
