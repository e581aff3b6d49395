/* The pool, its loops and the store. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/chunks.h"
#include "base/machine.h"
#include "base/pool.h"
#include "base/store.h"
#include "platform/memory.h"
#include "platform/thread.h"

#define ITEMS 200
#define LANES 2

struct relay {
    atomic_size_t turn;
    atomic_int in_lane[LANES];
    atomic_int clashes;
};

/* Each item waits for the one before, longer than a pool spins. */
static void take_turn(void *context, size_t item, size_t lane)
{
    struct relay *relay = context;
    relay->clashes += lane >= LANES || relay->in_lane[lane % LANES]++ > 0;
    for (double end = now_ms() + (item % 50 == 49 ? 3 : 0); now_ms() < end || relay->turn != item;)
        thread_yield();
    relay->in_lane[lane % LANES]--;
    relay->turn++;
}

static void items_begin_in_order_and_keep_to_their_lanes(void **state)
{
    (void)state;
    struct pool *pools[] = {NULL, pool_create(1), pool_create(16)};
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        struct relay relay = {0};
        pool_run_lanes(pools[i], LANES, ITEMS, take_turn, &relay);
        assert_int_equal(relay.turn, ITEMS);
        assert_int_equal(relay.clashes, 0);
        assert_int_equal(pool_size(pools[i]), i < 2 ? 1 : min64(system_cores(), 16));
        pool_destroy(pools[i]);
    }
}

struct visits {
    u8 counts[ITEMS];
    u64 first_bad;
    unsigned rests;
};

static u64 visit(void *context, struct chunk chunk)
{
    struct visits *visits = context;
    for (u64 i = chunk.first; i < chunk.last; i++) {
        if (i >= visits->first_bad)
            return error_set(chunk.error, SSJOIN_ERROR_INPUT, "%u", (unsigned)i);
        visits->counts[i]++;
    }
    return 0;
}

static void count_rest(void *context)
{
    ((struct visits *)context)->rests++;
}

static void a_loop_takes_each_item_once_up_to_the_earliest_failure(void **state)
{
    (void)state;
    struct loop loop = {pool_create(16), ITEMS, 3, .round = 10, count_rest};
    for (u64 bad = 100; bad <= ITEMS; bad += 100) {
        struct visits visits = {.first_bad = bad};
        ssjoin_error error = {0};
        assert_int_equal(loop_run(loop, visit, &visits, &error), bad == ITEMS);
        assert_string_equal(error.message, bad == ITEMS ? "" : "100");
        assert_int_equal(visits.rests, bad / 30 + 1);
        for (u64 i = 0; i < ITEMS; i++)
            assert_int_equal(visits.counts[i], i < bad);
    }
    pool_destroy(loop.pool);
}

static void an_area_keeps_its_bytes_from_the_heap_to_a_file(void **state)
{
    (void)state;
    struct store store = {.budget = 8 * MIB, .directory = system_temp_folder()};
    struct area area = {0};
    ssjoin_error error = {0};
    unsigned kinds = 0;
    u64 count = 20 * MIB / sizeof(u64);
    for (u64 i = 0; i < count && area_push(&store, &area, mix64(i), &error); i++)
        kinds |= 1U << area.kind;
    assert_int_equal(kinds, 1U << AREA_HEAP | 1U << AREA_PAGES | 1U << AREA_TEMPORARY);
    assert_int_equal(store.held, 0);
    store_trim(&store);
    u64 right = 0;
    for (u64 i = 0; i < area.size / sizeof(u64); i++)
        right += area_numbers(&area)[i] == mix64(i);
    assert_int_equal(right, count);
    area_free(&store, &area);
    assert_null(store.paged);
}

static void an_area_gives_back_what_it_does_not_need(void **state)
{
    (void)state;
    struct store store = {.budget = 8 * MIB};
    struct area area = {0};
    ssjoin_error error = {0};
    assert_true(area_reserve(&store, &area, 8 * MIB, &error));
    assert_true(area_append(&store, &area, "oak", 4, &error));
    area_fit(&store, &area);
    assert_int_equal(store.held, STORE_HUGE_PAGE);
    assert_string_equal(area.bytes, "oak");
    area_free(&store, &area);
}

static void arrays_are_zeroed_within_the_budget_and_beyond(void **state)
{
    (void)state;
    struct store store = {.budget = 5000, .directory = system_temp_folder()};
    ssjoin_error error = {0};
    static const u32 zeros[1000];
    u32 *first = store_allocate(&store, 1000, sizeof(u32), &error);
    u32 *second = store_allocate(&store, 1000, sizeof(u32), &error);
    assert_memory_equal(first, zeros, sizeof zeros);
    assert_memory_equal(second, zeros, sizeof zeros);
    assert_int_equal(store.held, sizeof zeros);
    assert_ptr_equal(store.paged->bytes, second);
    store_release(&store, first);
    assert_int_equal(store.held, 0);

    store.directory = "/nowhere";
    assert_null(store_allocate(&store, 2000, sizeof(u32), &error));
    assert_int_equal(error.status, SSJOIN_ERROR_IO);
    assert_non_null(strstr(error.message, "in /nowhere: No such file"));
    store_clear(&store);
    assert_true(!store.paged && !store.arrays);
}

static void the_system_is_known(void **state)
{
    (void)state;
    assert_in_range(machine_memory(), MIB, system_memory());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_begin_in_order_and_keep_to_their_lanes),
        cmocka_unit_test(a_loop_takes_each_item_once_up_to_the_earliest_failure),
        cmocka_unit_test(an_area_keeps_its_bytes_from_the_heap_to_a_file),
        cmocka_unit_test(an_area_gives_back_what_it_does_not_need),
        cmocka_unit_test(arrays_are_zeroed_within_the_budget_and_beyond),
        cmocka_unit_test(the_system_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
