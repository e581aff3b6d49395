#include "index/segment.h"

#include <stdlib.h>

#define BLOCKS_AT_ONCE (FILE_STEP / FILE_BLOCK)

struct segment_parts segment_lay_out(struct segment_entry entry, struct record_shape shape)
{
    u64 count = entry.count;
    u64 sketched = entry.classes ? count : 0;
    u64 ids = shape.id_column ? sketched : 0;
    struct segment_parts parts = {.signatures = shape.width * (count + 1) * sizeof(u64)};
    parts.order = parts.signatures + sketched * sizeof(struct signature);
    parts.id_starts = parts.order + sketched * sizeof(u32);
    parts.id_order = parts.id_starts + (ids + (ids > 0)) * sizeof(u32);
    parts.removed = parts.id_order + ids * sizeof(u32);
    parts.batches = round_up(parts.removed + entry.removed * sizeof(u32), sizeof(u64));
    parts.strings = parts.batches + entry.batch_bytes;
    parts.classes = round_up(parts.strings + entry.string_bytes, sizeof(u64));
    parts.size = round_up(parts.classes + (entry.classes + (u64)1) * sizeof(u32), sizeof(u64));
    return parts;
}

static void point_into_area(struct segment *segment)
{
    char *bytes = segment->area.bytes;
    struct segment_parts parts = segment->parts;
    u32 count = segment->entry.count;
    for (u32 i = 0; i < segment->shape.width; i++)
        segment->columns[i] = (ssjoin_column){
            bytes + parts.strings, area_numbers(&segment->area) + i * (count + (u64)1), 0};
    segment->sketches =
        (struct sketches){(void *)(bytes + parts.signatures), (void *)(bytes + parts.order),
                          (void *)(bytes + parts.classes), count, segment->entry.classes};
    segment->removed = (void *)(bytes + parts.removed);
}

struct segment *segment_new(struct segment_entry entry, struct record_shape shape,
                            struct index_file *file, struct allowance *allowance,
                            ssjoin_error *error)
{
    struct segment *segment = calloc(1, sizeof *segment);
    if (!segment) {
        error_no_memory(error);
        return NULL;
    }
    *segment = (struct segment){1,
                                entry,
                                shape,
                                segment_lay_out(entry, shape),
                                allowance,
                                allowance_store(allowance),
                                .columns = calloc(shape.width, sizeof(ssjoin_column)),
                                .file = file ? index_file_share(file) : NULL,
                                .sound = file ? 0 : SEGMENT_WHOLE};
    mutex_init(&segment->reading);
    segment->fetched = file ? calloc(divide_up(segment->parts.size, FILE_BLOCK), 1) : NULL;
    bool made = segment->columns && (segment->fetched || !file) &&
                area_reserve(&segment->store, &segment->area, segment->parts.size, error);
    allowance->held += segment->store.held;
    if (!made) {
        error_no_memory(error);
        segment_release(segment);
        return NULL;
    }
    point_into_area(segment);
    return segment;
}

void segment_release(struct segment *segment)
{
    if (!segment || --segment->users)
        return;
    segment->allowance->held -= segment->store.held;
    area_free(&segment->store, &segment->area);
    index_file_release(segment->file);
    mutex_destroy(&segment->reading);
    free((void *)segment->fetched);
    free(segment->columns);
    free(segment);
}

bool segment_fail(const struct segment *segment, ssjoin_error *error)
{
    return fail_damaged(segment->file ? segment->file->path : "in memory", error);
}

/* Reads the blocks from `first` that are missing, up to `last` at most. */
static bool read_blocks(struct segment *segment, u64 first, u64 last, ssjoin_error *error)
{
    u64 count = 0;
    while (count < BLOCKS_AT_ONCE && first + count < last && !segment->fetched[first + count])
        count++;
    u64 checks[BLOCKS_AT_ONCE];
    u64 size = segment->parts.size;
    u64 at = first * FILE_BLOCK;
    char *bytes = segment->area.bytes;
    if (!index_file_read(segment->file, bytes + at, min64(count * FILE_BLOCK, size - at),
                         segment->entry.offset + at, error) ||
        !index_file_read(segment->file, checks, count * sizeof *checks,
                         segment->entry.offset + size + first * sizeof *checks, error))
        return false;
    for (u64 i = 0; i < count; i++, at += FILE_BLOCK) {
        u64 check = checksum(bytes + at, min64(FILE_BLOCK, size - at), 0);
        if (checks[i] != seeded_check(check, segment->entry.seed, first + i))
            return segment_fail(segment, error);
        segment->fetched[first + i] = true;
    }
    store_trim(&segment->store);
    return true;
}

const void *segment_fetch(struct segment *segment, u64 at, u64 size, ssjoin_error *error)
{
    if (at > segment->parts.size || size > segment->parts.size - at) {
        segment_fail(segment, error);
        return NULL;
    }
    u64 last = size && segment->sound != SEGMENT_WHOLE ? divide_up(at + size, FILE_BLOCK) : 0;
    for (u64 block = at / FILE_BLOCK; block < last; block++) {
        if (segment->fetched[block])
            continue;
        mutex_lock(&segment->reading);
        bool read = read_blocks(segment, block, last, error);
        mutex_unlock(&segment->reading);
        if (!read)
            return NULL;
    }
    return segment->area.bytes + at;
}

