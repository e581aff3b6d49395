/* Writes an index's file anew, or appends to it. Writers take turns by a lock on the file. Readers
 * need none: nothing that a header counts is ever changed. */
#include <errno.h>
#include <stdlib.h>

#include "index/file.h"
#include "index/format.h"
#include "platform/draft.h"
#include "platform/file.h"

#define LENGTHS_AT_ONCE 8192

struct index_writer {
    struct catalog *catalog;
    int file;
    struct header header; /* counts what was put */
    int failure;          /* an errno; after one, nothing more is put */
};

static void put(struct index_writer *writer, const void *bytes, u64 size)
{
    struct header *header = &writer->header;
    for (u64 done = 0; done < size && !writer->failure; done += FILE_STEP) {
        const u8 *from = (const u8 *)bytes + done;
        u64 some = min64(size - done, FILE_STEP);
        header->body_check = checksum(from, some, header->body_check);
        if (!file_write_at(writer->file, from, some, header->length))
            writer->failure = errno;
        header->length += some;
        store_trim(&writer->catalog->store);
    }
}

static void put_column(struct index_writer *writer, const ssjoin_column *column, u64 first,
                       u64 last)
{
    const u64 *offsets = column->offsets;
    for (u64 from = first; from < last; from += LENGTHS_AT_ONCE) {
        u32 lengths[LENGTHS_AT_ONCE];
        u64 some = min64(last - from, LENGTHS_AT_ONCE);
        for (u64 i = 0; i < some; i++)
            lengths[i] = (u32)(offsets[from + i + 1] - offsets[from + i]);
        put(writer, lengths, some * sizeof(u32));
    }
    put(writer, column->bytes + offsets[first], offsets[last] - offsets[first]);
}

/* Puts the records from `first` on, and leaves the header ready. Sets errno if anything failed. */
static bool put_records(struct index_writer *writer, u64 first)
{
    const struct sheet *sheet = &writer->catalog->sheet;
    const struct sketches *sketches = &writer->catalog->sketches;
    u64 count = sheet->count - first;
    struct section section = {SECTION_RECORDS, sizeof count + sheet->width * count * sizeof(u32)};
    for (u32 i = 0; i < sheet->width; i++)
        section.size += sheet->columns[i].offsets[sheet->count] - sheet->columns[i].offsets[first];
    put(writer, &section, sizeof section);
    put(writer, &count, sizeof count);
    for (u32 i = 0; i < sheet->width; i++)
        put_column(writer, &sheet->columns[i], first, sheet->count);
    if (count && sketch_count(sketches) == sheet->count) {
        u64 stamp = sketch_stamp();
        section =
            (struct section){SECTION_SKETCHES, sizeof stamp + count * (sizeof(u32) + SKETCH_BYTES)};
        put(writer, &section, sizeof section);
        put(writer, &stamp, sizeof stamp);
        put(writer, sketches->sizes.bytes + first * sizeof(u32), count * sizeof(u32));
        put(writer, sketches->signatures.bytes + first * SKETCH_BYTES, count * SKETCH_BYTES);
    }
    writer->header.records += (u32)count;
    writer->header.birth = writer->header.birth ? writer->header.birth : writer->header.body_check;
    header_seal(&writer->header);
    errno = writer->failure;
    return !writer->failure;
}

