#include "answer/collector.h"

#include "device/primitives.h"

#define MIN_ROWS 1024
#define MAX_ROWS (512 * MIB)  /* keeps their words within 32-bit offsets */
#define MAX_COUNTS (16 * MIB) /* matches that are expanded at a time */

static struct row_format format_of(const struct collector *collector)
{
    return collector->sorter->answer->output->format;
}

static u32 most_rows(const struct collector *collector)
{
    const struct device *device = collector->join->device;
    if (device->overrides.rows)
        return (u32)device->overrides.rows;
    u64 bytes = device_free_bytes(device);
    /* A CPU's rows count against the host's limit too. */
    if (device->limits.shares_host_memory)
        bytes = min64(bytes, collector->sorter->answer->question->options.max_memory / 2);
    /* A row, its sorted copy and the sort's four arrays, twice over for fragmentation. */
    u64 size = row_bytes(format_of(collector));
    u64 rows =
        min64(bytes / (2 * (2 * size + 4 * sizeof(u32))), device->limits.max_allocation / size);
    rows = min64(rows, MAX_ROWS / format_of(collector).limbs);
    /* Long sorted runs save merging. Otherwise the consumer can start sooner with less. */
    return (u32)clamp64(rows, MIN_ROWS, collector->sorter->order == AS_FOUND ? MIB : MAX_ROWS);
}

/* The rows' order so far, and the keys that it was last sorted by. */
struct row_sort {
    const struct collector *collector;
    struct buffer *keys;
    struct buffer *order;
};

static void sort_by(struct row_sort *sorting, struct sort_key key)
{
    struct device *device = sorting->collector->join->device;
    u32 count = sorting->collector->held;
    u32 limbs = format_of(sorting->collector).limbs;
    if (key.measure == MEASURE_TFIDF)
        FOR_RANGE(device, list_weighted_keys, 0, count, limbs, .rows = sorting->collector->rows,
                  .limbs = limbs,
                  .score_limbs = limbs - format_of(sorting->collector).column_scores,
                  .order = sorting->order, .key = key, .keys = sorting->keys);
    else
        FOR_ITEMS(device, list_sort_keys, count, .rows = sorting->collector->rows, .limbs = limbs,
                  .order = sorting->order, .key = key, .keys = sorting->keys);
    sort_by_key(device, &sorting->keys, &sorting->order, count, key.to - key.from);
}

static void sort_by_score(struct row_sort *sorting)
{
    const struct search *search = &sorting->collector->join->search;
    u64 largest = max64(search->sides[0]->largest, search->sides[1]->largest);
    u32 measure = search->rule.measure;
    u32 digits = score_digit_count(measure, largest, largest);
    /* Of the four sums of squares in two cosines, two are the same if their left records are. */
    if (measure == MEASURE_TFIDF)
        digits = (sorting->collector->sorter->order == BY_LEFT_SCORE ? 3 : 4) * square_bits(search);
    for (u32 to = digits; to > 0; to -= (u32)min64(to, 32))
        sort_by(sorting, (struct sort_key){KEY_SCORE, measure, digits, to > 32 ? to - 32 : 0, to});
}

static void sort_rows(struct collector *collector, bool last)
{
    struct device *device = collector->join->device;
    enum row_order order = collector->sorter->order;
    u32 count = collector->held;
    u32 bits = bit_length(collector->sorter->answer->source->records);
    struct row_sort sorting = {collector, words_new(device, count), NULL};
    sort_by(&sorting, (struct sort_key){.field = KEY_RIGHT, .to = bits});
    if (order == BY_LEFT_SCORE)
        sort_by_score(&sorting);
    sort_by(&sorting, (struct sort_key){.field = KEY_LEFT, .to = bits});
    if (order == BY_SCORE)
        sort_by_score(&sorting);

    struct buffer *places = NULL;
    if (collector->best) {
        places = words_new(device, count + (u64)1);
        FOR_ITEMS(device, flag_leading, count, .keys = sorting.keys, .most = collector->best,
                  .flags = places);
        scan32(device, places, count);
        collector->held = buffer_read32(device, places, count);
    }
    buffer_free(device, &sorting.keys);
    collector->capacity = last ? collector->held : collector->capacity;
    struct buffer *sorted =
        buffer_new(device, collector->capacity, row_bytes(format_of(collector)));
    FOR_ITEMS(device, gather_rows, count, .rows = collector->rows,
              .limbs = format_of(collector).limbs, .order = sorting.order, .places = places,
              .out = sorted);
    BUFFERS_FREE(device, &sorting.order, &places, &collector->rows);
    collector->rows = sorted;
}

static void consume(void *context, void *rows, u64 bytes)
{
    struct collector *collector = context;
    struct device *device = collector->join->device;
    struct answer *answer = collector->sorter->answer;
    mutex_lock(&answer->monitor->lock);
    double callback_ms = answer->output->callback_ms;
    collector->join->delivered |= !collector->repeatable;
    collector->consumer.take(collector->consumer.context, rows,
                             bytes / row_bytes(format_of(collector)), device->pool);
    device->meter.phase_start += answer->output->callback_ms - callback_ms;
    mutex_unlock(&answer->monitor->lock);
    device_progress(device, device->meter.done);
}

