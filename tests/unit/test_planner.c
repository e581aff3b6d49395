/* Launch sizes and plans, on limits like those that other vendors' cards report. */
#include "search/planner.h"
#include "support/support.h"

#define CARD(label, kind, units, group, local, global, allocation, shared)                         \
    {                                                                                              \
        label, .type = (kind), .compute_units = (units), .max_group = (group),                     \
               .local_memory = (local)*KIB, .global_memory = (global)*MIB,                         \
               .max_allocation = (allocation)*MIB, .shares_host_memory = (shared)                  \
    }

/* From the best to the least. */
static const struct limits cards[] = {
    CARD("NVIDIA H100", DEVICE_GPU, 132, 1024, 48, 81000, 20250, false),
    CARD("AMD gfx90a", DEVICE_GPU, 104, 256, 64, 65520, 55692, false),
    CARD("AMD gfx1030", DEVICE_GPU, 40, 256, 64, 16368, 13912, false),
    CARD("Intel dg2", DEVICE_GPU, 512, 1024, 64, 15473, 4095, false),
    CARD("Intel tgllp", DEVICE_GPU, 96, 512, 64, 12600, 4095, true),
    CARD("an AMD APU", DEVICE_GPU, 8, 256, 32, 2048, 218, true),
    CARD("a small GPU", DEVICE_GPU, 1, 48, 16, 512, 128, true),
    CARD("a CPU", DEVICE_CPU, 64, 4096, 32, 256000, 64000, true),
};

static const struct overrides no_overrides;

static void grids_are_within_every_limit(void **state)
{
    (void)state;
    const u32 kernel_limits[] = {1, 32, 100, 256, 4096};
    const u64 counts[] = {0, 1, 255, 256, 257, 1000000, (u64)1 << 40};
    for (const struct limits *card = cards; card < cards + COUNT_OF(cards); card++) {
        for (size_t i = 0; i < COUNT_OF(kernel_limits) * COUNT_OF(counts); i++) {
            u32 limit = kernel_limits[i / COUNT_OF(counts)];
            struct grid grid = get_grid_config(card, limit, counts[i % COUNT_OF(counts)]);
            assert_in_range(grid.local, 1, min64(limit, card->max_group));
            assert_true(grid.global > 0 && grid.global % grid.local == 0);
        }
    }
}

static void groups_suit_the_device(void **state)
{
    (void)state;
    const u32 groups[] = {256, 256, 256, 256, 256, 256, 32, 1};
    for (size_t i = 0; i < COUNT_OF(cards); i++)
        assert_int_equal(choose_tuning(&cards[i], UINT32_MAX, false).group, groups[i]);
    assert_int_equal(choose_tuning(&cards[0], 100, false).group, 64);
    assert_int_equal(get_grid_config(&cards[0], 1024, 1).global, 256);
    assert_int_equal(get_grid_config(&cards[0], 1024, 1U << 30).global, 132 * 2048 * 6);
}

static void intel_execution_units_are_not_taken_for_cores(void **state)
{
    (void)state;
    struct limits arc = cards[3];
    strcpy(arc.vendor, "Intel(R) Corporation");
    assert_int_equal(core_count(&arc), 32);
    assert_int_equal(resident_items(&arc, 256), 65536);
    struct limits xeon = cards[7];
    strcpy(xeon.vendor, "Intel(R) Corporation");
    assert_int_equal(core_count(&xeon), 64);
}

static void no_stride_wraps_an_index(void **state)
{
    (void)state;
    const u32 units[] = {1, 448, 512, 1024, 1U << 21, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(cards) * COUNT_OF(units); i++) {
        struct limits card = cards[i / COUNT_OF(units)];
        card.compute_units = units[i % COUNT_OF(units)];
        struct grid grid = get_grid_config(&card, UINT32_MAX, UINT32_MAX);
        u64 stride = grid.global * (u64)(grid.local == 1 ? 4096 : 1);
        assert_in_range(most_items(&card, (u32)grid.local), 4000000000U, UINT32_MAX - stride);
    }
}

static void only_a_compiler_that_has_them_gets_nvidias_options(void **state)
{
    (void)state;
    for (u32 has = 0; has < 2; has++) {
        struct limits card = cards[0];
        char options[BUILD_OPTIONS_SIZE];
        card.tensor_cores = true;
        card.nv_options = has;
        struct tuning tuning = choose_tuning(&card, UINT32_MAX, false);
        tuning_build_options(&tuning, 0, true, options);
        assert_int_equal(strstr(options, "-cl-nv-maxrregcount=48") != NULL, has);
    }
}

static void budgets_leave_room_and_the_best_card_ranks_first(void **state)
{
    (void)state;
    for (const struct limits *card = cards; card < cards + COUNT_OF(cards); card++) {
        assert_in_range(memory_budget(card, 0), card->global_memory / 2,
                        card->global_memory / 4 * 3);
        assert_int_equal(memory_budget(card, 32 * MIB), 32 * MIB);
        assert_int_equal(memory_budget(card, UINT64_MAX), memory_budget(card, 0));
        assert_true(card == cards || device_rank(card - 1) > device_rank(card));
    }
}

static struct workload workload_with(double s64, double s128, double s256, double s512)
{
    return (struct workload){{0},
                             20000000,
                             1e11,
                             8e10,
                             {s64, s128, s256, s512},
                             {60 * s64, 60 * s128, 60 * s256, 60 * s512}};
}

static void a_software_rasterizer_ranks_below_a_cpu(void **state)
{
    (void)state;
    struct limits rasterizer = cards[1];
    rasterizer.rasterizer = true;
    assert_true(device_rank(&rasterizer) < device_rank(&cards[7]));
}

