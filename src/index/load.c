/* Reads an index's file. Nothing in it is trusted before the end, where the checksum is compared.
 */
#include <errno.h>
#include <stdlib.h>

#include "index/file.h"
#include "index/format.h"
#include "platform/file.h"
#include "platform/path.h"

#define WORDS_AT_ONCE 8192

struct reader {
    struct catalog *catalog;
    const char *path;
    ssjoin_error *error;
    int file;
    u64 at;
    u64 end; /* of the section */
    u64 check;
};

static bool damaged(const struct reader *reader)
{
    return fail_damaged(reader->path, reader->error);
}

static bool has(const struct reader *reader, u64 size)
{
    return size <= reader->end - reader->at || damaged(reader);
}

static bool take(struct reader *reader, void *out, u64 size)
{
    if (!has(reader, size))
        return false;
    for (u64 done = 0; done < size;) {
        u8 *to = (u8 *)out + done;
        int64_t got = file_read_at(reader->file, to, min64(size - done, FILE_STEP), reader->at);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got ? fail_system("read", reader->path, reader->error) : damaged(reader);
        reader->check = checksum(to, (size_t)got, reader->check);
        reader->at += (u64)got;
        done += (u64)got;
        store_trim(&reader->catalog->store);
    }
    return true;
}

static bool take_into(struct reader *reader, struct area *area, u64 size)
{
    if (size == 0)
        return true;
    if (!has(reader, size) || !area_reserve(&reader->catalog->store, area, size, reader->error) ||
        !take(reader, area->bytes + area->size, size))
        return false;
    area->size += size;
    return true;
}

/* Takes the rest of the section, and adds it to `text` unless that is NULL. */
static bool take_rest(struct reader *reader, struct text *text)
{
    while (reader->at < reader->end) {
        u32 words[WORDS_AT_ONCE];
        u64 size = min64(reader->end - reader->at, sizeof words);
        if (!take(reader, words, size))
            return false;
        if (text)
            text_add(text, words, size);
    }
    return true;
}

static bool read_settings(struct reader *reader)
{
    struct settings *settings = &reader->catalog->settings;
    if (reader->end - reader->at > MAX_SETTINGS_BYTES)
        return damaged(reader);
    if (!take_rest(reader, &settings->bytes))
        return false;
    if (settings->bytes.failed)
        return error_no_memory(reader->error);
    return settings_parse(settings) ? catalog_open(reader->catalog, reader->error)
                                    : damaged(reader);
}

static bool read_column(struct reader *reader, struct stored_strings *strings, u64 count)
{
    if (!has(reader, count * sizeof(u32)) ||
        !area_reserve(&reader->catalog->store, &strings->offsets, count * sizeof(u64),
                      reader->error))
        return false;
    u64 end = strings->bytes.size;
    for (u64 done = 0; done < count; done += WORDS_AT_ONCE) {
        u32 lengths[WORDS_AT_ONCE] = {0};
        u64 some = min64(count - done, WORDS_AT_ONCE);
        u64 *offsets = area_numbers(&strings->offsets) + strings->offsets.size / sizeof(u64);
        if (!take(reader, lengths, some * sizeof(u32)))
            return false;
        for (u64 i = 0; i < some; i++) {
            if (lengths[i] > SSJOIN_MAX_RECORD_BYTES)
                return damaged(reader);
            offsets[i] = end += lengths[i];
        }
        strings->offsets.size += some * sizeof(u64);
    }
    return take_into(reader, &strings->bytes, end - strings->bytes.size);
}

static bool read_records(struct reader *reader, u64 *count)
{
    struct sheet *sheet = &reader->catalog->sheet;
    if (!take(reader, count, sizeof *count))
        return false;
    if (*count > SSJOIN_MAX_RECORDS - sheet->count)
        return damaged(reader);
    for (u32 i = 0; i < sheet->width; i++)
        if (!read_column(reader, &sheet->strings[i], *count))
            return false;
    sheet_settle(sheet, sheet->count + (u32)*count);
    return true;
}

/* Of the last `count` records. They are of use only if all earlier ones were too. */
static bool read_sketches(struct reader *reader, u64 count, u64 own_stamp)
{
    struct catalog *catalog = reader->catalog;
    struct sketches *sketches = &catalog->sketches;
    u64 stamp = 0;
    if (!take(reader, &stamp, sizeof stamp))
        return false;
    if (stamp != own_stamp || sketch_count(sketches) + count != catalog->sheet.count)
        return take_rest(reader, NULL);
    return take_into(reader, &sketches->sizes, count * sizeof(u32)) &&
           take_into(reader, &sketches->signatures, count * SKETCH_BYTES);
}

static bool read_body(struct reader *reader, const struct header *header)
{
    u64 stamp = sketch_stamp();
    u64 count = 0;
    for (bool first = true; first || reader->at < header->length; first = false) {
        struct section section = {0};
        reader->end = header->length;
        if (!take(reader, &section, sizeof section) || !has(reader, section.size))
            return false;
        reader->end = reader->at + section.size;
        bool read = first != (section.kind == SECTION_SETTINGS) ? damaged(reader)
                    : first                                     ? read_settings(reader)
                    : section.kind == SECTION_RECORDS           ? read_records(reader, &count)
                    : section.kind == SECTION_SKETCHES
                        ? read_sketches(reader, count, stamp)
                        : section.kind >= FIRST_CACHE && take_rest(reader, NULL);
        if (!read || reader->at != reader->end)
            return damaged(reader);
    }
    return (reader->check == header->body_check &&
            reader->catalog->sheet.count == header->records) ||
           damaged(reader);
}

bool catalog_load(struct catalog *catalog, struct origin *origin, const char *path,
                  ssjoin_error *error)
{
    struct header header;
    /* A pipe is refused by the first read, and must not be waited for here. */
    struct reader reader = {catalog, path, error, file_open(path, ACCESS_READ_FILE),
                            .at = sizeof header};
    if (reader.file < 0)
        return fail_system("read", path, error);
    bool read = header_read(reader.file, path, &header, error) && read_body(&reader, &header);
    file_close(reader.file);
    if (!read)
        return false;
    *origin = (struct origin){malloc(PATH_SIZE), header.birth, header.records,
                              sketch_count(&catalog->sketches) < header.records, 0};
    struct file_status status;
    if (!origin->path || !path_resolve(path, origin->path) ||
        !path_status_of(origin->path, &status))
        return fail_system("read", path, error);
    origin->denied = status.denied;
    return true;
}
