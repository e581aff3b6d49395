/* The command line, a word on each line, and the library's threshold parser. */
#include "cli/command_line.h"
#include "target.h"

#include <string.h>

#define MAX_WORDS 100

static void check_threshold(const char *text, ssjoin_measure measure)
{
    ssjoin_options options = {.struct_size = sizeof options, .threshold = text, .measure = measure};
    ssjoin_error error = {0};
    if (ssjoin_check_options(&options, 1, &error) != SSJOIN_OK) {
        REQUIRE(error.status == SSJOIN_ERROR_ARGUMENT && error.message[0]);
        return;
    }
    if (measure == SSJOIN_OVERLAP)
        return;
    /* Whatever the threshold, a set matches its own copy. */
    uint64_t smallest = 0;
    uint64_t largest = 0;
    REQUIRE(ssjoin_size_bounds(&options, 1000, &smallest, &largest, NULL) == SSJOIN_OK);
    REQUIRE(smallest <= 1000 && largest >= 1000);
}

static void check_command_line(int argc, char **argv)
{
    ssjoin_error error = {0};
    struct command_line line = {0};
    if (!command_line_parse(&line, NULL, argc, argv, &error))
        REQUIRE(error.status == SSJOIN_ERROR_ARGUMENT && error.message[0]);
    else if (line.action == ACTION_JOIN)
        REQUIRE(line.input_count == 1 || line.input_count == 2);
    ssjoin_query_free(line.query);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *argv[MAX_WORDS] = {NULL};
    int argc = 1;
    /* Each word gets a block of its own, so that a read past its end is caught. */
    for (size_t at = 0; at < size && argc < MAX_WORDS; argc++) {
        const uint8_t *stop = memchr(data + at, '\n', size - at);
        size_t length = stop ? (size_t)(stop - data) - at : size - at;
        argv[argc] = strndup((const char *)data + at, length);
        REQUIRE(argv[argc]);
        at += length + 1;
    }
    check_command_line(argc, argv);
    for (int measure = SSJOIN_JACCARD; measure <= SSJOIN_TFIDF && argc > 1; measure++)
        check_threshold(argv[argc - 1], (ssjoin_measure)measure);
    for (int i = 1; i < argc; i++)
        free(argv[i]);
    return 0;
}
