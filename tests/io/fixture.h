/* What the tests of src/io share. */
#ifndef TESTS_IO_FIXTURE_H
#define TESTS_IO_FIXTURE_H

#include "arrow/export.h"
#include "io/pipeline.h"
#include "io/writer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define BYTES(literal)                                                                             \
    {                                                                                              \
        (literal), sizeof(literal) - 1                                                             \
    }
#define NAME_COUNT(...) (sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))
#define NAMES(...)                                                                                 \
    {                                                                                              \
        .names = {(const char *const[]){__VA_ARGS__}, NAME_COUNT(__VA_ARGS__)},                    \
        .needed = NAME_COUNT(__VA_ARGS__)                                                          \
    }
#define ONLY                                                                                       \
    {                                                                                              \
        .needs_only = true                                                                         \
    }

/* A writer into memory. */
struct capture {
    struct io io;
    struct outfile output;
    struct writer writer;
};

void capture_open(struct capture *capture);

/* Closes it, and returns what was written, with a NUL after it. Free the bytes. */
struct span capture_take(struct capture *capture);

/* Closes it, and compares what was written. */
void capture_expect(struct capture *capture, struct span expected);

/* Repeats `middle` between two strings. Free the bytes. */
struct span repeat(const char *head, const char *middle, size_t times, const char *tail);

#endif
