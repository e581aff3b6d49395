/* Launch sizes and plans, on limits like those that other vendors' cards report. */
#include "join/planner.h"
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
            u64 count = counts[i % COUNT_OF(counts)];
            struct grid grid = get_grid_config(card, limit, count);
            assert_in_range(grid.local, 1, min64(min64(limit, card->max_group), 256));
            assert_int_equal(grid.local, power_of_two_down(grid.local));
            assert_int_equal(grid.global % grid.local, 0);
            assert_in_range(grid.global, grid.local, max64(count, 1) + grid.local - 1);
            assert_true(grid.global >= min64(count, card->compute_units * grid.local));
            assert_true(grid.global <= card->compute_units * (u64)2048);
        }
    }
    assert_int_equal(get_grid_config(&cards[0], 1024, 1U << 30).global, 132 * 2048);
    assert_int_equal(get_grid_config(&cards[6], 1024, 1000).local, 32);
    assert_int_equal(get_grid_config(&cards[7], 1024, 1000).local, 1);
}

static void kernels_fit_local_memory(void **state)
{
    (void)state;
    for (const struct limits *card = cards; card < cards + COUNT_OF(cards); card++) {
        struct tuning t = choose_tuning(card, UINT32_MAX, false);
        u64 votes = t.group > 1 ? divide_up(t.group, 32) : 0;
        assert_true((u64)t.cache_slots * 8 <= card->local_memory);
        assert_true((votes + 1) * (sizeof(u32) << t.radix_bits) <= card->local_memory);
        assert_true(t.group == 1 ||
                    (u64)t.stage * 68 + (u64)t.queue * 8 + 16 <= card->local_memory);
        assert_int_equal(t.stage % 32, 0);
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
    return (struct workload){false,
                             20000000,
                             1e11,
                             8e10,
                             {s64, s128, s256, s512},
                             {60 * s64, 60 * s128, 60 * s256, 60 * s512}};
}

static void the_width_follows_the_survivors(void **state)
{
    (void)state;
    struct workload sparse = workload_with(1e5, 1e4, 1e3, 1e3);
    struct workload crowded = workload_with(5e10, 1e10, 1e6, 1e6);
    for (const struct limits *card = cards; card < cards + COUNT_OF(cards); card++) {
        struct planner planner = {card, &no_overrides, false};
        struct plan plan = plan_filter(&planner, &crowded, memory_budget(card, 0));
        u64 bytes = crowded.entries * plan.words * sizeof(u64);
        assert_false(plan.tensor);
        assert_true(plan.words == 1 || bytes <= card->max_allocation);
        assert_int_equal(plan.words, card->max_allocation > GIB ? 4 : 1);
        assert_int_equal(plan_filter(&planner, &sparse, memory_budget(card, 0)).words, 1);
        assert_int_equal(plan_filter(&planner, &crowded, 100 * MIB).words, 1);
        assert_in_range(plan_samples(&planner, 1e15), 1000, 1U << 20);
        assert_in_range(plan_samples(&planner, 1), 1, 1024);
    }
    struct planner tensor = {&cards[0], &no_overrides, true};
    assert_true(plan_filter(&tensor, &crowded, 8 * GIB).tensor);
    assert_true(plan_should_try_dense(&tensor, &(struct plan){.ms = 1000}, 1000000));
    assert_false(plan_should_try_dense(&tensor, &(struct plan){.ms = 1000}, 100000000));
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_are_within_every_limit),
        cmocka_unit_test(kernels_fit_local_memory),
        cmocka_unit_test(budgets_leave_room_and_the_best_card_ranks_first),
        cmocka_unit_test(the_width_follows_the_survivors),
        cmocka_unit_test(overrides_are_read_strictly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
