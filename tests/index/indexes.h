/* What the tests of indexes share. */
#ifndef SSJOIN_TESTS_INDEXES_H
#define SSJOIN_TESTS_INDEXES_H

#include "api/context.h"
#include "platform/file.h"
#include "platform/process.h"
#include "support/trial.h"

#define OK(call)                                                                                   \
    do {                                                                                           \
        ssjoin_error error = {0};                                                                  \
        if ((call) != SSJOIN_OK)                                                                   \
            fail_msg("%s", error.message);                                                         \
    } while (0)

#define FAILS(call, expected, words)                                                               \
    do {                                                                                           \
        ssjoin_error error = {0};                                                                  \
        assert_int_equal(call, expected);                                                          \
        if (!strstr(error.message, words))                                                         \
            fail_msg("%s", error.message);                                                         \
    } while (0)

/* The rows, and as further rows, all that the summary says of them. With no index it is a join. */
struct rows outcome(ssjoin_context *context, ssjoin_index *index, struct texts *left,
                    struct texts *right, ssjoin_options options);

/* That of a join, which weighs tokens as an index of `right` would. */
struct rows fresh_outcome(ssjoin_context *context, struct texts *left, struct texts *right,
                          ssjoin_options options);

void expect(ssjoin_context *context, ssjoin_index *index, struct texts *queries,
            ssjoin_options options, const struct rows *expected);

/* The records that the last search was narrowed to, or -1. */
long shortlist(const ssjoin_context *context);

/* An empty index whose one value is an id. */
ssjoin_index *index_with_ids(void);

/* Records "word N ..." for each N from `first` up to `last`, with N as their id. */
struct texts numbered(u32 first, u32 last);

ssjoin_status add_numbered(ssjoin_context *context, ssjoin_index *index, u32 first, u32 last,
                           u64 flags, ssjoin_error *error);
ssjoin_status remove_numbered(ssjoin_index *index, u32 first, u32 last, ssjoin_error *error);

/* Makes an empty file. */
char *temporary_path(char path[PATH_SIZE]);
void discard(const char *path);

struct text read_whole(const char *path);
void write_whole(const char *path, const void *bytes, size_t size);

#endif
