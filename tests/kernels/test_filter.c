/* The index, signature, filter and verification kernels against plain C. */
#include "corpus/build.h"
#include "kernels/rig.h"
#include "search/filter.h"
#include "search/prefix_index.h"

/* An index and its sets, on the host. */
struct snapshot {
    struct corpus corpus;
    struct prefix_index index;
    struct set *sets;
    u32 *tokens;
    u32 *keys;
    u32 *entry_sets;
    u32 *remaining;
    int (*slacks)[2];
    u64 *signatures;
};

/* One index's rows against another's columns, or its own. */
struct match_up {
    struct rig *rig;
    const struct plan *plan;
    const struct snapshot *rows;
    const struct snapshot *columns;
    bool ties;
    struct tiles tiles;
    u32 (*ranges)[2];
};

static struct set set_of(const struct snapshot *s, u32 entry)
{
    return s->sets[s->entry_sets[entry]];
}

static const u32 *tokens_of(const struct snapshot *s, u32 entry)
{
    return s->tokens + (size_t)set_of(s, entry).start * 4;
}

static u32 position_of(const struct snapshot *s, u32 entry)
{
    return set_of(s, entry).size - s->remaining[entry];
}

static u32 token_of(const struct snapshot *s, u32 entry)
{
    return s->index.listing.shape.dense ? 0 : tokens_of(s, entry)[position_of(s, entry)];
}

static void check_entry(const struct snapshot *s, const struct plan *plan, u32 e)
{
    struct rule rule = s->index.rule;
    u32 size = set_of(s, e).size;
    u32 position = position_of(s, e);
    u32 words = 1U << plan->width;
    u64 signature[8] = {0};
    for (u32 i = position; i < size; i++)
        signature[tokens_of(s, e)[i] / 64 % words] ^= (u64)1 << tokens_of(s, e)[i] % 64;
    assert_memory_equal(signature, s->signatures + (size_t)e * words, words * sizeof(u64));
    assert_true(position >= set_of(s, e).unshared && position < probe_prefix(rule, size));
    assert_int_equal(s->index.entries.first_token + s->keys[e] % s->index.entries.rest,
                     token_of(s, e));
    if (!plan->tensor) {
        assert_int_equal(s->slacks[e][0], (int)(size - position) - row_need(rule, size));
        assert_int_equal(s->slacks[e][1], (int)(size - position) - column_need(rule, size));
    }
}

static void take_snapshot(struct snapshot *s, struct rig *rig, const struct corpus_request *request,
                          const struct plan *plan)
{
    struct device *device = rig->device;
    s->corpus = corpus_build(device, request);
    s->index = prefix_index_draft(device, &s->corpus, rig->question.rule, plan->shape, NULL, 0);
    prefix_index_sign(device, &s->index, plan, NULL);
    struct entries entries = s->index.entries;
    u32 quads = 0;
    u64 expected = 0;
    s->sets = from_device(device, s->corpus.sets.at, s->corpus.sets.count, sizeof *s->sets);
    for (const struct set *set = s->sets; set < s->sets + s->corpus.sets.count; set++) {
        u32 prefix = probe_prefix(rig->question.rule, set->size);
        quads = (u32)max64(quads, set->start + divide_up(set->size, 4));
        if (prefix > set->unshared)
            expected += plan->shape.dense ? 1 : prefix - set->unshared;
    }
    s->tokens = from_device(device, s->corpus.sets.quads, quads, 4 * sizeof(u32));
    s->keys = from_device(device, entries.keys, entries.count, sizeof(u32));
    s->entry_sets = from_device(device, entries.sets, entries.count, sizeof(u32));
    s->remaining = from_device(device, entries.remaining, entries.count, sizeof(u32));
    s->slacks = from_device(device, entries.slacks, entries.count, sizeof *s->slacks);
    s->signatures =
        from_device(device, s->index.signatures, entries.count, sizeof(u64) << plan->width);
    assert_int_equal(entries.count, expected);
    for (u32 e = 0; e < entries.count; e++)
        check_entry(s, plan, e);
}

static void free_snapshot(struct snapshot *s)
{
    void *all[] = {s->sets,      s->tokens, s->keys,      s->entry_sets,
                   s->remaining, s->slacks, s->signatures};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        free(all[i]);
}