void collector_hand_on(struct collector *collector, struct buffer *rows, u32 count, bool last)
{
    struct join *join = collector->join;
    struct sorter *sorter = collector->sorter;
    if (sorter->order == AS_FOUND || (last && join->whole && sorter->rows.size == 0)) {
        size_t size = row_bytes(format_of(collector));
        device_visit(join->device,
                     &(struct visit){rows, 0, count * size, size, consume, collector});
        return;
    }
    sorter_add(sorter, join->device, rows, count);
    join->delivered |= device_ok(join->device) && !collector->repeatable;
    device_progress(join->device, join->device->meter.done);
}

static void flush(struct collector *collector, bool last)
{
    if (collector->held == 0)
        return;
    if (collector->sorter->order != AS_FOUND)
        sort_rows(collector, last);
    if (!last && collector->held <= collector->capacity / 2)
        return;
    if (collector->unfold)
        collector->unfold(collector->user, last);
    else
        collector_hand_on(collector, collector->rows, collector->held, last);
    collector->held = 0;
}

/* Makes room for some of `rows` more rows, by growing the array up to its limit or else by emptying
 * it. */
static void make_room(struct collector *collector, u64 rows)
{
    struct device *device = collector->join->device;
    if (!collector->most)
        collector->most = most_rows(collector);
    u64 wanted = collector->held + rows;
    if (wanted > collector->capacity && collector->capacity < collector->most) {
        u32 capacity = (u32)min64(2 * wanted, collector->most);
        size_t size = row_bytes(format_of(collector));
        struct buffer *larger = buffer_new(device, capacity, size);
        FOR_ITEMS(device, copy, collector->held * (size / sizeof(u32)), .in = collector->rows,
                  .addend = 0, .place = 0, .out = larger);
        buffer_free(device, &collector->rows);
        collector->rows = larger;
        collector->capacity = capacity;
    }
    if (collector->held == collector->capacity)
        flush(collector, false);
}

static void check_row_limit(const struct collector *collector, u64 more)
{
    struct answer *answer = collector->sorter->answer;
    struct row_limit *limit = answer->question->row_limit;
    if (!limit)
        return;
    mutex_lock(&answer->monitor->lock);
    u64 stored = collector->sorter->rows.size / row_bytes(format_of(collector));
    if (stored + collector->held + more > limit->most && monitor_ok(answer->monitor))
        limit->is_passed = !error_set(&answer->monitor->error, SSJOIN_CANCELLED, "too many rows");
    mutex_unlock(&answer->monitor->lock);
    device_progress(collector->join->device, collector->join->device->meter.done);
}

static void add_some(struct collector *collector, struct matches matches, u32 first, u32 count)
{
    struct device *device = collector->join->device;
    struct set_table set_table = collector->join->set_table;
    u32 ways = count << collector->expansion.directed;
    struct buffer *starts = buffer_new(device, ways + (u64)1, sizeof(u64));
    if (collector->count)
        collector->count(collector->user, matches, first, count, starts);
    else
        FOR_ITEMS(device, count_rows, count, .matches = matches, .first_match = first,
                  .set_table = set_table, .most = collector->expansion.most, .counts = starts);
    scan64(device, starts, ways);
    u64 total = buffer_read64(device, starts, ways);
    check_row_limit(collector, total);
    for (u64 row = 0; row < total && device_ok(device);) {
        make_room(collector, total - row);
        u32 rows = (u32)min64(total - row, collector->capacity - collector->held);
        FOR_ITEMS(device, expand, rows, .matches = matches, .first_match = first,
                  .set_table = set_table, .expansion = collector->expansion, .row_starts = starts,
                  .count = ways, .first_row = row, .place = collector->held,
                  .limbs = format_of(collector).limbs, .rows = collector->rows);
        collector->held += rows;
        row += rows;
    }
    collector->total += total;
    buffer_free(device, &starts);
}

static void add_packed(struct collector *collector, struct matches matches, u32 first, u32 count)
{
    struct device *device = collector->join->device;
    struct matches packed = {
        buffer_new(device, count, 2 * sizeof(u32)),
        words_new(device, count),
        matches.dots ? buffer_new(device, count, sizeof(struct amount)) : NULL,
        matches.column_scores
            ? buffer_new(device, (u64)count * matches.requirements, sizeof(struct column_score))
            : NULL,
        matches.requirements,
        0,
        matches.one_way};
    struct buffer *counter = words_zeroed(device, 1);
    FOR_ITEMS(device, pack_matches, count, .matches = matches, .first_match = first,
              .packed = packed, .count = counter);
    packed.count = buffer_read32(device, counter, 0);
    if (packed.count)
        add_some(collector, packed, 0, packed.count);
    BUFFERS_FREE(device, &packed.pairs, &packed.overlaps, &packed.dots, &packed.column_scores,
                 &counter);
}

void collector_add(struct collector *collector, struct matches matches)
{
    struct device *device = collector->join->device;
    u64 room = min64(device_free_bytes(device) / 8, device->limits.max_allocation / 2);
    u32 step =
        (u32)clamp64(room / (6 * sizeof(u64) + matches.requirements * sizeof(struct column_score)),
                     1, MAX_COUNTS);
    for (u32 first = 0; first < matches.count && device_ok(device); first += step)
        (collector->sparse || device->overrides.rows ? add_packed : add_some)(
            collector, matches, first, (u32)min64(step, matches.count - first));
}

bool collector_take(void *collector, struct matches matches)
{
    collector_add(collector, matches);
    return true;
}

void collector_discard(struct collector *collector)
{
    buffer_free(collector->join->device, &collector->rows);
    collector->total = 0;
    collector->held = collector->capacity = collector->most = 0;
}

void collector_finish(struct collector *collector)
{
    flush(collector, true);
    collector_discard(collector);
}
