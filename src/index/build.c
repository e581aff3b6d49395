#include "index/build.h"

/* Returns the bytes of a column's strings, and raises `longest`. Unless `ends` is NULL, it writes
 * where each ends after ends[-1]. */
static u64 measure(const struct row_source *source, u32 column, u64 *ends, u64 *longest)
{
    u64 bytes = 0;
    u64 before = ends ? ends[-1] : 0;
    for (u64 i = 0; i < source->rows.count; i++) {
        u64 length = source_string(source, column, i).length;
        *longest = max64(*longest, length);
        bytes += length;
        if (ends)
            ends[i] = before + bytes;
        if ((i + 1) % (STORE_STRIDE / sizeof(u64)) == 0)
            row_source_trim(source);
    }
    return bytes;
}

struct record_copying {
    const struct row_source *source;
    struct segment *segment;
    u32 column;
    const u64 *offsets; /* of the source's first row there */
};

static bool copy_some(void *context, struct work_lane *lane, u64 first, u64 last)
{
    const struct record_copying *c = context;
    char *strings = c->segment->area.bytes + c->segment->parts.strings;
    (void)lane;
    for (u64 i = first; i < last; i++) {
        struct excerpt string = source_string(c->source, c->column, i);
        memcpy(strings + c->offsets[i], string.bytes,
               min64(string.length, c->offsets[i + 1] - c->offsets[i]));
    }
    return true;
}

static void rest(void *context)
{
    const struct record_copying *c = context;
    row_source_trim(c->source);
    store_trim(&c->segment->store);
}

static bool copy_columns(struct segment *segment, struct segment_content content,
                         const struct work *work)
{
    u64 *offsets = area_numbers(&segment->area);
    u64 end = 0;
    for (u32 column = 0; column < segment->shape.width; column++, offsets++) {
        *offsets = end;
        for (u32 i = 0; i < content.source_count; i++) {
            struct record_copying c = {&content.sources[i], segment, column, offsets};
            u32 count = c.source->rows.count;
            u64 bytes = measure(c.source, column, offsets + 1, &(u64){0});
            end += bytes;
            offsets += count;
            /* A mapped file can change between the two walks. */
            if (end > segment->entry.string_bytes)
                return error_set(work->error, SSJOIN_ERROR_IO, "the input changed as it was read");
            u64 step = step_for(count, bytes);
            if (!work_run(work, (struct work_loop){count, step, copy_some, &c, rest, 0}))
                return false;
        }
    }
    return true;
}

static bool hash_ids(struct segment *segment, const struct work *work)
{
    u32 count = segment->entry.count;
    if (!segment->shape.id_column || count == 0)
        return true;
    struct store store = allowance_store(work->allowance);
    u32 *buckets = store_allocate(&store, count, sizeof(u32), work->error);
    size_t walked = 0;
    for (u32 row = 0; buckets && row < count; row++) {
        struct excerpt id = column_excerpt(&segment->columns[segment->shape.id_column], row);
        buckets[row] = id_bucket(id, count);
        store_walked(&segment->store, &walked, id.length + sizeof(u64));
    }
    if (buckets)
        group_by_key(buckets, count, count,
                     (void *)(segment->area.bytes + segment->parts.id_starts),
                     (void *)(segment->area.bytes + segment->parts.id_order));
    store_clear(&store);
    return buckets != NULL;
}

static bool derive(struct segment *segment, struct segment_content content, const struct work *work)
{
    char *bytes = segment->area.bytes;
    struct segment_parts *parts = &segment->parts;
    ssjoin_input input = segment_input(segment, 0);
    /* What pads the parts goes into the file too. */
    memset(bytes + parts->removed, 0, parts->batches - parts->removed);
    u64 strings_end = parts->strings + segment->entry.string_bytes;
    memset(bytes + strings_end, 0, parts->size - strings_end);
    for (u32 i = 0; i < content.removed.count; i++)
        segment->removed[i] = record_at(content.removed, i);
    if (content.batches.length)
        memcpy(bytes + parts->batches, content.batches.bytes, content.batches.length);
    if (!sketches_make(&segment->sketches, &input, segment->shape.tokenization, work, 0.9))
        return false;
    segment->entry.classes = segment->sketches.classes;
    *parts = segment_lay_out(segment->entry, segment->shape);
    return hash_ids(segment, work);
}

struct segment *segment_build(struct segment_content content, struct record_shape shape,
                              const struct work *work)
{
    struct segment_entry entry = {.batch_bytes = content.batches.length,
                                  .removed = content.removed.count};
    u64 longest = 0;
    for (u32 i = 0; i < content.source_count; i++) {
        entry.count += content.sources[i].rows.count;
        for (u32 column = 0; column < shape.width; column++)
            entry.string_bytes += measure(&content.sources[i], column, NULL, &longest);
    }
    entry.classes = content.only_columns ? 0 : classes_for(longest);
    struct segment *segment = segment_new(entry, shape, NULL, work->allowance, work->error);
    if (segment && copy_columns(segment, content, work) &&
        (content.only_columns || derive(segment, content, work)))
        return segment;
    segment_release(segment);
    return NULL;
}
