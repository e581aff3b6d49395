#include "link/records.h"

#include <stdlib.h>

#define GRAIN 2048U
/* Symbols that a value may have beyond its bytes, as a date or a ligature does. */
#define SLACK 7U
#define EXACT_SYMBOLS (SLACK + 1) /* of a hash, which stands for an identifier */
#define NO_COPY 1U                /* in `originals`, until those are found */
#define AHEAD 16U

struct folding_lane {
    struct key folded;
    ssjoin_error error;
    u32 failed_at;
} __attribute__((aligned(64)));

struct preparation {
    struct link_records *records;
    u64 *hashes; /* of what copies share; 0 if the record can match nothing */
    struct folding_lane lanes[LINK_LANES];
};

/* The room for an input's rows before `row`. */
static u64 room_before(u32 columns, const ssjoin_input *input, u64 row)
{
    /* A row may lose nearly a float to the rounding. */
    u64 room = row * ((sizeof(struct figures) + VALUE_TAIL) * columns + sizeof(float));
    for (u32 field = 0; row && field < field_count(input); field++) {
        const ssjoin_column *column = field_of(input, field);
        room += column->offsets[row] - column->offsets[0] - row * column->gap + row * (SLACK + 1);
    }
    return round_up(room, sizeof(float));
}

/* Where the next symbols of a record go, and the hash of its folded text so far. */
struct writing {
    u8 *at;
    u64 hash;
};

/* Appends a field to the value that starts at `start`. False if it is not UTF-8. */
static bool write_field(struct folding_lane *lane, struct excerpt text, struct field_plan plan,
                        const u8 *start, struct writing *out)
{
    u8 digits[DATE_DIGITS];
    struct date date;
    struct excerpt value = {digits, DATE_DIGITS};
    if (plan.has_dates && value_date(&lane->folded, text, &date, &lane->error)) {
        date_write(date, plan.order, digits);
        out->hash += plan.order == EITHER_FIRST ? date.day : 0; /* no copy, though it agrees */
    } else if (value_fold(&lane->folded, text, &lane->error)) {
        value = (struct excerpt){lane->folded.bytes, lane->folded.length};
    } else {
        return false;
    }
    u64 hash = hash_bytes(value.bytes, value.length, 0);
    out->hash = mix64(out->hash) + hash;
    if (out->at > start && value.length)
        *out->at++ = SYMBOL_SPACE;
    if (!plan.is_exact)
        out->at = value_symbols(value, out->at, text.length + SLACK);
    for (u32 i = 0; plan.is_exact && value.length && i < EXACT_SYMBOLS;
         i++, hash /= SYMBOLS - SYMBOL_A)
        *out->at++ = (u8)(SYMBOL_A + hash % (SYMBOLS - SYMBOL_A));
    return true;
}

/* Returns the hash of the values, or 0 if there is none. */
static u64 write_record(const struct link_records *records, struct folding_lane *lane, u32 record)
{
    const struct source *source = records->task->source;
    const ssjoin_input *input = input_of(source, record);
    const struct field_plan *plans = records->columns.fields[input - source->inputs];
    u8 *start = values_of(records, record);
    struct writing out = {start, 0};
    for (u32 column = 0; column < records->columns.count; column++) {
        const u8 *value = out.at;
        for (u32 field = 0; field < field_count(input); field++) {
            if (plans[field].column != column)
                continue;
            struct excerpt text =
                field_value(records->task->options, input, field, row_of(source, record));
            if (!write_field(lane, text, plans[field], value, &out)) {
                lane->failed_at = record;
                return record_error(source, record, &lane->error, "the text is not valid UTF-8");
            }
        }
        out.at = value_close(value, out.at);
    }
    return out.at > start + records->columns.count ? out.hash | 1 : 0;
}

u64 hash_rules(const struct link_records *records, u32 record)
{
    const struct source *source = records->task->source;
    u64 hash = 0;
    u32 all = NONE;
    for (u32 pass = 0; pass < pass_count(source); pass++) {
        all &= block_in_pass(source, pass, record);
        hash = mix64(hash + block_in_pass(source, pass, record));
    }
    for (u32 i = 0; i < records->task->options->requirement_count; i++) {
        struct excerpt value =
            column_excerpt(&input_of(source, record)->values[i], row_of(source, record));
        hash = hash_bytes(value.bytes, value.length, hash);
    }
    return all == NONE ? 0 : mix64(hash + (record < records->left)) | 1;
}

static void write_records(void *context, struct link_range range)
{
    struct preparation *p = context;
    struct link_records *records = p->records;
    const struct source *source = records->task->source;
    struct folding_lane *lane = &p->lanes[range.lane];
    u64 right_start = room_before(records->columns.count, source->inputs, records->left);
    for (u32 record = range.first; record < range.last && !lane->error.status; record++) {
        records->starts[record] =
            room_before(records->columns.count, input_of(source, record), row_of(source, record)) +
            (record < records->left ? 0 : right_start);
        u64 hash = write_record(records, lane, record);
        u64 rules = hash_rules(records, record);
        p->hashes[record] = hash && rules ? mix64(hash + rules) | 1 : 0;
    }
}

/* Reports the earliest record's failure, as one thread would. */
static bool close_lanes(struct preparation *p, struct monitor *monitor)
{
    const struct folding_lane *failed = NULL;
    for (const struct folding_lane *lane = p->lanes; lane < p->lanes + LINK_LANES; lane++) {
        free(lane->folded.bytes);
        if (lane->error.status != SSJOIN_OK && (!failed || lane->failed_at < failed->failed_at))
            failed = lane;
    }
    return failed ? error_copy(&monitor->error, &failed->error) : monitor_ok(monitor);
}

