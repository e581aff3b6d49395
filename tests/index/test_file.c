/* An index's file: damage, full disks, compacting, and the first format. */
#ifndef _WIN32
#include <signal.h>
#include <sys/resource.h>
#endif

#include "api/index.h"
#include "index/indexes.h"

/* Written by release 1.0.0, with ids 0 to 29, and then 20 to 29 again. Never write it again. */
#define FIRST_FORMAT "index/format-1.ssjoin"

/* Of several segments, one with removals, and too large to be checked whole on opening. */
static void save_sample(ssjoin_context *context, char path[PATH_SIZE], u32 count)
{
    ssjoin_index *index = index_with_ids();
    OK(add_numbered(context, index, 0, count, SSJOIN_AS_BATCH, &error));
    OK(ssjoin_index_save(index, temporary_path(path), &error));
    OK(add_numbered(context, index, count - 2, count + 5, SSJOIN_REPLACE, &error));
    OK(ssjoin_index_save(index, path, &error));
    OK(remove_numbered(index, 3, 5, &error));
    OK(ssjoin_index_save(index, path, &error));
    ssjoin_index_free(index);
}

/* Opens, searches and reads the matches' ids. Returns 0 if damage stopped that, or else a hash. */
static u64 use(ssjoin_context *context, const char *path, u32 query)
{
    struct texts queries = numbered(query, query + 3);
    ssjoin_input input = texts_input(&queries);
    struct rows rows = {0};
    ssjoin_options options = {sizeof options, "0.9", .on_batch = rows_take, .user = &rows};
    ssjoin_index *index = NULL;
    ssjoin_error error = {0};
    bool ok = !ssjoin_index_open(path, NULL, &index, &error) &&
              !ssjoin_index_search(context, index, &input, &options, &error);
    u64 hash = mix64(1 + rows.count);
    for (size_t i = 0; ok && i < rows.count; i++) {
        const char *id;
        size_t size;
        ok = !ssjoin_index_get(index, rows.at[i].right, 1, &id, &size, &error);
        hash = ok ? hash_bytes(id, size, hash + rows.at[i].right) : 0;
    }
    assert_true(ok || (error.status == SSJOIN_ERROR_IO && strstr(error.message, path)));
    ssjoin_index_free(index);
    free(rows.at);
    texts_free(&queries);
    return ok ? hash : 0;
}

/* Returns how many of the flips a search did not meet. */
static u32 flip_and_cut(ssjoin_context *context, const char *path, u64 stride)
{
    struct text whole = read_whole(path);
    u64 expected = use(context, path, 4);
    u32 unmet = 0;
    ssjoin_index *index;
    int file = file_open(path, ACCESS_UPDATE);
    assert_true(expected && file >= 0);
    for (u64 at = 0; at < whole.length; at += at < 64 || at + 1500 > whole.length ? 1 : stride) {
        char flipped = (char)(whole.bytes[at] ^ 1 << at % 8);
        assert_true(file_write_at(file, &flipped, 1, at));
        u64 found = use(context, path, 4);
        assert_true(found == 0 || found == expected);
        unmet += found != 0;
        FAILS(ssjoin_index_load(path, NULL, &index, &error), SSJOIN_ERROR_IO,
              at < 8    ? "not an index"
              : at < 12 ? path
                        : "damaged");
        assert_true(file_write_at(file, whole.bytes + at, 1, at));
    }
    for (u64 size = whole.length; size > stride; size -= stride) {
        assert_true(file_truncate(file, size - 1));
        FAILS(ssjoin_index_open(path, NULL, &index, &error), SSJOIN_ERROR_IO, "cut off");
    }
    file_close(file);
    free(whole.bytes);
    discard(path);
    return unmet;
}

static void copy_first_format(char path[PATH_SIZE])
{
    struct text bytes = read_whole(FIRST_FORMAT);
    write_whole(temporary_path(path), bytes.bytes, bytes.length);
    free(bytes.bytes);
}

