/* Uploads records: as they lie if they are a run of an input, or else gathered. */
#include "base/store.h"
#include "corpus/steps.h"
#include "platform/memory.h"

#define LEAST_UNTRIMMED (4 * MIB)

/* How the records lie on the device. */
struct layout {
    const struct source *source;
    struct records records;
    u32 *gathered_starts; /* one more than records; NULL for a run */
};

static void trim(const void *layout)
{
    source_trim(((const struct layout *)layout)->source);
}

/* An upload that may bring in `spread` bytes of a mapped input for each of its own. */
static void upload(struct device *device, const struct layout *layout, struct buffer *buffer,
                   u64 size, upload_fn *produce, u64 spread)
{
    u64 step = round_up(max64(layout->source->untrimmed, LEAST_UNTRIMMED) / spread + 1, 64);
    device_upload(device, &(struct upload){buffer, size, produce, layout,
                                           is_mapped(layout->source) ? trim : NULL, step});
}

static const ssjoin_column *text_of(const struct layout *layout)
{
    return &input_of(layout->source, record_at(layout->records, 0))->text;
}

static const u64 *run_offsets(const struct layout *layout)
{
    return text_of(layout)->offsets + row_of(layout->source, layout->records.first);
}

/* Writes where records start, and as if one more followed the last. */
static void produce_starts(const void *source, u64 offset, u64 size, void *out)
{
    const struct layout *layout = source;
    const u64 *offsets = run_offsets(layout);
    for (u64 i = 0, first = offsets[0]; i < size / 4; i++)
        ((u32 *)out)[i] = (u32)(offsets[offset / 4 + i] - first);
}

static void produce_run(const void *source, u64 offset, u64 size, void *out)
{
    const struct layout *layout = source;
    memcpy(out, text_of(layout)->bytes + run_offsets(layout)[0] + offset, size);
}

static void produce_gathered(const void *source, u64 offset, u64 size, void *out)
{
    const struct layout *layout = source;
    const u32 *starts = layout->gathered_starts;
    u32 i = 0;
    for (u32 count = layout->records.count; count > 1; count -= count / 2)
        i = starts[i + count / 2] <= offset ? i + count / 2 : i;
    for (; i < layout->records.count && starts[i] < offset + size; i++) {
        fetch_text(layout->source, layout->records, i);
        struct excerpt span = record_text(layout->source, record_at(layout->records, i));
        u64 from = max64(starts[i], offset);
        u64 to = min64(starts[i] + span.length, offset + size);
        if (from < to)
            memcpy((u8 *)out + (from - offset), span.bytes + (from - starts[i]), to - from);
    }
}

struct raw_text load_text(const struct builder *builder)
{
    struct raw_text text = {.records = builder->records};
    struct device *device = builder->device;
    const struct source *source = builder->request->source;
    struct layout layout = {source, builder->request->records, NULL};
    bool gather = layout.records.ids != NULL;
    u64 starts_size = (builder->records + (u64)1) * sizeof(u32);
    if (builder->records > MAX_CORPUS_RECORDS)
        device_out_of_memory(device, "too many records at once");
    if (!device_ok(device))
        return text;
    layout.gathered_starts = gather ? pages_allocate(starts_size) : NULL;
    if (gather && !layout.gathered_starts) {
        error_no_memory(&device->error);
        return text;
    }
    u64 size = gather
                   ? lay_out_records(source, layout.records, device->pool, layout.gathered_starts)
                   : run_length(source, layout.records);
    if (size + builder->records > MAX_CORPUS_BYTES)
        device_out_of_memory(device, "too much text at once");

    text.size = (u32)size;
    text.gap = gather ? 0 : text_of(&layout)->gap;
    text.segments = (u32)divide_up(size + builder->records, device->tuning.segment);
    text.starts = words_new(device, builder->records + (u64)1);
    text.bytes = buffer_new(device, size, 1);
    if (gather) {
        device_upload(device,
                      &(struct upload){text.starts, starts_size, .source = layout.gathered_starts});
        upload(device, &layout, text.bytes, size, produce_gathered,
               1 + STORE_FAULT * builder->records / max64(size, 1));
    } else {
        upload(device, &layout, text.starts, starts_size, produce_starts, 2);
        upload(device, &layout, text.bytes, size, produce_run, 1);
    }
    pages_free(layout.gathered_starts, starts_size);
    return text;
}

struct per_record {
    struct records records;
    const u32 *values;
};

static void produce_per_record(const void *source, u64 offset, u64 size, void *out)
{
    const struct per_record *wanted = source;
    for (u32 i = 0; i < size / 4; i++) {
        u32 record = record_at(wanted->records, (u32)(offset / 4) + i);
        ((u32 *)out)[i] = wanted->values ? wanted->values[record] : record;
    }
}

struct buffer *load_per_record(const struct builder *builder, const u32 *values)
{
    struct per_record wanted = {builder->request->records, values};
    struct upload upload = {.buffer = words_new(builder->device, builder->records),
                            .size = builder->records * sizeof(u32),
                            .produce = produce_per_record,
                            .source = &wanted};
    device_upload(builder->device, &upload);
    return upload.buffer;
}
