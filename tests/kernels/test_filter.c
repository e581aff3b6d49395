/* The index, signature, filter and verification kernels against plain C. */
#include "kernels/rig.h"

/* An index and its sets, on the host. */
struct snapshot {
    struct rig *rig;
    struct collection collection;
    struct index index;
    struct set *sets;
    u32 *tokens;
    u32 *entry_sets;
    u32 *entry_tokens;
    u32 (*ranges)[2];
    int (*slacks)[2];
    u64 *signatures;
};

static const u32 *tokens_of(const struct snapshot *s, u32 entry)
{
    return s->tokens + (size_t)s->sets[s->entry_sets[entry]].start * 4;
}

static u32 position_of(const struct snapshot *s, u32 entry)
{
    u32 position = s->sets[s->entry_sets[entry]].unshared;
    while (tokens_of(s, entry)[position] < s->entry_tokens[entry])
        position++;
    return position;
}

static bool is_in_range(const struct snapshot *s, u32 row, u32 column)
{
    struct rule rule = s->rig->job.rule;
    struct set a = s->sets[s->entry_sets[row]];
    struct set b = s->sets[s->entry_sets[column]];
    return s->entry_tokens[row] == s->entry_tokens[column] &&
           s->entry_sets[column] < s->entry_sets[row] &&
           ((a.records ^ b.records) >= SET_SIDE) == is_cross(&s->rig->unit) &&
           position_of(s, column) < index_prefix(rule, b.size) &&
           required_overlap(rule, a.size, b.size) <= min64(b.size, a.size - position_of(s, row));
}

static void check_entry(const struct snapshot *s, u32 e)
{
    struct rule rule = s->rig->job.rule;
    u32 size = s->sets[s->entry_sets[e]].size;
    u32 position = position_of(s, e);
    u32 words = s->index.plan.words;
    u64 signature[8] = {0};
    for (u32 i = position; i < size; i++)
        signature[tokens_of(s, e)[i] / 64 % words] ^= (u64)1 << tokens_of(s, e)[i] % 64;
    assert_memory_equal(signature, s->signatures + (size_t)e * words, words * sizeof(u64));
    assert_true(position < probe_prefix(rule, size));
    if (!s->index.plan.tensor) {
        assert_int_equal(s->slacks[e][0], (int)(size - position) - row_need(rule, size));
        assert_int_equal(s->slacks[e][1], (int)(size - position) - column_need(rule, size));
    }
    for (u32 column = 0; column < s->index.entries; column++)
        if ((column >= s->ranges[e][0] && column < s->ranges[e][1]) != is_in_range(s, e, column))
            fail_msg("the range of row %u is wrong about column %u", e, column);
}

static bool survives(const struct snapshot *s, u32 row, u32 column)
{
    u32 words = s->index.plan.words;
    int bits = 0;
    for (u32 w = 0; w < words; w++) {
        u64 x = s->signatures[(size_t)row * words + w];
        u64 y = s->signatures[(size_t)column * words + w];
        bits += __builtin_popcountll(s->index.plan.tensor ? x & y : x ^ y);
    }
    int bound = s->slacks[row][0] + s->slacks[column][1];
    return s->index.plan.tensor ? bits >= bound : bits <= bound;
}

/* Runs the filter into room for `capacity`, in tasks of a random size, and reads the status. */
static struct buffer *run_filter(struct snapshot *s, u32 capacity, u32 status[STATUS_WORDS])
{
    struct device *device = s->rig->device;
    const struct index *index = &s->index;
    u32 size = 20 + random_below(&s->rig->seed, 300);
    u32 tasks = (u32)divide_up(index->work, size);
    struct schedule schedule = {index->work, index->entries, index->tiles, tasks, size, tasks + 1,
                                0,           tasks,          capacity};
    struct buffer *survivors = buffer_new(device, capacity, sizeof(u64));
    words_fill(device, s->rig->p.status, STATUS_SURVIVORS, STATUS_OVERFLOW + 1, 0);
    launch(device, filter_kernel(index->plan), (u64)tasks * device->tuning.group,
           ARGUMENTS(STRUCT(schedule), BUF(index->tile_columns), BUF(index->tile_starts),
                     BUF(index->signatures), BUF(index->slacks), BUF(index->ranges), BUF(survivors),
                     BUF(s->rig->p.status)));
    read_status(&s->rig->p, status);
    return survivors;
}

