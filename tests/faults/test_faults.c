/* Fails each OpenCL call and each allocation in turn. The result must be the right answer or an
 * error with a message, and nothing may be left over. The sanitizers' run checks the heap. */
#include "device/driver.h"
#include "faults/inject.h"
#include "support/trial.h"

#define MAX_ROWS 100000

/* The test's own allocations must not be the ones that fail. */
struct kept_rows {
    struct plain_row at[MAX_ROWS];
    size_t count;
};

static int keep_rows(void *user, const ssjoin_batch *batch)
{
    struct kept_rows *rows = user;
    for (size_t i = 0; i < batch->count && rows->count < MAX_ROWS; i++)
        rows->at[rows->count++] =
            (struct plain_row){batch->left[i], batch->right[i], batch->similarity[i]};
    return 0;
}

struct fault_sweep {
    struct device *devices[2];
    struct recipe recipe;
    ssjoin_options options;
    unsigned kinds;
    int code;
    bool lasting;
    long stride;
};

/* Returns how many of the faults were survived. */
static long sweep(struct fault_sweep s)
{
    u64 seed = 1;
    struct texts texts = random_texts(&seed, s.recipe);
    ssjoin_input input = texts_input(&texts);
    struct kept_rows *found = allocate(1, sizeof *found);
    ssjoin_options options = s.options;
    options.struct_size = sizeof options;
    options.threshold = options.threshold ? options.threshold : "1/2";
    options.on_batch = keep_rows;
    options.user = found;
    struct rows pairs = brute_force_pairs(&texts, NULL, &options);
    struct rows expected = brute_force_answer(&pairs, s.recipe.count, false, &options);
    /* Programs stay once they are loaded. This run loads most, so that few faults go to builds. */
    struct report first = {0};
    assert_true(run_join(s.devices, 1, &input, NULL, &options, &first, &(ssjoin_error){0}));
    if (options.flags & SSJOIN_LINK) {
        expected.count = 0;
        for (size_t i = 0; i < found->count; i++)
            rows_add(&expected, found->at[i]);
        pairs.count = SSJOIN_UNCOUNTED;
    }
    report_clear(&first);
    long objects = live_objects() - live_programs();
    long survived = 0;
    long call = 0;
    for (bool reached = true; reached; call += s.stride ? s.stride : 1) {
        struct report report = {0};
        ssjoin_error error = {0};
        found->count = 0;
        fault_arm(s.kinds, call, s.code, s.lasting);
        bool ok =
            run_join(s.devices, s.devices[1] ? 2 : 1, &input, NULL, &options, &report, &error);
        reached = fault_disarm();
        if (ok) {
            assert_rows_equal(&(struct rows){found->at, found->count}, &expected);
            assert_int_equal(report.summary.pairs, pairs.count);
        }
        assert_true(ok ||
                    (reached && error.status >= SSJOIN_ERROR_DEVICE && strlen(error.message) > 10));
        survived += ok && reached;
        report_clear(&report);
        assert_int_equal(live_objects() - live_programs(), objects);
    }
    assert_true(call > 10);
    free(found);
    free(pairs.at);
    free(expected.at);
    texts_free(&texts);
    return survived;
}

static const struct recipe small = {60, 8, 30, 1, false};

static void each_allocation_of_each_answer(void **state)
{
    for (ssjoin_answer answer = 0; answer <= SSJOIN_ANSWER_HISTOGRAM; answer++)
        sweep((struct fault_sweep){
            {*state}, small, {.answer = answer, .top = 3}, .kinds = FAULT_HOST});
}

/* A link has no brute force, so each run that survives must repeat the first. */
static void each_allocation_of_a_link(void **state)
{
    const ssjoin_answer answers[] = {SSJOIN_ANSWER_PAIRS, SSJOIN_ANSWER_ONE_TO_ONE,
                                     SSJOIN_ANSWER_CLUSTERS, SSJOIN_ANSWER_DEDUP};
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        sweep((struct fault_sweep){
            {*state}, small, {.answer = answers[i], .flags = SSJOIN_LINK}, .kinds = FAULT_HOST});
}

static void each_allocation_and_write_of_a_spill(void **state)
{
    sweep((struct fault_sweep){{*state},
                               {300, 12, 4, 0, false},
                               {.threshold = "1/9", .max_memory = MIB},
                               .kinds = FAULT_HOST});
}

