/* Opens an index's file. Only the header and the manifest are read, whatever its size. */
#include <stdlib.h>

#include "index/change.h"
#include "index/file.h"

bool stored_open(struct stored *stored, const char *path, ssjoin_error *error)
{
    stored->file = index_file_open(path, error);
    return stored->file && header_read(stored->file, &stored->header, error);
}

void stored_close(struct stored *stored)
{
    index_file_release(stored->file);
    free(stored->settings.bytes);
    *stored = (struct stored){0};
}

bool stored_is_stale(const struct stored *stored)
{
    return stored->header.version < INDEX_VERSION || stored->trailer.stamp != sketch_stamp();
}

bool stored_read(struct stored *stored, ssjoin_error *error)
{
    if (stored->header.version == 1)
        return format1_read_settings(stored, error);
    struct trailer *trailer = &stored->trailer;
    u64 room = stored->header.length - sizeof stored->header;
    if (room < sizeof *trailer)
        return fail_damaged(stored->file->path, error);
    u64 end = stored->header.length - sizeof *trailer;
    if (!index_file_read(stored->file, trailer, sizeof *trailer, end, error))
        return false;
    u64 entries = trailer->segments * sizeof *stored->entries;
    u64 size = entries + trailer->settings_bytes;
    if (trailer->segments >= MAX_SEGMENTS || trailer->settings_bytes > MAX_SETTINGS_BYTES ||
        size > room - sizeof *trailer)
        return fail_damaged(stored->file->path, error);
    char *bytes = malloc(size + 1);
    if (!bytes)
        return error_no_memory(error);
    bool read = index_file_read(stored->file, bytes, size, end - size, error) &&
                (trailer->check ==
                     checksum(trailer, offsetof(struct trailer, check), checksum(bytes, size, 0)) ||
                 fail_damaged(stored->file->path, error));
    if (read) {
        memcpy(stored->entries, bytes, entries);
        text_add(&stored->settings, bytes + entries, trailer->settings_bytes);
    }
    free(bytes);
    return read && (!stored->settings.failed || error_no_memory(error));
}

/* The segments must lie in the file one after another, and add up to the header's rows. */
static bool are_sound(const struct stored *stored, struct record_shape shape)
{
    u64 length = stored->header.length;
    u64 end = sizeof stored->header;
    u64 records = 0;
    u64 removed = 0;
    for (u32 i = 0; i < stored->trailer.segments; i++) {
        struct segment_entry entry = stored->entries[i];
        records += entry.count;
        removed += entry.removed;
        if (entry.offset < end || entry.offset > length || entry.string_bytes > length ||
            entry.batch_bytes > length || entry.batch_bytes % sizeof(u64) || entry.classes == 0 ||
            entry.classes > LARGEST_CLASS + 1)
            return false;
        end = entry.offset + segment_lay_out(entry, shape).size;
    }
    return end <= length && records <= SSJOIN_MAX_RECORDS &&
           records == removed + stored->header.rows;
}

static struct segment *open_segment(const struct stored *stored, u32 i, const struct origin *known,
                                    struct record_shape shape, const struct work *work)
{
    if (known && i < known->stored.trailer.segments && !stored_is_stale(&known->stored) &&
        !memcmp(&known->stored.entries[i], &stored->entries[i], sizeof stored->entries[i]))
        return segment_share(known->base->segments[i]);
    return segment_new(stored->entries[i], shape, stored->file, work->allowance, work->error);
}

static struct version *read_version(const struct stored *stored, const struct origin *known,
                                    u64 numbering, struct record_shape shape,
                                    const struct work *work)
{
    bool is_first = stored->header.version == 1;
    if (!is_first && !are_sound(stored, shape)) {
        fail_damaged(stored->file->path, work->error);
        return NULL;
    }
    struct version *version = version_new(numbering, shape, NULL, 0, work->error);
    for (u32 i = 0; version && i < (is_first ? 1 : stored->trailer.segments); i++) {
        struct segment *segment = is_first ? format1_read_records(stored, shape, work)
                                           : open_segment(stored, i, known, shape, work);
        if (!segment) {
            version_release(version);
            return NULL;
        }
        version_append(version, segment);
    }
    if (!version || is_first || !stored_is_stale(stored))
        return version;
    struct version *renewed =
        version_prepare(version, work->error) ? version_compact(version, numbering, work) : NULL;
    version_release(version);
    return renewed;
}

struct version *stored_version(const struct stored *stored, const struct origin *known,
                               u64 numbering, struct record_shape shape, const struct work *work)
{
    ssjoin_error error = {0};
    struct version *version = read_version(
        stored, known, numbering, shape, &(struct work){work->allowance, work->pool, NULL, &error});
    /* No writer lets a bad text in. */
    if (error.status == SSJOIN_ERROR_INPUT)
        fail_damaged(stored->file->path, work->error);
    else if (!version)
        error_copy(work->error, &error);
    return version;
}
