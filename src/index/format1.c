/* Reads the first format, which has one check for the whole file. Its sketches are made again. */
#include <stdlib.h>

#include "index/file.h"

struct section {
    u64 kind;
    u64 size; /* of what follows */
};

enum {
    SECTION_SETTINGS = 1,
    SECTION_RECORDS = 2,
    FIRST_CACHE = 256 /* any kind from here on is skipped */
};

#define PREFACE_BYTES (11 * sizeof(u32)) /* of its settings, which lack the last two lists */

/* They are not trusted before the records are read. */
bool format1_read_settings(struct stored *stored, ssjoin_error *error)
{
    struct section section;
    u64 at = sizeof stored->header + sizeof section;
    if (stored->header.length < at)
        return fail_damaged(stored->file->path, error);
    if (!index_file_read(stored->file, &section, sizeof section, sizeof stored->header, error))
        return false;
    if (section.kind != SECTION_SETTINGS || section.size < PREFACE_BYTES ||
        section.size > min64(MAX_SETTINGS_BYTES, stored->header.length - at))
        return fail_damaged(stored->file->path, error);
    char *bytes = malloc(section.size);
    if (!bytes)
        return error_no_memory(error);
    bool read = index_file_read(stored->file, bytes, section.size, at, error);
    if (read) {
        text_add(&stored->settings, bytes, PREFACE_BYTES);
        text_add(&stored->settings, (const u32[2]){0}, 2 * sizeof(u32));
        text_add(&stored->settings, bytes + PREFACE_BYTES, section.size - PREFACE_BYTES);
    }
    free(bytes);
    return read && (!stored->settings.failed || error_no_memory(error));
}

/* A walk over the body. The first one only counts, and has no arrays. */
struct section_walk {
    u32 width;
    u64 sections;
    u64 rows;
    struct row_source *sources;
    ssjoin_column *columns;
    u64 *offsets;
    struct store *store;
};

static void trim(void *store)
{
    store_trim(store);
}

static bool take_column(struct section_walk *walk, struct excerpt *content, u64 count)
{
    struct excerpt lengths;
    struct excerpt strings;
    u64 end = 0;
    size_t walked = 0;
    if (!excerpt_take(content, count * sizeof(u32), &lengths))
        return false;
    for (u64 i = 0; i < count; i++) {
        u32 length;
        memcpy(&length, lengths.bytes + i * sizeof length, sizeof length);
        if (length > SSJOIN_MAX_RECORD_BYTES)
            return false;
        end += length;
        if (walk->offsets)
            walk->offsets[i + 1] = end;
        store_walked(walk->store, &walked, sizeof end + sizeof length);
    }
    if (!excerpt_take(content, end, &strings))
        return false;
    if (walk->offsets) {
        *walk->columns++ = (ssjoin_column){(const char *)strings.bytes, walk->offsets, 0};
        walk->offsets += count + 1;
    }
    return true;
}

static bool take_records(struct section_walk *walk, struct excerpt content)
{
    u64 count;
    struct excerpt bytes;
    if (!excerpt_take(&content, sizeof count, &bytes))
        return false;
    memcpy(&count, bytes.bytes, sizeof count);
    if (count > SSJOIN_MAX_RECORDS - walk->rows)
        return false;
    if (count == 0)
        return content.length == 0;
    if (walk->sources)
        walk->sources[walk->sections] =
            (struct row_source){walk->columns, {NULL, 0, (u32)count}, 0, trim, walk->store};
    walk->sections++;
    walk->rows += count;
    for (u32 i = 0; i < walk->width; i++)
        if (!take_column(walk, &content, count))
            return false;
    return content.length == 0;
}

static bool walk_sections(struct section_walk *walk, struct excerpt body)
{
    for (bool first = true; body.length; first = false) {
        struct section section;
        struct excerpt content;
        if (!excerpt_take(&body, sizeof section, &content))
            return false;
        memcpy(&section, content.bytes, sizeof section);
        if (!excerpt_take(&body, section.size, &content) ||
            !(section.kind == SECTION_RECORDS ? take_records(walk, content)
                                              : first || section.kind >= FIRST_CACHE))
            return false;
    }
    return true;
}

struct segment *format1_read_records(const struct stored *stored, struct record_shape shape,
                                     const struct work *work)
{
    ssjoin_error *error = work->error;
    struct store store = allowance_store(work->allowance);
    struct excerpt body = {NULL, stored->header.length - sizeof stored->header};
    char *bytes = store_allocate(&store, body.length, 1, error);
    struct section_walk sizes = {shape.width, .store = &store};
    struct segment *segment = NULL;
    body.bytes = (const u8 *)bytes;
    if (bytes && body_read(stored->file, &stored->header, bytes, &store, error) &&
        ((walk_sections(&sizes, body) && sizes.rows == stored->header.rows) ||
         fail_damaged(stored->file->path, error))) {
        struct section_walk walk = {
            shape.width,
            .sources = store_allocate(&store, sizes.sections, sizeof(struct row_source), error),
            .columns =
                store_allocate(&store, sizes.sections * shape.width, sizeof(ssjoin_column), error),
            .offsets = store_allocate(&store, (sizes.rows + sizes.sections) * shape.width,
                                      sizeof(u64), error),
            .store = &store};
        if (walk.sources && walk.columns && walk.offsets && walk_sections(&walk, body))
            segment = segment_build((struct segment_content){.sources = walk.sources,
                                                             .source_count = (u32)walk.sections},
                                    shape, work);
    }
    store_clear(&store);
    return segment;
}
