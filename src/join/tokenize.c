/* Folds the text and gives each token an id; see kernels/fold.cl and kernels/tokenize.cl. */
#include <ctype.h>
#include <stdio.h>

#include "join/phases.h"

#define FIRST_TABLE (1U << 17)
#define TABLE_GROWTH 8
#define MAX_PROBES 24
#define QUOTED_BYTES 40

/* A table that starts small, since most inputs have few distinct tokens, and grows until they all
 * fit. At twice the slots it has room for anything, and a search never gives up. */
struct table {
    struct buffer *places;
    u64 size;
    u64 ample;
};

static struct table table_for(const struct pipeline *p, u32 slots, u64 expected)
{
    u64 ample = min64(power_of_two_up(2 * (u64)slots), 1U << 31);
    u64 first =
        p->device->overrides.table ? p->device->overrides.table : max64(FIRST_TABLE, 2 * expected);
    return (struct table){NULL, min64(power_of_two_up(first), ample), ample};
}

#define TABLE_ARGUMENTS(table)                                                                     \
    BUF((table).places), U32((table).size - 1),                                                    \
        U32((table).size < (table).ample ? MAX_PROBES : NONE - 1)

/* Frees the places, and returns whether to try again. */
static bool table_was_full(const struct pipeline *p, struct table *table, u32 status[STATUS_WORDS])
{
    read_status(p, status);
    buffer_free(p->device, &table->places);
    if (!device_ok(p->device) || !status[STATUS_TABLE_FULL])
        return false;
    words_fill(p->device, p->status, STATUS_TABLE_FULL, STATUS_TABLE_FULL + 1, 0);
    table->size = min64(table->size * TABLE_GROWTH, table->ample);
    return true;
}

static bool is_integer(const u8 *word, u64 length)
{
    u64 value = 0;
    for (u64 i = length > 1 && word[0] == '+'; i < length; i++)
        if (!isdigit(word[i]) || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, (u64)(word[i] - '0'), &value))
            return false;
    return true;
}

/* The device found the record. This finds the word in it to quote. */
static void report_bad_integer(const struct pipeline *p, u32 record)
{
    struct span text = record_text(p->job, record);
    u64 start = 0;
    u64 end = 0;
    for (; start < text.length; start = end + 1) {
        end = start;
        while (end < text.length && !(text.bytes[end] < 0x80 && isspace(text.bytes[end])))
            end++;
        if (!is_integer(text.bytes + start, end - start))
            break;
    }
    start = min64(start, end);
    u64 length = min64(end - start, QUOTED_BYTES);
    while (start + length < end && (text.bytes[start + length] & 0xC0) == 0x80)
        length--;
    char what[128];
    (void)snprintf(what, sizeof what, "'%.*s%s' is not an unsigned 64-bit integer", (int)length,
                   (const char *)text.bytes + start, start + length < end ? "..." : "");
    record_error(p->job, record, &p->device->error, what);
}

struct folding {
    const struct pipeline *p;
    struct raw_text raw;
    struct buffer *offsets;
    struct buffer *bytes;
    u32 segments;
    u32 measured; /* of them */
};

#define RECORD_ARGUMENTS(f)                                                                        \
    BUF((f)->raw.bytes), BUF((f)->raw.starts), BUF((f)->raw.lengths), U32((f)->p->records),        \
        U32((f)->segments), BUF((f)->p->device->fold_table), STRUCT((f)->p->job->grammar)

/* Measures the segments that need no more than the first `bytes` of the text. */
static void measure_arrived(void *folding, u64 bytes)
{
    struct folding *f = folding;
    struct device *device = f->p->device;
    u32 segment = device->tuning.segment;
    if (!f->offsets) {
        f->segments = (u32)divide_up((u64)f->raw.size + f->p->records, segment);
        f->offsets = buffer_new(device, 2 * (u64)f->segments + 1, sizeof(u64));
    }
    /* A segment's bytes lie before its last position, but for the rest of one character. */
    u32 ready = bytes == f->raw.size ? f->segments : (u32)((bytes - 4) / segment);
    /* A launch takes about as long for one segment as for a full grid of them. */
    if (ready < f->segments && ready - f->measured < device_width(device) &&
        !device->overrides.tiny)
        return;
    launch_range(device, KERNEL_fold_measure, f->measured, ready, 1,
                 ARGUMENTS(RECORD_ARGUMENTS(f), BUF(f->offsets), BUF(f->p->status)));
    f->measured = ready;
}