static void damage_is_found_before_it_can_change_an_answer(void **state)
{
    char path[PATH_SIZE];
    save_sample(*state, path, 4000);
    assert_true(flip_and_cut(*state, path, 499) > 100);
    save_sample(*state, path, 20);
    assert_int_equal(flip_and_cut(*state, path, 1), 0);
    copy_first_format(path);
    assert_int_equal(flip_and_cut(*state, path, 1), 0);
}

static void opening_reads_no_segment_and_a_search_few_blocks(void **state)
{
    char path[PATH_SIZE];
    ssjoin_index *index;
    save_sample(*state, path, 50000);
    OK(ssjoin_index_open(path, NULL, &index, &error));
    const struct segment *segment = index->shared->catalog.latest->segments[0];
    u64 blocks = segment->parts.size / FILE_BLOCK;
    assert_null(memchr((const void *)segment->fetched, true, blocks));
    OK(add_numbered(*state, index, 77, 78, SSJOIN_REPLACE, &error));
    u64 fetched = 0;
    for (u64 i = 0; i < blocks; i++)
        fetched += segment->fetched[i];
    assert_true(fetched > 0 && fetched < 10);
    /* Another index in its place is not taken for the rest of this one. */
    char other[PATH_SIZE];
    save_sample(*state, other, 50001);
    struct text bytes = read_whole(other);
    write_whole(path, bytes.bytes, bytes.length);
    assert_null(ssjoin_index_describe(index));
    ssjoin_index_free(index);
    free(bytes.bytes);
    discard(path);
    discard(other);
}

#ifndef _WIN32
/* Changes the index, and fills the disk at every 7th byte of saving that. */
static void save_to_full_disks(ssjoin_context *context, const char *path, bool compacts)
{
    struct text old = read_whole(path);
    ssjoin_index *index;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    (void)signal(SIGXFSZ, SIG_IGN);
    OK(ssjoin_index_open(path, NULL, &index, &error));
    u64 count = ssjoin_index_count(index);
    OK(add_numbered(context, index, 100, 103, 0, &error));
    u32 failures = 0;
    for (rlim_t length = compacts ? 0 : old.length;; length += 7, failures++) {
        ssjoin_error error;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){length, usual.rlim_max});
        ssjoin_status status =
            compacts ? ssjoin_index_compact(index, &error) : ssjoin_index_save(index, path, &error);
        setrlimit(RLIMIT_FSIZE, &usual);
        if (status == SSJOIN_OK)
            break;
        struct text now = read_whole(path);
        assert_true(status == SSJOIN_ERROR_IO && strstr(error.message, "cannot write the index"));
        assert_true(now.length == old.length && !memcmp(now.bytes, old.bytes, old.length));
        free(now.bytes);
    }
    ssjoin_index_free(index);
    OK(ssjoin_index_load(path, NULL, &index, &error));
    assert_true(failures > 50 && ssjoin_index_count(index) == count + 3);
    ssjoin_index_free(index);
    free(old.bytes);
    discard(path);
}

static void a_full_disk_at_any_write_leaves_the_old_file(void **state)
{
    char path[PATH_SIZE];
    for (u32 compacts = 0; compacts < 2; compacts++) {
        save_sample(*state, path, 20);
        save_to_full_disks(*state, path, compacts);
    }
    copy_first_format(path);
    save_to_full_disks(*state, path, true);
}
#endif

static bool file_has(const char *path, const char *text)
{
    struct text bytes = read_whole(path);
    bool has = false;
    for (size_t at = 0; at + strlen(text) <= bytes.length; at++)
        has |= memcmp(bytes.bytes + at, text, strlen(text)) == 0;
    free(bytes.bytes);
    return has;
}

static void compacting_leaves_no_byte_of_a_removed_record(void **state)
{
    char path[PATH_SIZE];
    ssjoin_index *index;
    save_sample(*state, path, 20);
    assert_true(file_has(path, "word 3 "));
    OK(ssjoin_index_open(path, NULL, &index, &error));
    OK(ssjoin_index_compact(index, &error));
    assert_true(!file_has(path, "word 3 ") && !file_has(path, "word 4 ") &&
                file_has(path, "word 5 "));
    ssjoin_index_free(index);
    discard(path);
}