static void faults_on_the_way_to_components(void **state)
{
    struct device *device = *state;
    device->overrides.fingerprints = FORCE_PARTS;
    /* The spool is on the host, and then on the device. */
    for (device->overrides.spool = 1; device->overrides.spool <= GIB;
         device->overrides.spool *= GIB) {
        struct fault_sweep s = {{device}, small, {.threshold = "4/5"}, .kinds = FAULT_HOST};
        sweep(s);
        s.kinds = FAULT_DRIVER;
        s.code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        s.stride = 7;
        assert_true(sweep(s) > 20);
    }
    device->overrides.fingerprints = device->overrides.spool = 0;
}

static void each_opencl_call(void **state)
{
    sweep((struct fault_sweep){{*state}, small, .kinds = FAULT_DRIVER, CL_INVALID_OPERATION});
    sweep((struct fault_sweep){{*state}, small, .kinds = FAULT_ARGUMENT, CL_OUT_OF_HOST_MEMORY});
    sweep(
        (struct fault_sweep){{*state}, small, .kinds = FAULT_DRIVER, CL_OUT_OF_RESOURCES, true, 3});
}

static void a_failed_device_allocation_is_retried(void **state)
{
    assert_true(sweep((struct fault_sweep){
                    {*state}, small, .kinds = FAULT_DRIVER, CL_MEM_OBJECT_ALLOCATION_FAILURE}) >
                50);
}

/* The path of a device with memory of its own: pinned transfers, and the driver's buffers. */
static void each_opencl_call_of_a_discrete_device(void **state)
{
    (void)state;
    struct device *device = open_test_device();
    if (device->driver->on_host) {
        device->driver->on_host = false;
        staging_open(device);
    }
    sweep((struct fault_sweep){{device}, small, .kinds = FAULT_DRIVER, CL_INVALID_OPERATION});
    assert_int_equal(
        sweep((struct fault_sweep){{device}, small, .kinds = FAULT_LATE, CL_INVALID_OPERATION}), 0);
    device_close(device);
}

static void faults_on_two_devices(void **state)
{
    struct fault_sweep two = {{*state, open_test_device()},
                              {150, 12, 100, 0, false},
                              .kinds = FAULT_HOST | FAULT_DRIVER,
                              CL_MEM_OBJECT_ALLOCATION_FAILURE,
                              .stride = 23};
    assert_true(sweep(two) > 5);
    device_close(two.devices[1]);
}

static void a_device_with_less_memory_than_it_reports(void **state)
{
    u64 seed = 2;
    struct texts texts = random_texts(&seed, (struct recipe){2500, 40, 3000, 0, false});
    struct trial trial = {{*state}, &texts, .options = {.threshold = "7/10"}};
    fault_limit_buffers(MIB);
    trial_check(&trial);
    fault_limit_buffers(0);
    assert_true(trial_statistic(&trial, "retries") > 0);
    trial_free(&trial);
    texts_free(&texts);
}

static void a_command_that_fails_after_it_was_enqueued(void **state)
{
    for (ssjoin_answer answer = 0; answer <= SSJOIN_ANSWER_HISTOGRAM; answer++)
        assert_int_equal(sweep((struct fault_sweep){{*state},
                                                    small,
                                                    {.answer = answer, .top = 3},
                                                    .kinds = FAULT_LATE,
                                                    CL_INVALID_OPERATION}),
                         0);
    assert_int_equal(
        sweep((struct fault_sweep){{*state}, small, .kinds = FAULT_AT_END, CL_INVALID_OPERATION}),
        0);
}

static void the_longest_launch_can_be_any_kernels(void **state)
{
    const int delay_ms = 20;
    u64 seed = 1;
    struct texts texts = random_texts(&seed, small);
    struct trial trial = {{*state}, &texts};
    long call = 0;
    for (bool reached = true; reached; call++) {
        fault_arm(FAULT_SLOW, call, delay_ms, false);
        trial_run(&trial);
        reached = fault_disarm();
        assert_true(!reached || trial_statistic(&trial, "longest_launch_ms") >= (u64)delay_ms);
    }
    assert_true(call > 30);
    trial_free(&trial);
    texts_free(&texts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_of_each_answer),
        cmocka_unit_test(each_allocation_of_a_link),
        cmocka_unit_test(each_allocation_and_write_of_a_spill),
        cmocka_unit_test(faults_on_the_way_to_components),
        cmocka_unit_test(each_opencl_call),
        cmocka_unit_test(a_failed_device_allocation_is_retried),
        cmocka_unit_test(each_opencl_call_of_a_discrete_device),
        cmocka_unit_test(faults_on_two_devices),
        cmocka_unit_test(a_device_with_less_memory_than_it_reports),
        cmocka_unit_test(a_command_that_fails_after_it_was_enqueued),
        cmocka_unit_test(the_longest_launch_can_be_any_kernels),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