static void check_verify(const struct snapshot *s, struct buffer *candidates, const u64 *survivors,
                         u32 count)
{
    struct rig *rig = s->rig;
    struct device *device = rig->device;
    struct buffer *overlaps = words_new(device, count);
    struct buffer *rows = buffer_new(device, count, sizeof(u64));
    LAUNCH(device, verify, count, BUF(s->collection.sets), BUF(s->collection.quads),
           BUF(s->index.entry_sets), BUF(s->index.entry_tokens), STRUCT(rig->job.rule),
           BUF(rig->p.status), U32(KEEP_RECORDS), BUF(candidates), BUF(overlaps), BUF(rows),
           BUF(words_zeroed(device, 2 * round_up(min64(count + 1, device_width(device)), 256))));
    u32 *found = from_device(device, overlaps, count, sizeof(u32));
    u64 *worth = from_device(device, rows, count, sizeof(u64));
    char *slash;
    u64 num = strtoull(rig->threshold, &slash, 10);
    u64 den = strtoull(slash + 1, NULL, 10);
    for (u32 k = 0; k < count; k++) {
        u32 row = (u32)survivors[k];
        u32 column = (u32)(survivors[k] >> 32);
        struct set a = s->sets[s->entry_sets[row]];
        struct set b = s->sets[s->entry_sets[column]];
        u32 common = count_common(tokens_of(s, row), a.size, tokens_of(s, column), b.size);
        u32 earlier =
            count_common(tokens_of(s, row), position_of(s, row), tokens_of(s, column), b.size);
        bool counts = !earlier && reaches(rig->options.measure, common, a.size, b.size, num, den);
        assert_int_equal(found[k], counts ? common : 0);
        assert_int_equal(worth[k],
                         counts ? (u64)(a.records & ~SET_SIDE) * (b.records & ~SET_SIDE) : 0);
    }
    free(found);
    free(worth);
}

static void check_filter(struct snapshot *s)
{
    u32 count = 0;
    for (u32 row = 0; row < s->index.entries; row++)
        for (u32 column = s->ranges[row][0]; column < s->ranges[row][1]; column++)
            count += survives(s, row, column);
    u32 status[STATUS_WORDS];
    if (count > 0) {
        run_filter(s, count - 1, status);
        assert_true(status[STATUS_OVERFLOW]);
    }
    struct buffer *candidates = run_filter(s, count, status);
    assert_false(status[STATUS_OVERFLOW]);
    assert_int_equal(status[STATUS_SURVIVORS], count);

    u64 *survivors = from_device(s->rig->device, candidates, count, sizeof(u64));
    check_verify(s, candidates, survivors, count);
    qsort(survivors, count, sizeof(u64), compare_u64);
    for (u32 k = 0; k < count; k++) {
        u32 row = (u32)survivors[k];
        u32 column = (u32)(survivors[k] >> 32);
        assert_true(is_in_range(s, row, column) && survives(s, row, column));
        assert_true(k == 0 || survivors[k - 1] != survivors[k]);
    }
    free(survivors);
}

static void check_index(struct rig *rig)
{
    struct device *device = rig->device;
    device->overrides.plan = 1 + random_below(&rig->seed, 2);
    device->overrides.bits = 64U << random_below(&rig->seed, WIDTHS);
    device->overrides.filter = 1 + random_below(&rig->seed, 2);
    struct record_sets records = make_sets(&rig->p, tokenize(&rig->p));
    struct sorted_sets sorted = sort_sets(&rig->p, &records);
    struct snapshot s = {.rig = rig, .collection = collapse(&rig->p, &sorted, false)};
    s.index = build_index(&rig->p, &s.collection);
    u32 entries = s.index.entries;
    s.sets = from_device(device, s.collection.sets, s.collection.count, sizeof *s.sets);
    s.tokens = from_device(device, sorted.quads, sorted.quad_count, 4 * sizeof(u32));
    s.entry_sets = from_device(device, s.index.entry_sets, entries, sizeof(u32));
    s.entry_tokens = from_device(device, s.index.entry_tokens, entries, sizeof(u32));
    s.ranges = from_device(device, s.index.ranges, entries, sizeof *s.ranges);
    s.slacks = from_device(device, s.index.slacks, entries, sizeof *s.slacks);
    s.signatures =
        from_device(device, s.index.signatures, entries, s.index.plan.words * sizeof(u64));

    u64 expected = 0;
    for (u32 i = 0; i < s.collection.count; i++) {
        u32 prefix = probe_prefix(rig->job.rule, s.sets[i].size);
        if (prefix > s.sets[i].unshared)
            expected += device->overrides.plan == FORCE_DENSE ? 1 : prefix - s.sets[i].unshared;
    }
    assert_int_equal(entries, expected);
    for (u32 e = 0; e < entries; e++)
        check_entry(&s, e);
    if (entries)
        check_filter(&s);
    void *all[] = {s.sets,   s.tokens, s.entry_sets, s.entry_tokens,
                   s.ranges, s.slacks, s.signatures};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        free(all[i]);
}

static void index_filter_and_verify(void **state)
{
    with_random_rigs(*state, check_index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(index_filter_and_verify)};
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