static void many_changes_keep_the_segments_few_and_the_file_small(void **state)
{
    char path[PATH_SIZE];
    ssjoin_index *index;
    save_sample(*state, path, 2000);
    OK(ssjoin_index_open(path, NULL, &index, &error));
    for (u32 i = 0; i < 300; i++) {
        OK(add_numbered(*state, index, i * 5, i * 5 + 100, SSJOIN_REPLACE, &error));
        OK(ssjoin_index_save(index, path, &error));
        assert_true(index->shared->catalog.latest->count <= 12);
        assert_true(index->shared->catalog.origin.stored.header.length < 2 * MIB);
    }
    ssjoin_index_free(index);
    discard(path);
}

static void the_first_format_keeps_repeated_ids_and_migrates_at_its_first_write(void **state)
{
    char path[PATH_SIZE];
    ssjoin_index *index;
    struct texts records = numbered(0, 30);
    struct texts again = numbered(20, 30);
    ssjoin_column column = strings_column(&again.records);
    for (u32 i = 0; i < 10; i++) {
        struct excerpt text = column_excerpt(&column, i);
        strings_add(&records.records, (const char *)text.bytes, text.length);
    }
    ssjoin_options options = {sizeof options, "0.1"};
    struct rows expected = fresh_outcome(*state, &again, &records, options);
    copy_first_format(path);
    for (u32 format = 1; format <= 2; format++) {
        OK(ssjoin_index_open(path, NULL, &index, &error));
        OK(ssjoin_index_save(index, path, &error));
        assert_int_equal(index->shared->catalog.origin.stored.header.version, format);
        expect(*state, index, &again, options, &expected);
        FAILS(add_numbered(*state, index, 25, 26, 0, &error), SSJOIN_ERROR_INPUT, "already holds");
        OK(format == 1 ? add_numbered(*state, index, 50, 51, 0, &error)
                       : remove_numbered(index, 25, 26, &error));
        if (format == 1)
            OK(remove_numbered(index, 50, 51, &error));
        assert_int_equal(ssjoin_index_count(index), format == 1 ? 40 : 38);
        OK(ssjoin_index_save(index, path, &error));
        ssjoin_index_free(index);
    }
    free(expected.at);
    texts_free(&records);
    texts_free(&again);
    discard(path);
}

static void remembered_options_come_back(void **state)
{
    static const char *const names[] = {"na", "na", "no_header"};
    static const char *const values[] = {"?", "-", ""};
    char path[PATH_SIZE];
    ssjoin_layout layout = {sizeof layout, .option_names = {names, 3},
                            .option_values = {values, 2}};
    ssjoin_index *index;
    (void)state;
    FAILS(ssjoin_index_new(&layout, NULL, &index, &error), SSJOIN_ERROR_ARGUMENT, "has a value");
    layout.option_values.count = 3;
    OK(ssjoin_index_new(&layout, NULL, &index, &error));
    OK(ssjoin_index_save(index, temporary_path(path), &error));
    ssjoin_index_free(index);
    OK(ssjoin_index_open(path, NULL, &index, &error));
    layout = *ssjoin_index_settings(index)->layout;
    assert_int_equal(layout.option_names.count, 3);
    for (u32 i = 0; i < 3; i++) {
        assert_string_equal(layout.option_names.items[i], names[i]);
        assert_string_equal(layout.option_values.items[i], values[i]);
    }
    ssjoin_index_free(index);
    discard(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_is_found_before_it_can_change_an_answer),
        cmocka_unit_test(opening_reads_no_segment_and_a_search_few_blocks),
#ifndef _WIN32
        cmocka_unit_test(a_full_disk_at_any_write_leaves_the_old_file),
#endif
        cmocka_unit_test(compacting_leaves_no_byte_of_a_removed_record),
        cmocka_unit_test(many_changes_keep_the_segments_few_and_the_file_small),
        cmocka_unit_test(the_first_format_keeps_repeated_ids_and_migrates_at_its_first_write),
        cmocka_unit_test(remembered_options_come_back),
    };
    return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