static struct folding fold(const struct pipeline *p, struct token_slots *slots)
{
    struct device *device = p->device;
    struct folding f = {.p = p};
    pipeline_enter(p, PHASE_UPLOAD);
    load_text(p, &f.raw, measure_arrived, &f);
    pipeline_enter(p, PHASE_TOKENIZE);
    measure_arrived(&f, f.raw.size);
    scan64(device, f.offsets, 2 * f.segments);
    u64 size = buffer_read64(device, f.offsets, f.segments);
    slots->count = (u32)(buffer_read64(device, f.offsets, 2 * (u64)f.segments) - size);
    u32 bad = buffer_read32(device, p->status, STATUS_BAD_TEXT);
    if (device_ok(device) && bad != NONE)
        record_error(p->job, unit_record(p->unit, bad), &device->error,
                     "the text is not valid UTF-8");
    if (size > MAX_UNIT_BYTES)
        device_out_of_memory(device, "too much folded text for one unit");

    slots->starts = words_new(device, p->records + (u64)1);
    f.bytes = buffer_new(device, size + 1 + PADDING, 1);
    FOR_ITEMS(device, fold_write, f.segments, RECORD_ARGUMENTS(&f), BUF(f.offsets), BUF(f.bytes),
              BUF(slots->starts), BUF(p->status));
    buffer_free(device, &f.raw.bytes);
    buffer_free(device, &f.raw.starts);
    buffer_free(device, &f.raw.lengths);
    return f;
}

/* A first guess at the distinct tokens: the longer a token, the less it repeats. */
static u64 expected_tokens(struct grammar grammar, u32 slots)
{
    if (grammar.split == SPLIT_GRAMS)
        return grammar.length <= 3 ? 0 : slots >> (grammar.length < 8 ? 10 - grammar.length : 1);
    return grammar.length == 1 ? slots / 32 : slots / 2;
}

struct token_slots tokenize(const struct pipeline *p)
{
    struct device *device = p->device;
    struct token_slots slots = {0};
    struct folding folded = fold(p, &slots);
    slots.tokens = padded_new(device, slots.count, 1);
    struct table table = table_for(p, slots.count, expected_tokens(p->job->grammar, slots.count));
    u32 status[STATUS_WORDS];
    do {
        table.places = words_zeroed(device, table.size);
        FOR_ITEMS(device, tokenize, folded.segments, BUF(folded.bytes), BUF(folded.offsets),
                  U32(folded.segments), BUF(slots.starts), U32(p->records), STRUCT(p->job->grammar),
                  TABLE_ARGUMENTS(table), BUF(slots.tokens), BUF(p->status));
    } while (table_was_full(p, &table, status));
    if (device_ok(device) && status[STATUS_BAD_INTEGER] != NONE)
        report_bad_integer(p, unit_record(p->unit, status[STATUS_BAD_INTEGER]));
    buffer_free(device, &folded.bytes);
    buffer_free(device, &folded.offsets);
    slots.ids = (u32)table.size;
    return slots;
}

void tag_tokens(const struct pipeline *p, struct token_slots *slots, struct buffer **tags)
{
    struct device *device = p->device;
    struct buffer *ids = padded_new(device, slots->count, 1);
    struct table table = table_for(p, slots->count, slots->ids / 2);
    u32 status[STATUS_WORDS];
    do {
        table.places = words_zeroed(device, table.size);
        FOR_ITEMS(device, tag_tokens, slots->count, BUF(slots->tokens), BUF(*tags),
                  TABLE_ARGUMENTS(table), BUF(ids), BUF(p->status));
    } while (table_was_full(p, &table, status));
    buffer_free(device, tags);
    buffer_free(device, &slots->tokens);
    slots->tokens = ids;
    slots->ids = (u32)table.size;
}