static void the_width_follows_the_survivors_and_the_memory(void **state)
{
    (void)state;
    struct workload sparse = workload_with(1e5, 1e4, 1e3, 1e3);
    struct workload crowded = workload_with(5e10, 1e10, 1e6, 1e6);
    const u32 crowded_bits[] = {256, 256, 256, 256, 256, 64, 64, 256};
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        struct planner planner = {&cards[i], &no_overrides, false};
        struct plan plan = plan_filter(&planner, &crowded, memory_budget(&cards[i], 0));
        assert_false(plan.tensor);
        assert_int_equal(64 << plan.width, crowded_bits[i]);
        assert_int_equal(plan_filter(&planner, &sparse, memory_budget(&cards[i], 0)).width, 0);
        assert_int_equal(plan_filter(&planner, &crowded, 100 * MIB).width, 0);
    }
    assert_true(
        plan_filter(&(struct planner){&cards[0], &no_overrides, true}, &crowded, 8 * GIB).tensor);
}

static void another_index_is_drafted_only_if_it_could_win(void **state)
{
    (void)state;
    struct planner gpu = {&cards[0], &no_overrides, true};
    struct planner cpu = {&cards[7], &no_overrides, false};
    assert_true(plan_should_try_dense(&gpu, &(struct plan){.ms = 1000}, 1000000, 2.5e10));
    assert_false(plan_should_try_dense(&gpu, &(struct plan){.ms = 1}, 1000000, 2.5e10));
    assert_false(plan_should_try_dense(&gpu, &(struct plan){.ms = 1000}, 100000000, 2.5e14));
    /* A million records in blocks of three, and in two blocks. */
    assert_false(plan_should_try_buckets(&cpu, &(struct plan){.ms = 1}, 15000000));
    assert_true(plan_should_try_buckets(&cpu, &(struct plan){.ms = 2000}, 15000000));
}

static void only_crowds_of_matches_are_seeded(void **state)
{
    (void)state;
    struct workload false_alarms = workload_with(5e10, 1e10, 1e6, 1e6);
    struct workload crowd = workload_with(5e10, 5e10, 5e10, 5e10);
    for (const struct limits *card = cards; card < cards + COUNT_OF(cards); card++) {
        struct planner planner = {card, &no_overrides, false};
        assert_false(plan_should_seed(&planner, &false_alarms));
        assert_true(plan_should_seed(&planner, &crowd));
    }
}

/* A million sets of 15 tokens, of which a pair shares a fifth of one. */
static void the_accumulators_take_only_slow_searches_that_fit(void **state)
{
    (void)state;
    const struct accumulator_load load = {15e6, 1e6, 5e11, 1e11, 1e7, 15};
    const struct planner gpu = {&cards[0], &no_overrides, true};
    const struct planner cpu = {&cards[7], &no_overrides, false};
    assert_false(plan_should_accumulate(&gpu, &load, 20, 8 * GIB));
    assert_true(plan_should_accumulate(&gpu, &load, 2000, 8 * GIB));
    assert_false(plan_should_accumulate(&gpu, &load, 2000, 100 * MIB));
    assert_false(plan_should_accumulate(&cpu, &load, 200, 8 * GIB));
    assert_true(plan_should_accumulate(&cpu, &load, 20000, 8 * GIB));
}

static void overrides_are_read_strictly(void **state)
{
    (void)state;
    struct overrides overrides;
    assert_true(overrides_parse("group=32,local=16384", &overrides, &(ssjoin_error){0}));
    assert_true(overrides.group == 32 && overrides.local == 16384 && !overrides.plan);
    const char *bad[] = {"group", "group=", "group=1x", "grou=1", "=1", ",group=1"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(overrides_parse(bad[i], &overrides, &(ssjoin_error){0}));
}

static void fragments_take_passes_to_fit(void **state)
{
    (void)state;
    struct rule rule = {4, 5, .measure = MEASURE_LEVENSHTEIN};
    struct text_load names = {rule, 1000000, 13, 100};
    struct text_load titles = {rule, 10000000, 71, 300};
    struct text_load abstracts = {rule, 100000, 1300, 2000};
    assert_int_equal(plan_passes(names, 64 * GIB), 1);
    assert_int_equal(plan_passes(names, GIB), 2);
    assert_int_equal(plan_passes(titles, 64 * GIB), 8);
    assert_int_equal(plan_passes(titles, GIB), 15); /* one for each fragment */
    assert_int_equal(plan_fragments(titles), 15 * 15 * titles.sets);
    assert_int_equal(plan_fragments(abstracts), 0);
    titles.sets *= 10; /* whose entries 32 bits might not count */
    assert_int_equal(plan_fragments(titles), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_are_within_every_limit),
        cmocka_unit_test(groups_suit_the_device),
        cmocka_unit_test(fragments_take_passes_to_fit),
        cmocka_unit_test(intel_execution_units_are_not_taken_for_cores),
        cmocka_unit_test(no_stride_wraps_an_index),
        cmocka_unit_test(only_a_compiler_that_has_them_gets_nvidias_options),
        cmocka_unit_test(budgets_leave_room_and_the_best_card_ranks_first),
        cmocka_unit_test(a_software_rasterizer_ranks_below_a_cpu),
        cmocka_unit_test(the_width_follows_the_survivors_and_the_memory),
        cmocka_unit_test(another_index_is_drafted_only_if_it_could_win),
        cmocka_unit_test(only_crowds_of_matches_are_seeded),
        cmocka_unit_test(the_accumulators_take_only_slow_searches_that_fit),
        cmocka_unit_test(overrides_are_read_strictly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
