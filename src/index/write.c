/* Writes an index's file anew, or appends to it. Nothing that a header counts is ever changed, so
 * readers need no lock. */
#include <errno.h>
#include <stdlib.h>

#include "index/file.h"

struct index_writer {
    int file;
    struct stored stored; /* its header counts what was put */
    int failure;          /* an errno; after one, nothing more is put */
};

static void put(struct index_writer *writer, const void *bytes, u64 size)
{
    struct header *header = &writer->stored.header;
    header->body_check = checksum(bytes, size, header->body_check);
    if (!writer->failure && !file_write_at(writer->file, bytes, size, header->length))
        writer->failure = errno;
    header->length += size;
}

static bool put_segment(struct index_writer *writer, struct segment *segment,
                        struct segment_entry *entry, ssjoin_error *error)
{
    u64 size = segment->parts.size;
    u64 blocks = divide_up(size, FILE_BLOCK);
    const char *bytes = segment_fetch(segment, 0, size, error);
    u64 *checks = bytes ? calloc(blocks, sizeof *checks) : NULL;
    if (!checks)
        return error_no_memory(error);
    *entry = segment->entry;
    entry->offset = writer->stored.header.length;
    for (u64 from = 0; from < size && !writer->failure; from += FILE_STEP) {
        u64 to = min64(from + FILE_STEP, size);
        for (u64 at = from; at < to; at += FILE_BLOCK)
            checks[at / FILE_BLOCK] = checksum(bytes + at, min64(FILE_BLOCK, to - at), 0);
        put(writer, bytes + from, to - from);
        store_trim(&segment->store);
    }
    entry->seed = checksum(checks, blocks * sizeof *checks, 0);
    for (u64 block = 0; block < blocks; block++)
        checks[block] = seeded_check(checks[block], entry->seed, block);
    put(writer, checks, blocks * sizeof *checks);
    free(checks);
    return true;
}

/* Puts the segments from `first` on and the manifest, and leaves the header ready. */
static bool put_version(struct index_writer *writer, const struct version *version, u32 first,
                        ssjoin_error *error)
{
    struct stored *stored = &writer->stored;
    for (u32 i = first; i < version->count; i++)
        if (!put_segment(writer, version->segments[i], &stored->entries[i], error))
            return false;
    u64 entries = version->count * sizeof *stored->entries;
    u64 check = checksum(stored->entries, entries, 0);
    check = checksum(stored->settings.bytes, stored->settings.length, check);
    stored->trailer =
        (struct trailer){sketch_stamp(), version->count, (u32)stored->settings.length, 0};
    stored->trailer.check = checksum(&stored->trailer, offsetof(struct trailer, check), check);
    put(writer, stored->entries, entries);
    put(writer, stored->settings.bytes, stored->settings.length);
    put(writer, &stored->trailer, sizeof stored->trailer);
    stored->header.rows = version_rows(version);
    stored->header.birth = stored->header.birth ? stored->header.birth : stored->header.body_check;
    header_seal(&stored->header);
    errno = writer->failure;
    return !writer->failure;
}

bool stored_append(int file, struct stored *stored, const struct version *base,
                   const struct version *version, ssjoin_error *error)
{
    const struct header *old = &stored->header;
    struct index_writer writer = {file, *stored, 0};
    if (!file_truncate(file, old->length))
        return false;
    if (put_version(&writer, version, version_common(base, version), error) &&
        file_reach_disk(file)) {
        if (file_write_at(file, &writer.stored.header, sizeof *old, 0) && file_reach_disk(file)) {
            *stored = writer.stored;
            return true;
        }
        /* A reader may be in the new bytes already, so they stay. */
        int number = errno;
        (void)file_write_at(file, old, sizeof *old, 0);
        errno = number;
        return false;
    }
    int number = errno;
    errno = file_truncate(file, old->length) ? number : errno;
    return false;
}

bool stored_write(int file, struct stored *stored, const struct version *version,
                  ssjoin_error *error)
{
    struct index_writer writer = {file, *stored, 0};
    struct header *header = &writer.stored.header;
    *header = (struct header){
        .version = INDEX_VERSION, .length = sizeof *header, .birth = stored->header.birth};
    memcpy(header->magic, INDEX_MAGIC, sizeof header->magic);
    if (!put_version(&writer, version, 0, error) || !file_write_at(file, header, sizeof *header, 0))
        return false;
    *stored = writer.stored;
    return true;
}