/* A label holds for the copies of its records too. But one that sets a copy against another, or
 * chooses a later copy as a partner, makes that an original. A matched record needs no values. */
static void mark_labelled(const struct link_records *records, u64 *hashes)
{
    const ssjoin_options *options = records->task->options;
    for (size_t i = 0; i < options->label_count; i++) {
        const ssjoin_label *label = &options->labels[i];
        u32 pair[2] = {label_record(records, label, 0), label_record(records, label, 1)};
        for (u32 side = 0; side < 2; side++) {
            if (label->is_match && !hashes[pair[side]])
                hashes[pair[side]] = mix64(pair[side] + (u64)1) | 1;
            if (label->is_match ? !is_self_link(records) : hashes[pair[0]] == hashes[pair[1]])
                records->originals[pair[side]] = NO_COPY;
        }
    }
}

static bool have_same_symbols(const struct link_records *records, u32 x, u32 y)
{
    const u8 *a = values_of(records, x);
    const u8 *b = values_of(records, y);
    for (u32 ends = 0; ends < records->columns.count; ends += *a++ == SYMBOL_END)
        if (*a != *b++)
            return false;
    return true;
}

/* `latest` is a hash table of each original's latest copy + 1, below half of its hash. Returns the
 * slot of the record's original, or else a free one. */
static u64 *slot_of(const struct link_records *records, const u64 *hashes, u32 record, u64 *latest,
                    u64 size)
{
    u64 hash = hashes[record];
    for (u64 place = high_product(hash, size);; place = place + 1 < size ? place + 1 : 0) {
        u32 copy = (u32)latest[place] - 1;
        if (!latest[place] || (latest[place] >> 32 == (u32)hash && hashes[copy] == hash &&
                               have_same_symbols(records, copy, record)))
            return &latest[place];
    }
}

static void find_copies(struct link_records *records, const u64 *hashes, u64 *latest, u64 size)
{
    for (u32 record = 0; record < records->count; record++) {
        u64 hash = hashes[record];
        if (record + AHEAD < records->count)
            __builtin_prefetch(&latest[high_product(hashes[record + AHEAD], size)]);
        bool is_apart = records->originals[record] == NO_COPY;
        records->originals[record] = hash ? record : NONE;
        records->next_copy[record] = NONE;
        if (!hash)
            continue;
        u64 *slot = slot_of(records, hashes, record, latest, size);
        if (*slot && !is_apart) {
            u32 copy = (u32)*slot - 1;
            records->originals[record] = records->originals[copy];
            records->next_copy[copy] = record;
        } else {
            records->distinct[0] += record < records->left;
            records->distinct[1] += record >= records->first_right;
        }
        if (!*slot || !is_apart)
            *slot = hash << 32 | (record + 1);
    }
}

u32 *count_copies(const struct link_records *records)
{
    u32 *copies = link_array(records->task, records->left, sizeof *copies);
    for (u32 record = 0; copies && record < records->left; record++)
        if (records->originals[record] != NONE)
            copies[records->originals[record]]++;
    return copies;
}

static bool is_complete(const struct link_records *records, u32 record)
{
    bool complete = true;
    for (u32 column = 0; column < records->columns.count; column++)
        complete &= figures_of(records, record)[column].length > 0;
    return complete;
}

u32 *count_sure_copies(const struct link_records *records)
{
    u32 *copies = link_array(records->task, records->left, sizeof *copies);
    for (u32 record = 0; copies && record < records->left; record++) {
        u32 original = records->originals[record];
        if (original != NONE)
            copies[original] +=
                original == record || is_variant(records, record) || is_complete(records, original);
    }
    return copies;
}

u64 records_memory(const struct source *source)
{
    u32 columns = (u32)min64(field_count(source->inputs), MAX_COLUMNS);
    u64 left = left_records(source);
    return room_before(columns, &source->inputs[0], left) +
           room_before(columns, &source->inputs[1], source->records - left) +
           (u64)source->records * (columns + 3) * sizeof(u64);
}

bool prepare_records(const struct link_task *task, struct link_records *records)
{
    const struct source *source = task->source;
    u32 count = source->records;
    u32 left = left_records(source);
    *records = (struct link_records){task, .count = count, .left = left,
                                     .first_right = source->two_inputs ? left : 0};
    if (!plan_columns(task, &records->columns))
        return false;
    u64 size = 2 * (u64)count + 1;
    u64 room = room_before(records->columns.count, &source->inputs[0], left) +
               room_before(records->columns.count, &source->inputs[1], count - left);
    records->bytes = link_array(task, room, 1);
    records->starts = link_array(task, count, sizeof(u64));
    records->originals = link_array(task, count, sizeof(u32));
    records->next_copy = link_array(task, count, sizeof(u32));
    struct preparation p = {records, .hashes = link_array(task, count, sizeof(u64))};
    u64 *latest = link_array(task, size, sizeof(u64));
    link_for(task, (struct link_loop){count, GRAIN, 0.05}, write_records, &p);
    if (close_lanes(&p, task->monitor)) {
        mark_labelled(records, p.hashes);
        find_copies(records, p.hashes, latest, size);
    }
    store_release(task->store, p.hashes);
    store_release(task->store, latest);
    return monitor_ok(task->monitor);
}