static bool is_in_range(const struct match_up *m, u32 row, u32 column)
{
    struct rule rule = m->rig->question.rule;
    u32 a = set_of(m->rows, row).size;
    u32 b = set_of(m->columns, column).size;
    bool earlier = m->rows == m->columns ? m->rows->entry_sets[column] < m->rows->entry_sets[row]
                                         : b < a + m->ties;
    return earlier && token_of(m->rows, row) == token_of(m->columns, column) &&
           position_of(m->columns, column) < index_prefix(rule, b) &&
           required_overlap(rule, a, b) <= min64(b, m->rows->remaining[row]);
}

static bool survives(const struct match_up *m, u32 row, u32 column)
{
    u32 words = 1U << m->plan->width;
    int bits = 0;
    for (u32 w = 0; w < words; w++) {
        u64 x = m->rows->signatures[(size_t)row * words + w];
        u64 y = m->columns->signatures[(size_t)column * words + w];
        bits += __builtin_popcountll(m->plan->tensor ? x & y : x ^ y);
    }
    int bound = m->rows->slacks[row][0] + m->columns->slacks[column][1];
    return m->plan->tensor ? bits >= bound : bits <= bound;
}

/* Runs the filter into room for `capacity`, in tasks of a random size, and reads the counters. */
static struct filtering run_filter(const struct match_up *m, u32 capacity,
                                   u32 counters[COUNT_WORDS])
{
    struct device *device = m->rig->device;
    u32 size = 20 + random_below(&m->rig->seed, 300);
    u32 tasks = (u32)divide_up(m->tiles.work, size);
    struct filtering f = {m->tiles,
                          m->rows->index.signatures,
                          m->rows->index.entries.slacks,
                          m->columns->index.signatures,
                          m->columns->index.entries.slacks,
                          buffer_new(device, capacity, sizeof(u64)),
                          words_zeroed(device, COUNT_WORDS),
                          capacity,
                          tasks,
                          size,
                          tasks + 1,
                          0,
                          tasks};
    launch_filter(device, m->plan, &f);
    words_read(device, f.counters, COUNT_WORDS, counters);
    return f;
}

static struct verify_side verify_side_of(struct device *device, const struct snapshot *s,
                                         u32 first_common)
{
    struct sets sets = s->corpus.sets;
    struct buffer *commons = first_common ? buffer_new(device, sets.count, COMMON_BYTES) : NULL;
    FOR_ITEMS(device, list_commons, commons ? sets.count : 0, .sets = sets,
              .first_common = first_common, .commons = commons);
    return (struct verify_side){sets.at, sets.quads, commons, s->index.entries.sets, 0};
}

/* Returns the pairs of records. */
static u64 check_verify(const struct match_up *m, struct filtering f, const u64 *survivors,
                        u32 count)
{
    struct rig *rig = m->rig;
    struct device *device = rig->device;
    const struct corpus *corpus = &m->rows->corpus;
    struct entries rows = m->rows->index.entries;
    struct matches matches = {f.survivors, words_new(device, count), .count = count};
    u32 first_common = (u32)max64(corpus->end_rank - random_below(&rig->seed, COMMON_TOKENS + 1),
                                  corpus->first_shared) *
                       random_below(&rig->seed, 2);
    FOR_ITEMS(device, verify, count, .x = verify_side_of(device, m->rows, first_common),
              .y = verify_side_of(device, m->columns, first_common), .keys = rows.keys,
              .first_token = rows.first_token, .rest = rows.rest, .turned = 0,
              .first_common = first_common, .rule = rig->question.rule, .skips = {0},
              .matches = matches, .counters = f.counters);
    u32 *found = from_device(device, matches.overlaps, count, sizeof(u32));
    char *slash;
    u64 num = strtoull(rig->threshold, &slash, 10);
    u64 den = strtoull(slash + 1, NULL, 10);
    u64 pairs = 0;
    for (u32 k = 0; k < count; k++) {
        u32 row = (u32)survivors[k];
        u32 column = (u32)(survivors[k] >> 32);
        struct set a = set_of(m->rows, row);
        struct set b = set_of(m->columns, column);
        const u32 *x = tokens_of(m->rows, row);
        const u32 *y = tokens_of(m->columns, column);
        u32 common = count_common(x + a.unshared, a.size - a.unshared, y, b.size);
        u32 earlier =
            count_common(x + a.unshared, position_of(m->rows, row) - a.unshared, y, b.size);
        bool counts = !earlier && reaches(rig->options.measure, common, a.size, b.size, num, den);
        assert_int_equal(found[k], counts ? common : 0);
        pairs += counts ? (u64)a.records * b.records : 0;
    }
    assert_int_equal(buffer_read64(device, f.counters, COUNT_PAIRS / 2), pairs);
    free(found);
    return pairs;
}

