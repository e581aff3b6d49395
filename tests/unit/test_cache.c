/* The kernel cache gives back what was stored, or nothing. */
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <pthread.h>
#include <unistd.h>

#include "device/cache.h"
#include "support/support.h"

static const unsigned char bytes[] = "the bytes of a program";

static int make_folder(void **state)
{
    *state = strdup("/tmp/ssjoin-test-XXXXXX");
    return !*state || !mkdtemp(*state);
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

static int remove_folder(void **state)
{
    int failed = nftw(*state, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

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
    char pattern[64];
    (void)snprintf(pattern, sizeof pattern, "%s/*", (char *)*state);
    for (off_t at = 0; at < (off_t)sizeof bytes + 8; at++) {
        cache_store(*state, "key", bytes, sizeof bytes);
        assert_true(is_stored(*state, "key"));
        assert_false(is_stored(*state, "another key"));
        glob_t files;
        assert_int_equal(glob(pattern, 0, NULL, &files), 0);
        assert_int_equal(files.gl_pathc, 1);
        int file = open(files.gl_pathv[0], O_RDWR);
        u8 byte = 0;
        assert_int_equal(pread(file, &byte, 1, at), 1);
        assert_int_equal(pwrite(file, &(u8){byte ^ 1}, 1, at), 1);
        assert_false(is_stored(*state, "key"));
        assert_int_equal(ftruncate(file, at), 0);
        assert_false(is_stored(*state, "key"));
        close(file);
        globfree(&files);
    }
}

static void folders_are_made_or_done_without(void **state)
{
    char nested[64];
    (void)snprintf(nested, sizeof nested, "%s/a/b", (char *)*state);
    const char *folders[] = {nested, "/dev/null/cache", NULL};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        cache_store(folders[i], "key", bytes, sizeof bytes);
        assert_int_equal(is_stored(folders[i], "key"), i == 0);
    }
    assert_null(cache_directory(""));
}

static void *store_often(void *folder)
{
    for (int i = 0; i < 200; i++)
        cache_store(folder, "key", bytes, sizeof bytes);
    return NULL;
}

static void a_reader_never_sees_a_writer_at_work(void **state)
{
    pthread_t writers[2];
    cache_store(*state, "key", bytes, sizeof bytes);
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&writers[i], NULL, store_often, *state), 0);
    int hits = 0;
    for (int i = 0; i < 1000; i++)
        hits += is_stored(*state, "key");
    for (int i = 0; i < 2; i++)
        pthread_join(writers[i], NULL);
    assert_int_equal(hits, 1000);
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
        cmocka_unit_test_setup_teardown(any_damage_is_a_miss, make_folder, remove_folder),
        cmocka_unit_test_setup_teardown(folders_are_made_or_done_without, make_folder,
                                        remove_folder),
        cmocka_unit_test_setup_teardown(a_reader_never_sees_a_writer_at_work, make_folder,
                                        remove_folder),
        cmocka_unit_test_setup_teardown(slow_tensor_cores_are_remembered, make_folder,
                                        remove_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
