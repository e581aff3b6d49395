/* Uploads a unit's records: as they lie if they are a run of an input, or else gathered. */
#include "join/phases.h"

#define TRIM_BYTES (4 * MIB)
#define FAULT_BYTES (64 * KIB) /* what one read of a mapped file may bring in */

/* How the records lie on the device. */
struct layout {
    struct job *job;
    const struct unit *unit;
    u32 *gathered_starts; /* one more than records; NULL for runs */
    struct span runs[2];
    u64 *untrimmed; /* bytes read since the last trim; NULL if no input is mapped */
};

static void note_read(const struct layout *layout, u64 bytes)
{
    if (layout->untrimmed && (*layout->untrimmed += bytes) >= TRIM_BYTES) {
        pthread_mutex_lock(&layout->job->lock);
        job_trim(layout->job);
        pthread_mutex_unlock(&layout->job->lock);
        *layout->untrimmed = 0;
    }
}

static const u64 *run_offsets(const struct layout *layout, u32 side)
{
    u32 first = layout->unit->sides[side].first;
    return input_of(layout->job, first)->text.offsets + row_of(layout->job, first);
}

/* Calls for the starts, or the lengths, of the unit's records from `first` up to `last`. */
static void produce_extents(const struct layout *layout, bool lengths, u64 first, u64 last,
                            u32 *out)
{
    const u32 *starts = layout->gathered_starts;
    for (u64 i = first; starts && i < last; i++)
        out[i - first] = lengths ? starts[i + 1] - starts[i] : starts[i];
    u64 base = 0;
    for (u32 side = 0; !starts && side < 2; side++) {
        struct records records = layout->unit->sides[side];
        if (records.count == 0)
            continue;
        const u64 *offsets = run_offsets(layout, side);
        u64 gap = input_of(layout->job, records.first)->text.gap;
        u64 shift = offsets[0] - (side ? layout->runs[0].length : 0);
        u64 end = min64(last, base + records.count);
        for (u64 i = max64(first, base); i < end; i++)
            out[i - first] = (u32)(lengths ? offsets[i - base + 1] - offsets[i - base] - gap
                                           : offsets[i - base] - shift);
        base += records.count;
    }
    note_read(layout, (last - first) * sizeof(u64));
}

static void produce_starts(const void *layout, u64 offset, u64 size, void *out)
{
    produce_extents(layout, false, offset / 4, (offset + size) / 4, out);
}

static void produce_lengths(const void *layout, u64 offset, u64 size, void *out)
{
    produce_extents(layout, true, offset / 4, (offset + size) / 4, out);
}

/* Copies what `span`, which lies at `start`, has of the bytes from `offset` up to `end`. */
static void copy_overlap(struct span span, u64 start, u64 offset, u64 end, u8 *out)
{
    u64 from = max64(start, offset);
    u64 to = min64(start + span.length, end);
    if (from < to)
        memcpy(out + (from - offset), span.bytes + (from - start), to - from);
}

static void produce_runs(const void *source, u64 offset, u64 size, void *out)
{
    const struct layout *layout = source;
    copy_overlap(layout->runs[0], 0, offset, offset + size, out);
    copy_overlap(layout->runs[1], layout->runs[0].length, offset, offset + size, out);
    note_read(layout, size);
}

static void produce_gathered(const void *source, u64 offset, u64 size, void *out)
{
    const struct layout *layout = source;
    const u32 *starts = layout->gathered_starts;
    u32 records = unit_records(layout->unit);
    u32 i = 0;
    for (u32 count = records; count > 1; count -= count / 2)
        i = starts[i + count / 2] <= offset ? i + count / 2 : i;
    for (uintptr_t previous = 0; i < records && starts[i] < offset + size; i++) {
        struct span span = record_text(layout->job, unit_record(layout->unit, i));
        copy_overlap(span, starts[i], offset, offset + size, out);
        note_read(layout, min64((uintptr_t)span.bytes - previous, FAULT_BYTES + span.length));
        previous = (uintptr_t)span.bytes;
    }
}

/* Returns the size of the text. */
static u64 lay_out_runs(struct layout *layout)
{
    for (u32 side = 0; side < 2; side++) {
        struct records records = layout->unit->sides[side];
        if (records.count == 0)
            continue;
        const ssjoin_column *text = &input_of(layout->job, records.first)->text;
        const u64 *offsets = run_offsets(layout, side);
        u64 length = offsets[records.count] - offsets[0] - text->gap;
        layout->runs[side] =
            (struct span){length ? (const u8 *)text->bytes + offsets[0] : NULL, length};
    }
    return layout->runs[0].length + layout->runs[1].length;
}

static u64 lay_out_gathered(struct layout *layout)
{
    u32 records = unit_records(layout->unit);
    u64 size = 0;
    for (u32 i = 0; i < records; i++) {
        layout->gathered_starts[i] = (u32)size;
        size += record_text(layout->job, unit_record(layout->unit, i)).length;
    }
    layout->gathered_starts[records] = (u32)size;
    return size;
}

void load_text(const struct pipeline *p, struct raw_text *text, void (*sent)(void *user, u64 bytes),
               void *user)
{
    struct device *device = p->device;
    struct job *job = p->worker->job;
    u64 untrimmed = 0;
    bool mapped = job->inputs[0].trim || job->inputs[1].trim;
    struct layout layout = {.job = job, .unit = p->unit, .untrimmed = mapped ? &untrimmed : NULL};
    bool gather = p->unit->sides[0].ids != NULL;
    u64 starts_size = (p->records + (u64)1) * sizeof(u32);
    if (p->records > MAX_UNIT_RECORDS)
        device_out_of_memory(device, "too many records for one unit");
    if (!device_ok(device))
        return;
    layout.gathered_starts = gather ? pages_allocate(starts_size) : NULL;
    if (gather && !layout.gathered_starts) {
        error_no_memory(&device->error);
        return;
    }
    u64 size = gather ? lay_out_gathered(&layout) : lay_out_runs(&layout);
    if (size + p->records > MAX_UNIT_BYTES)
        device_out_of_memory(device, "too much text for one unit");

    text->size = (u32)size;
    text->starts = words_new(device, p->records);
    text->lengths = words_new(device, p->records);
    text->bytes = buffer_new(device, size, 1);
    struct upload uploads[] = {
        {text->starts, p->records * sizeof(u32), produce_starts, &layout, mapped, NULL, NULL},
        {text->lengths, p->records * sizeof(u32), produce_lengths, &layout, mapped, NULL, NULL},
        {text->bytes, size, gather ? produce_gathered : produce_runs, &layout, mapped, sent, user},
    };
    for (size_t i = 0; i < COUNT_OF(uploads); i++)
        device_upload(device, &uploads[i]);
    note_read(&layout, TRIM_BYTES);
    pages_free(layout.gathered_starts, starts_size);
}

struct per_record {
    const struct unit *unit;
    const u32 *values;
};

static void produce_per_record(const void *source, u64 offset, u64 size, void *out)
{
    const struct per_record *wanted = source;
    for (u32 i = 0; i < size / 4; i++) {
        u32 record = unit_record(wanted->unit, (u32)(offset / 4) + i);
        ((u32 *)out)[i] = wanted->values ? wanted->values[record] : record;
    }
}

struct buffer *load_per_record(const struct pipeline *p, const u32 *values)
{
    struct per_record wanted = {p->unit, values};
    struct upload upload = {.buffer = words_new(p->device, p->records),
                            .size = p->records * sizeof(u32),
                            .produce = produce_per_record,
                            .source = &wanted};
    device_upload(p->device, &upload);
    return upload.buffer;
}
