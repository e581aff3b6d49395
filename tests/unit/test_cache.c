/* The kernel cache gives back what was stored, or nothing. */
#include "device/cache.h"
#include "platform/file.h"
#include "platform/thread.h"
#include "support/scratch.h"
#include "support/support.h"

static const unsigned char bytes[] = "the bytes of a program";

static bool is_stored(const char *folder, const char *key)
{
    size_t size = 0;
    unsigned char *found = cache_load(folder, key, &size);
    bool whole = found && size == sizeof bytes && !memcmp(found, bytes, size);
    assert_true(!found || whole);
    free(found);
    return whole;
}

static void any_damage_is_a_miss(void **state)
{
    for (u64 at = 0; at < sizeof bytes + 8; at++) {
        cache_store(*state, "key", bytes, sizeof bytes);
        assert_true(is_stored(*state, "key"));
        assert_false(is_stored(*state, "another key"));
        char path[PATH_SIZE];
        assert_int_equal(scratch_count(*state, path), 1);
        int file = file_open(path, ACCESS_UPDATE);
        u8 byte = 0;
        assert_int_equal(file_read_at(file, &byte, 1, at), 1);
        assert_true(file_write_at(file, &(u8){byte ^ 1}, 1, at));
        assert_false(is_stored(*state, "key"));
        assert_true(file_truncate(file, at));
        assert_false(is_stored(*state, "key"));
        file_close(file);
    }
}

static void folders_are_made_or_done_without(void **state)
{
    char paths[3][PATH_SIZE];
    cache_store(*state, "key", bytes, sizeof bytes);
    scratch_count(*state, paths[0]); /* a file, which can hold no folder */
    const char *folders[] = {scratch_path(paths[1], *state, "a/b"),
                             scratch_path(paths[2], paths[0], "cache"), NULL};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        cache_store(folders[i], "key", bytes, sizeof bytes);
        assert_int_equal(is_stored(folders[i], "key"), i == 0);
    }
    assert_null(cache_directory(""));
}

static void *store_often(void *folder)
{
    for (int i = 0; i < 50; i++)
        cache_store(folder, "key", bytes, sizeof bytes);
    return NULL;
}

static void a_reader_never_sees_a_writer_at_work(void **state)
{
    struct thread writers[2];
    cache_store(*state, "key", bytes, sizeof bytes);
    for (int i = 0; i < 2; i++)
        assert_true(thread_start(&writers[i], store_often, *state));
    int hits = 0;
    for (int i = 0; i < 1000; i++)
        hits += is_stored(*state, "key");
    for (int i = 0; i < 2; i++)
        thread_join(&writers[i]);
#ifdef _WIN32 /* but for NTFS, a file that is open is moved away before another takes its name */
    assert_true(hits == 1000 || is_stored(*state, "key"));
#else
    assert_int_equal(hits, 1000);
#endif
}

/* The device claims to have tensor cores. */
static void slow_tensor_cores_are_remembered(void **state)
{
    ssjoin_error error = {0};
    struct device_list list;
    struct device_settings settings = {.overrides.group = 256, .cache_dir = *state};
    assert_true(devices_find(&list, &error));
    list.devices[list.best].limits.tensor_cores = true;
    for (u32 start = 0; start < 3; start++) {
        struct device *device = device_open(&list.devices[list.best], &settings, &error);
        assert_non_null(device);
        assert_int_equal(device->tensor_timed, start > 0);
        assert_int_equal(device->tensor, start < 2);
        device_rate_tensor(device, start == 0);
        assert_int_equal(device->tensor, start == 0);
        device_close(device);
    }
    free(list.devices);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(any_damage_is_a_miss, set_up_scratch, tear_down_scratch),
        cmocka_unit_test_setup_teardown(folders_are_made_or_done_without, set_up_scratch,
                                        tear_down_scratch),
        cmocka_unit_test_setup_teardown(a_reader_never_sees_a_writer_at_work, set_up_scratch,
                                        tear_down_scratch),
        cmocka_unit_test_setup_teardown(slow_tensor_cores_are_remembered, set_up_scratch,
                                        tear_down_scratch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
