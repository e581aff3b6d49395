/* Opening devices and building their programs, with faults in both. */
#include "api/known_answer.h"
#include "device/embedded.h"
#include "faults/inject.h"
#include "support/trial.h"

static void each_call_of_opening(void **state)
{
    (void)state;
    long objects = live_objects();
    ssjoin_context *context;
    assert_int_equal(ssjoin_open(NULL, &context, NULL), SSJOIN_OK);
    ssjoin_close(context);
    /* A lasting fault also stops the build from source that follows a failed load. */
    long call = 0;
    for (bool reached = true; reached; call++) {
        ssjoin_error error;
        fault_arm(FAULT_HOST | FAULT_DRIVER, call, CL_OUT_OF_HOST_MEMORY, true);
        ssjoin_status status = ssjoin_open(NULL, &context, &error);
        reached = fault_disarm();
        assert_true(status == SSJOIN_OK ? context != NULL : reached && !context && *error.message);
        ssjoin_close(context);
        assert_int_equal(live_objects(), objects);
    }
    assert_true(call > 50);
}

static void note_warning(void *text, ssjoin_message_kind kind, const char *line)
{
    if (kind == SSJOIN_MESSAGE_WARNING)
        text_format(text, "%s\n", line);
}

/* The driver seems to have its device twice, and the first has the fault. */
static void assert_falls_back(enum fault_kind kind, const char *why)
{
    struct text warnings = {0};
    ssjoin_context *context;
    ssjoin_error error;
    ssjoin_context_options options = {sizeof options, .cache_dir = kind == FAULT_SKIP ? "" : NULL,
                                      .on_message = note_warning, .user = &warnings};
    fault_double_devices(true);
    fault_arm(kind, 0, KERNEL_verify, false);
    assert_int_equal(ssjoin_open(&options, &context, &error), SSJOIN_OK);
    assert_true(fault_disarm());
    ssjoin_close(context);
    assert_non_null(strstr(warnings.bytes, why));

    options.devices = &(u32){0};
    options.device_count = 1;
    fault_arm(kind, 0, KERNEL_verify, false);
    assert_int_equal(ssjoin_open(&options, &context, &error), SSJOIN_ERROR_DEVICE);
    assert_true(fault_disarm());
    assert_non_null(strstr(error.message, why));
    fault_double_devices(false);
    free(warnings.bytes);
}

static void only_the_default_device_falls_back(void **state)
{
    (void)state;
    assert_falls_back(FAULT_UNAVAILABLE, "is not available");
    assert_falls_back(FAULT_OLD, "is too old");
    assert_falls_back(FAULT_SKIP, "gave a wrong answer");
}

static void a_program_built_during_a_join_is_checked_too(void **state)
{
    const struct device *device = *state;
    ssjoin_context *context;
    ssjoin_error error;
    struct texts texts = TEXTS("oak", "oak");
    ssjoin_input input = texts_input(&texts);
    ssjoin_options options = {sizeof options, .answer = SSJOIN_ANSWER_CLUSTERS};
    ssjoin_context_options uncached = {sizeof uncached, .cache_dir = ""};
    assert_int_equal(ssjoin_open(&uncached, &context, &error), SSJOIN_OK);
    fault_arm(FAULT_SKIP, 0, KERNEL_unite, true);
    assert_int_equal(ssjoin_run(context, &input, NULL, NULL, &error), SSJOIN_OK);
    assert_int_equal(ssjoin_run(context, &input, NULL, &options, &error), SSJOIN_ERROR_DEVICE);
    assert_true(fault_disarm());
    assert_non_null(strstr(error.message, device->limits.name));
    assert_non_null(strstr(error.message, "wrong answer"));

    assert_int_equal(ssjoin_run(context, &input, NULL, &options, &error), SSJOIN_OK);
    assert_int_equal(ssjoin_last_summary(context)->clusters, 1);
    ssjoin_close(context);
    texts_free(&texts);
}

/* Without this kernel the pairs are as many as they should be, but are not the right ones. */
static void a_right_count_of_wrong_pairs_is_refused(void **state)
{
    ssjoin_error error = {0};
    fault_arm(FAULT_SKIP, 0, KERNEL_expand, true);
    assert_false(prove_program(*state, PROGRAM_filter, &error));
    assert_true(fault_disarm());
    assert_non_null(strstr(error.message, "wrong answer"));
}

static void known_answers_run_every_kernel(void **state)
{
    struct device *device = *state;
    for (enum program program = 0; program < PROGRAM_COUNT; program++) {
        ssjoin_error error = {0};
        memset(device->launched, 0, sizeof device->launched);
        bool tensor = strstr(program_infos[program].name, "tensor");
        if ((!tensor || device->tensor) && !prove_program(device, program, &error))
            fail_msg("%s", error.message);
    }
}

static void little_local_memory_takes_smaller_groups(void **state)
{
    (void)state;
    ssjoin_error error = {0};
    struct device_list list;
    struct device_settings settings = {.overrides = {.group = 256, .local = 6 * KIB}};
    assert_true(devices_find(&list, &error));
    struct device *device = device_open(&list.devices[list.best], &settings, &error);
    assert_non_null(device);
    assert_in_range(device->tuning.group, 2, 128);
    u64 seed = 1;
    struct texts texts = random_texts(&seed, (struct recipe){200, 8, 30, 0, false});
    struct trial trial = {{device}, &texts, .options = {.threshold = "1/2"}};
    trial_check(&trial);
    trial_free(&trial);
    texts_free(&texts);
    device_close(device);
    free(list.devices);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_of_opening),
        cmocka_unit_test(only_the_default_device_falls_back),
        cmocka_unit_test(a_program_built_during_a_join_is_checked_too),
        cmocka_unit_test(a_right_count_of_wrong_pairs_is_refused),
        cmocka_unit_test(known_answers_run_every_kernel),
        cmocka_unit_test(little_local_memory_takes_smaller_groups),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
