/* No launch nears the two seconds after which Windows resets a GPU, even on slow integrated ones.
 * The launches are not run: their times come from a model of the device. */
#include "cli/time_left.h"
#include "device/launch.h"
#include "search/batcher.h"
#include "search/planner.h"
#include "support/support.h"

#define SAFE_MS 500.0 /* a quarter of the watchdog's */

static const struct limits cards[] = {
    {"12 execution units", "Intel(R) Corporation", .type = DEVICE_GPU, .compute_units = 12,
     .max_group = 256},
    {"96 execution units", "Intel(R) Corporation", .type = DEVICE_GPU, .compute_units = 96,
     .max_group = 512},
    {"an APU", "Advanced Micro Devices, Inc.", .type = DEVICE_GPU, .compute_units = 2,
     .max_group = 256},
};

/* Every resident work-item takes `item_ms` for an item, and from halfway `weight` times that. */
static void check_range(u32 width, double item_ms, u64 weight)
{
    const u64 count = 50000000;
    struct slicer slicer = slicer_start(width, 256, weight);
    u64 launches = 0;
    double all_ms = 0;
    for (u64 done = 0; done < count; launches++) {
        u64 items = slicer_take(&slicer, count - done);
        double ms =
            (double)divide_up(items, width) * item_ms * (double)(done < count / 2 ? 1 : weight);
        assert_true(items > 0 && ms < SAFE_MS);
        slicer_adapt(&slicer, ms);
        done += items;
        all_ms += ms;
    }
    /* Nor are they so short that the waits between them count. */
    assert_true(weight > 1 || (double)launches < 5 + 2 * all_ms / LAUNCH_TARGET_MS);
}

static void ranges_are_cut_into_short_launches(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        u32 width = resident_items(&cards[i], 256);
        check_range(width, 0.001, 1);
        check_range(width, 3, 1);
        check_range(width, 0.5, 64);
    }
}

static void a_filter_may_be_far_slower_than_planned(void **state)
{
    (void)state;
    const double slowdowns[] = {0.5, 10, 80};
    const struct workload load = {.tile_tests = 1e13, .range_tests = 1e13, .entries = 10000000};
    for (size_t i = 0; i < COUNT_OF(cards) * COUNT_OF(slowdowns); i++) {
        struct planner planner = {&cards[i / COUNT_OF(slowdowns)], &(struct overrides){0}, false};
        struct batch_plan plan = {.steps = 5000000, .ms = plan_at_width(&planner, &load, 2).ms};
        double step_ms = plan.ms * slowdowns[i % COUNT_OF(slowdowns)] / plan.steps;
        u64 steps = batch_first_steps(&plan, MIB);
        for (u32 launch = 0; launch < 10; launch++) {
            assert_true((double)steps * step_ms < SAFE_MS);
            steps = batch_next_steps(&plan, MIB, steps, (double)steps * step_ms, 0);
        }
        assert_in_range((u64)((double)steps * step_ms), (u64)LAUNCH_TARGET_MS / 2,
                        (u64)LAUNCH_TARGET_MS);
    }
}

static void advice_names_what_makes_a_search_slow(void **state)
{
    (void)state;
    struct search search = {0};
    assert_non_null(strstr(slow_search_advice(&search, 9, 1), "higher threshold"));
    assert_non_null(strstr(slow_search_advice(&search, 1, 9), "Clusters"));
    search.top = 1;
    assert_null(strstr(slow_search_advice(&search, 1, 9), "Clusters"));
    search.rule.measure = MEASURE_INDEL;
    assert_non_null(strstr(slow_search_advice(&search, 1, 9), "levenshtein"));
}

static void a_join_is_slow_from_a_minute_on(void **state)
{
    (void)state;
    assert_int_equal(slow_join_minutes(3000, 1.0 / 16), 0);
    assert_int_equal(slow_join_minutes(3000, 1.0 / 32), 2);
    assert_int_equal(slow_join_minutes(3000, 1.0 / 1024), 52);
    assert_int_equal(slow_join_minutes(3000, 0), 0); /* outside a run */
}

/* A tenth is done in the first second, and the rest takes ten minutes. */
static void the_time_left_follows_the_recent_pace(void **state)
{
    (void)state;
    struct pace pace = {0};
    char text[32];
    describe_time_left(text, sizeof text, seconds_left(&pace, (struct progress_mark){0.25, 0}));
    assert_string_equal(text, "");
    for (u32 tick = 0; tick < 6000; tick++) {
        double left =
            seconds_left(&pace, (struct progress_mark){1 + tick / 10.0, 0.1 + 0.9 * tick / 6000});
        if (tick >= 30)
            assert_int_equal((u32)(left * 10 + 0.5), 6000 - tick);
    }
    const struct {
        double seconds;
        const char *text;
    } cases[] = {
        {0, "1 s left  "}, {98.5, "99 s left  "}, {590, "10 min left  "}, {9000, "2.5 h left  "}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        describe_time_left(text, sizeof text, cases[i].seconds);
        assert_string_equal(text, cases[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_are_cut_into_short_launches),
        cmocka_unit_test(a_filter_may_be_far_slower_than_planned),
        cmocka_unit_test(advice_names_what_makes_a_search_slow),
        cmocka_unit_test(a_join_is_slow_from_a_minute_on),
        cmocka_unit_test(the_time_left_follows_the_recent_pace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
