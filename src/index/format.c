#include "index/format.h"

#include <errno.h>
#include <inttypes.h>
#include <lzma.h>

#include "corpus/layout.h"
#include "device/embedded.h"
#include "platform/file.h"

#define HEADER_READS 3 /* one can meet a writer's half-way */

u64 checksum(const void *bytes, size_t size, u64 check)
{
    return lzma_crc64(bytes, size, check);
}

u64 sketch_stamp(void)
{
    return checksum(fold_table, fold_table_words * sizeof *fold_table, SKETCH_RECIPE);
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

bool header_read(int file, const char *path, struct header *header, ssjoin_error *error)
{
    struct file_status status;
    int64_t size = 0;
    *header = (struct header){0};
    for (u32 i = 0; i < HEADER_READS && size >= 0 && (i == 0 || !is_sealed(*header)); i++)
        size = file_read_at(file, header, sizeof *header, 0);
    if (size < 0 || !file_status_of(file, &status))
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
        header->records > SSJOIN_MAX_RECORDS)
        return fail_damaged(path, error);
    return status.size >= header->length || fail_cut(path, status.size, header->length, error);
}