static bool is_sound_string(const struct segment *segment, const u64 *offsets)
{
    return offsets[1] <= segment->entry.string_bytes && offsets[0] <= offsets[1] &&
           offsets[1] - offsets[0] <= SSJOIN_MAX_RECORD_BYTES;
}

static bool fetch_columns(struct segment *segment, ssjoin_error *error)
{
    if (!segment_fetch(segment, 0, segment->parts.signatures, error) ||
        !segment_fetch(segment, segment->parts.strings, segment->entry.string_bytes, error))
        return false;
    size_t walked = 0;
    for (u32 i = 0; i < segment->shape.width; i++) {
        for (u32 row = 0; row < segment->entry.count; row++) {
            if (!is_sound_string(segment, segment->columns[i].offsets + row))
                return segment_fail(segment, error);
            store_walked(&segment->store, &walked, sizeof(u64));
        }
    }
    return true;
}

/* Fetches numbers that must each be at least `step` above the one before. */
static bool fetch_rising(struct segment *segment, u64 at, u64 count, u32 step, ssjoin_error *error)
{
    const u32 *numbers = segment_fetch(segment, at, count * sizeof(u32), error);
    for (u64 i = 1; numbers && i < count; i++)
        if (numbers[i] < (u64)numbers[i - 1] + step)
            return segment_fail(segment, error);
    return numbers != NULL;
}

static bool fetch_classes(struct segment *segment, ssjoin_error *error)
{
    const struct sketches *s = &segment->sketches;
    return fetch_rising(segment, segment->parts.classes, s->classes + (u64)1, 0, error) &&
           ((s->starts[0] == 0 && s->starts[s->classes] == s->count) ||
            segment_fail(segment, error));
}

bool segment_fetch_parts(struct segment *segment, u32 parts, ssjoin_error *error)
{
    u32 missing = parts & ~segment->sound;
    if (!missing)
        return true;
    if ((parts == SEGMENT_WHOLE && !segment_fetch(segment, 0, segment->parts.size, error)) ||
        (missing & SEGMENT_COLUMNS && !fetch_columns(segment, error)) ||
        (missing & SEGMENT_CLASSES && !fetch_classes(segment, error)) ||
        (missing & SEGMENT_REMOVED &&
         !fetch_rising(segment, segment->parts.removed, segment->entry.removed, 1, error)))
        return false;
    segment->sound |= parts;
    return true;
}

bool segment_string(struct segment *segment, u32 column, u32 row, struct excerpt *string,
                    ssjoin_error *error)
{
    u64 at = (column * (segment->entry.count + (u64)1) + row) * sizeof(u64);
    if (!(segment->sound & SEGMENT_COLUMNS)) {
        const u64 *offsets = segment_fetch(segment, at, 2 * sizeof(u64), error);
        if (!offsets || !(is_sound_string(segment, offsets) || segment_fail(segment, error)) ||
            !segment_fetch(segment, segment->parts.strings + offsets[0], offsets[1] - offsets[0],
                           error))
            return false;
    }
    *string = column_excerpt(&segment->columns[column], row);
    return true;
}

u32 segment_sketched_row(struct segment *segment, u32 position, ssjoin_error *error)
{
    const u32 *row =
        segment_fetch(segment, segment->parts.order + position * sizeof(u32), sizeof(u32), error);
    return row && (*row < segment->entry.count || segment_fail(segment, error)) ? *row : NONE;
}

bool segment_id_rows(struct segment *segment, struct excerpt id, struct records *rows,
                     ssjoin_error *error)
{
    u32 count = segment->entry.count;
    *rows = (struct records){0};
    if (count == 0)
        return true;
    const u32 *starts =
        segment_fetch(segment, segment->parts.id_starts + id_bucket(id, count) * sizeof(u32),
                      2 * sizeof(u32), error);
    if (!starts || starts[0] > starts[1] || starts[1] > count)
        return segment_fail(segment, error);
    rows->count = starts[1] - starts[0];
    rows->ids = segment_fetch(segment, segment->parts.id_order + starts[0] * sizeof(u32),
                              rows->count * sizeof(u32), error);
    for (u32 i = 0; rows->ids && i < rows->count; i++)
        if (rows->ids[i] >= count)
            return segment_fail(segment, error);
    return rows->ids != NULL;
}

static void trim(void *store)
{
    store_trim(store);
}

ssjoin_input segment_input(struct segment *segment, u32 keys)
{
    return (ssjoin_input){.struct_size = sizeof(ssjoin_input),
                          .count = segment->entry.count,
                          .text = segment->columns[0],
                          .keys = segment->columns + 1,
                          .key_count = keys,
                          .trim = segment->store.paged ? trim : NULL,
                          .user = &segment->store,
                          .values = segment->columns + 1 + keys};
}