static bool append(struct catalog *catalog, int file, const struct header *old, u32 first)
{
    struct index_writer writer = {catalog, file, *old, 0};
    if (first == catalog->sheet.count)
        return true;
    if (catalog->sheet.count - first > SSJOIN_MAX_RECORDS - old->records) {
        errno = EFBIG;
        return false;
    }
    if (!file_truncate(file, old->length))
        return false;
    if (put_records(&writer, first) && file_reach_disk(file)) {
        if (file_write_at(file, &writer.header, sizeof *old, 0) && file_reach_disk(file))
            return true;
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

/* Takes a birth of 0 for a new index, and gives it one. */
static bool replace(struct catalog *catalog, struct draft *draft, u32 denied, u64 *birth)
{
    const struct text *settings = &catalog->settings.bytes;
    struct index_writer writer = {
        catalog, draft_open(draft, denied),
        .header = {.version = INDEX_VERSION, .length = sizeof(struct header), .birth = *birth}};
    if (writer.file < 0)
        return false;
    memcpy(writer.header.magic, INDEX_MAGIC, sizeof writer.header.magic);
    put(&writer, &(struct section){SECTION_SETTINGS, settings->length}, sizeof(struct section));
    put(&writer, settings->bytes, settings->length);
    bool whole = put_records(&writer, 0) &&
                 file_write_at(writer.file, &writer.header, sizeof writer.header, 0);
    bool named = whole && draft_commit(draft, writer.file);
    int number = errno;
    if (!whole)
        file_close(writer.file);
    draft_discard(draft);
    *birth = writer.header.birth;
    errno = number;
    return named;
}

/* Returns the file that has the name once it is locked, or -1 with errno. */
static int open_locked(const char *path, struct file_status *status)
{
    for (;;) {
        struct file_status named;
        int file = file_open(path, ACCESS_UPDATE);
        if (file < 0)
            return -1;
        bool locked =
            file_status_of(file, status) && file_lock(file) && path_status_of(path, &named);
        if (locked && same_file(status, &named))
            return file;
        int number = errno;
        file_close(file);
        errno = number;
        if (!locked)
            return -1;
    }
}

/* Saves to the locked file that the index came from. */
static bool update(struct catalog *catalog, struct origin *origin, struct draft *draft, int file,
                   ssjoin_error *error)
{
    struct header old;
    if (!header_read(file, origin->path, &old, error))
        return false;
    if (old.birth != origin->birth || old.records < origin->saved)
        return error_set(error, SSJOIN_ERROR_IO,
                         "the index %s was replaced by another after it was read, so nothing was "
                         "written to it",
                         origin->path);
    bool renews = origin->stale && old.records == origin->saved &&
                  sketch_count(&catalog->sketches) == catalog->sheet.count;
    if (!(renews ? replace(catalog, draft, origin->denied, &old.birth)
                 : append(catalog, file, &old, origin->saved)))
        return fail_system("write", origin->path, error);
    origin->saved = catalog->sheet.count;
    origin->stale &= !renews;
    return true;
}

static bool is_origin(const struct origin *origin, const char *path)
{
    char real[PATH_SIZE];
    return origin->path && path_resolve(path, real) && strcmp(real, origin->path) == 0;
}

/* Whether there is a file with any bytes. Its header is zero where it cannot be read. */
static bool peek(const char *path, struct header *header)
{
    struct file_status status;
    *header = (struct header){0};
    if (!path_status_of(path, &status) || status.kind != KIND_REGULAR || status.size == 0)
        return false;
    int file = file_open(path, ACCESS_READ);
    if (file >= 0) {
        (void)header_read(file, path, header, &(ssjoin_error){0});
        file_close(file);
    }
    return true;
}

bool is_index_file(const char *path)
{
    struct header header;
    return peek(path, &header) && memcmp(header.magic, INDEX_MAGIC, sizeof header.magic) == 0;
}

bool origin_may_overwrite(const struct origin *origin, const char *path, ssjoin_error *error)
{
    struct header header;
    if (is_origin(origin, path) || !peek(path, &header))
        return true;
    if (!is_index_file(path))
        return error_misuse(error, "%s is not an index, and saving would destroy it", path);
    return (header.version <= INDEX_VERSION && header.birth == header.body_check) ||
           error_misuse(error,
                        "the index %s has changed since it was first saved, and saving would lose "
                        "the rows that were added",
                        path);
}

static bool save_anew(struct catalog *catalog, struct origin *origin, struct draft *draft,
                      const char *path, ssjoin_error *error)
{
    u64 birth = 0;
    char *real = malloc(PATH_SIZE);
    if (!real)
        return error_no_memory(error);
    if (!replace(catalog, draft, origin->denied, &birth) || !path_resolve(path, real)) {
        fail_system("write", path, error);
        free(real);
        return false;
    }
    free(origin->path);
    *origin =
        (struct origin){real, birth, catalog->sheet.count,
                        sketch_count(&catalog->sketches) < catalog->sheet.count, origin->denied};
    return true;
}

bool catalog_save(struct catalog *catalog, struct origin *origin, const char *path,
                  ssjoin_error *error)
{
    struct draft draft = {0};
    struct file_status status;
    if (!draft_aim(&draft, path))
        return fail_system("write", path, error);
    int file = open_locked(draft.target, &status);
    if (file < 0)
        return errno == ENOENT && *path ? save_anew(catalog, origin, &draft, path, error)
                                        : fail_system("write", path, error);
    bool saved =
        draft_is_stream(&draft)
            ? error_set(error, SSJOIN_ERROR_IO, "cannot write the index %s: it is no file", path)
        : is_origin(origin, path) ? update(catalog, origin, &draft, file, error)
                                  : save_anew(catalog, origin, &draft, path, error);
    file_close(file);
    return saved;
}