static u64 check_sweep(struct match_up m)
{
    struct device *device = m.rig->device;
    m.tiles = tiles_make(device, &m.rows->index, &m.columns->index, m.ties);
    if (m.tiles.work == 0)
        return 0;
    m.ranges = from_device(device, m.tiles.ranges, m.tiles.rows, sizeof *m.ranges);
    u32 count = 0;
    for (u32 row = 0; row < m.tiles.rows; row++) {
        for (u32 column = 0; column < m.columns->index.entries.count; column++) {
            bool inside = column >= m.ranges[row][0] && column < m.ranges[row][1];
            if (inside != is_in_range(&m, row, column))
                fail_msg("the range of row %u is wrong about column %u", row, column);
            count += inside && survives(&m, row, column);
        }
    }
    u32 counters[COUNT_WORDS];
    if (count > 0) {
        run_filter(&m, count - 1, counters);
        assert_true(counters[COUNT_OVERFLOW]);
    }
    struct filtering f = run_filter(&m, count, counters);
    assert_false(counters[COUNT_OVERFLOW]);
    assert_int_equal(counters[COUNT_SURVIVORS], count);

    u64 *survivors = from_device(device, f.survivors, count, sizeof(u64));
    u64 pairs = check_verify(&m, f, survivors, count);
    qsort(survivors, count, sizeof(u64), compare_u64);
    for (u32 k = 0; k < count; k++) {
        u32 row = (u32)survivors[k];
        u32 column = (u32)(survivors[k] >> 32);
        assert_true(is_in_range(&m, row, column) && survives(&m, row, column));
        assert_true(k == 0 || survivors[k - 1] != survivors[k]);
    }
    free(survivors);
    free(m.ranges);
    return pairs;
}

static struct plan random_plan(struct rig *rig)
{
    struct plan plan = {.shape.dense = random_below(&rig->seed, 2),
                        .width = random_below(&rig->seed, WIDTHS)};
    plan.tensor = random_below(&rig->seed, 2) && rig->device->tensor && plan.width > 0;
    return plan;
}

static void check_alone(struct rig *rig)
{
    struct plan plan = random_plan(rig);
    struct snapshot s;
    take_snapshot(&s, rig, &rig->request, &plan);
    check_sweep((struct match_up){rig, &plan, &s, &s});
    free_snapshot(&s);
}

static void index_filter_and_verify(void **state)
{
    with_random_rigs(*state, check_alone);
}

/* The first third is the reference, and each other third probes it. */
static void check_probes(struct rig *rig)
{
    u32 third = rig->records / 3;
    if (third == 0)
        return;
    struct plan plan = random_plan(rig);
    struct corpus_request request = rig->request;
    struct snapshot reference;
    request.records.count = third;
    request.is_reference = true;
    take_snapshot(&reference, rig, &request, &plan);
    struct rows all = brute_force_pairs(&rig->texts, NULL, &rig->options);
    for (u32 part = 1; part < 3; part++) {
        struct snapshot probe;
        request = rig->request;
        request.records = (struct records){NULL, part * third, third};
        request.reference = &reference.corpus;
        request.rule = part == 1 ? &rig->question.rule : NULL;
        take_snapshot(&probe, rig, &request, &plan);
        u64 expected = 0;
        for (size_t i = 0; i < all.count; i++)
            expected += all.at[i].left < third && all.at[i].right / third == part;
        assert_int_equal(check_sweep((struct match_up){rig, &plan, &probe, &reference, true}) +
                             check_sweep((struct match_up){rig, &plan, &reference, &probe}),
                         expected);
        free_snapshot(&probe);
    }
    free(all.at);
    free_snapshot(&reference);
}

static void one_index_serves_several_probes(void **state)
{
    with_random_rigs(*state, check_probes);
}

static void a_filter_can_be_timed(void **state)
{
    struct device *device = *state;
    device_begin(device, memory_budget(&device->limits, 0), 0);
    assert_true(filter_time(device, device->tensor, scaled(device, 1000, 40)) > 0);
    device_reset(device, false);
    assert_device_ok(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(index_filter_and_verify),
        cmocka_unit_test(one_index_serves_several_probes),
        cmocka_unit_test(a_filter_can_be_timed),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
