/* The calls of src/platform, in whichever version was built. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "platform/charset.h"
#include "platform/draft.h"
#include "platform/memory.h"
#include "platform/process.h"
#include "platform/thread.h"
#include "support/scratch.h"

#define NAME "Zo\u00eb \u6771\u4eac.txt"

static void save(const char *folder, const char *name, const char *text)
{
    char path[PATH_SIZE];
    struct draft draft = {0};
    assert_true(draft_aim(&draft, scratch_path(path, folder, name)) && !draft_is_stream(&draft));
    int file = draft_open(&draft, 0);
    assert_true(file_write(file, text, strlen(text)) && draft_commit(&draft, file));
    draft_discard(&draft);
}

static void assert_holds(int file, const char *text)
{
    char bytes[16] = "";
    assert_int_equal(file_read_at(file, bytes, sizeof bytes, 0), strlen(text));
    assert_string_equal(bytes, text);
}

static void a_draft_replaces_a_file_that_is_being_read(void **state)
{
    char path[PATH_SIZE];
    char listed[PATH_SIZE];
    save(*state, NAME, "old");
    int older = file_open(scratch_path(path, *state, NAME), ACCESS_READ);
    save(*state, NAME, "newer");
    int newer = file_open(path, ACCESS_READ);
    assert_holds(older, "old");
    assert_holds(newer, "newer");
    struct file_status status[3];
    assert_true(file_status_of(older, status) && file_status_of(newer, status + 1) &&
                path_status_of(path, status + 2));
    assert_true(!same_file(status, status + 1) && same_file(status + 1, status + 2));
    assert_true(file_close(older) && file_close(newer));
    assert_int_equal(scratch_count(*state, listed), 1);
    assert_string_equal(listed, path);
}

static void what_is_not_committed_leaves_nothing(void **state)
{
    char path[PATH_SIZE];
    struct draft draft = {0};
    assert_true(draft_aim(&draft, scratch_path(path, *state, NAME)));
    int file = draft_open(&draft, 0);
    int temporary = file_open_temporary(*state);
    assert_true(file_write(file, "x", 1) && file_close(file) && file_close(temporary));
    draft_discard(&draft);
    assert_int_equal(scratch_count(*state, NULL), 0);
    assert_true(draft_aim(&draft, scratch_path(path, *state, "no/folder")));
    assert_true(draft_open(&draft, 0) < 0 && errno == ENOENT);
    assert_true(draft_aim(&draft, *state) && draft_is_stream(&draft));
}

static void a_mapped_file_can_grow(void **state)
{
    const size_t size = 1 << 16;
    int file = file_open_temporary(*state);
    assert_true(file_extend(file, 0, size));
    char *pages = pages_map(file, size, true);
    pages[7] = 'x';
    assert_true(file_extend(file, size, 2 * size) && file_write_at(file, "y", 1, size));
    pages = pages_resize(pages, size, 2 * size, file);
    pages_drop(pages, 2 * size);
    assert_true(pages[7] == 'x' && pages[size] == 'y' && pages[2 * size - 1] == 0);
    pages_free(pages, 2 * size);
    assert_true(file_close(file));
}

static bool count_match(void *count, const char *path)
{
    ++*(int *)count;
    return path_status_of(path, &(struct file_status){0});
}

static int count_matches(const char *folder, const char *pattern)
{
    char path[PATH_SIZE];
    int count = 0;
    assert_true(path_match(scratch_path(path, folder, pattern), count_match, &count) ||
                errno == ENOENT);
    return count;
}

static void patterns_match_at_every_level(void **state)
{
    char path[PATH_SIZE];
    assert_true(folder_make(scratch_path(path, *state, "a1"), 0) &&
                folder_make(scratch_path(path, *state, "a22"), 0));
    const char *const names[] = {"a1/x.csv", "a1/x.csvx", "a22/x.csv", ("a22/" NAME), "a3"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        save(*state, names[i], "");
    assert_int_equal(count_matches(*state, "a*/*.csv"), 2);
    assert_int_equal(count_matches(*state, "a?/x.csv"), 1);
    assert_int_equal(count_matches(*state, "a22/Zo*"), 1);
    assert_int_equal(count_matches(*state, "a*"), 3);
    assert_int_equal(count_matches(*state, "b*/x.csv"), 0);
}

struct rival {
    const char *path;
    atomic_bool has_lock;
};

static void *take_lock(void *user)
{
    struct rival *rival = user;
    int file = file_open(rival->path, ACCESS_UPDATE);
    rival->has_lock = file_lock(file);
    file_close(file);
    return NULL;
}

static void a_lock_holds_up_writers_but_no_reader(void **state)
{
    char path[PATH_SIZE];
    save(*state, NAME, "text");
    struct rival rival = {scratch_path(path, *state, NAME), false};
    int locked = file_open(path, ACCESS_UPDATE);
    int reader = file_open(path, ACCESS_READ);
    struct thread thread;
    assert_true(file_lock(locked) && thread_start(&thread, take_lock, &rival));
    assert_holds(reader, "text");
    assert_true(file_close(reader));
    for (double start = now_ms(); now_ms() - start < 50;)
        thread_yield();
    assert_false(rival.has_lock);
    assert_true(file_close(locked));
    thread_join(&thread);
    assert_true(rival.has_lock);
}

static void a_charset_stops_before_what_it_cannot_convert(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        const char *bytes;
        size_t size;
        const char *text;
        int error;
    } cases[] = {{"CP1251", "\xc0z", 2, "\u0410z", 0},
                 {"CP932", "\\\x93\x8c\x8b", 4, "\\\u6771", EINVAL},
                 {"UTF-16BE", "\xd8\x3d\xde\x00\xde\x00\0a\0b\0c", 12, "\U0001F600", EILSEQ}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[16 * CHARSET_GROWTH] = "";
        const char *in = cases[i].bytes;
        char *out = text;
        struct charset *charset = charset_open(cases[i].name);
        assert_int_equal(charset_convert(charset, &in, cases[i].size, &out), cases[i].error);
        *out = '\0';
        assert_string_equal(text, cases[i].text);
        charset_close(charset);
    }
    assert_null(charset_open("klingon"));
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, set_up_scratch, tear_down_scratch)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_draft_replaces_a_file_that_is_being_read),
        IN_SCRATCH(what_is_not_committed_leaves_nothing),
        IN_SCRATCH(a_mapped_file_can_grow),
        IN_SCRATCH(patterns_match_at_every_level),
        IN_SCRATCH(a_lock_holds_up_writers_but_no_reader),
        cmocka_unit_test(a_charset_stops_before_what_it_cannot_convert),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
