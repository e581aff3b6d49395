/* ssjoin-generate: grows a corpus to any number of lines. Threads make chunks of records, and take
 * turns to write them in order. */
#include "recipe.h"
#include "records.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: ssjoin-generate [options] LINES > FILE\n"
    "Writes lines of words drawn from a corpus. One in ten is an edited copy of an earlier line.\n"
    "  --corpus FILE   take words and line lengths from this text (default: invent them)\n"
    "  --planted FILE  write original<TAB>copy, as line numbers from 1\n"
    "  --seed N        default 1\n"
    "  --threads N     default: one for each processor; the output is the same\n";

enum {
    CHUNK_RECORDS = 8192,
    MOST_THREADS = 1024,
};

typedef struct generator_settings {
    recipe text;
    const char *planted_path;
    uint64_t threads;
} settings;

typedef struct job {
    settings given;
    corpus source;
    FILE *planted;
    atomic_uint_fast64_t unclaimed; /* the first record that no thread has taken */
    uint64_t written;               /* records; guarded by `lock` */
    pthread_mutex_t lock;
    pthread_cond_t turn;
} job;

static void write_out(buffer *text, FILE *file, const char *name)
{
    if (text->length && (fwrite(text->bytes, text->length, 1, file) != 1 || fflush(file) != 0))
        die("%s: %s", name, strerror(errno));
    text->length = 0;
}

static void append_pair(buffer *pairs, uint64_t original, uint64_t copy)
{
    char line[48];
    int length = snprintf(line, sizeof line, "%" PRIu64 "\t%" PRIu64 "\n", original + 1, copy + 1);
    buffer_append(pairs, (span){line, (size_t)length});
}

static void *make_chunks(void *argument)
{
    job *work = argument;
    uint64_t lines = work->given.text.lines;
    record_maker maker = record_maker_new(&work->source, work->given.text.seed);
    buffer text = {0};
    buffer pairs = {0};
    for (uint64_t first; (first = atomic_fetch_add(&work->unclaimed, CHUNK_RECORDS)) < lines;) {
        uint64_t end = first + CHUNK_RECORDS < lines ? first + CHUNK_RECORDS : lines;
        for (uint64_t record = first; record < end; record++) {
            uint32_t original = make_record(&maker, (uint32_t)record, &text);
            if (work->planted && original != record)
                append_pair(&pairs, original, record);
        }
        pthread_mutex_lock(&work->lock);
        while (work->written != first)
            pthread_cond_wait(&work->turn, &work->lock);
        write_out(&text, stdout, "standard output");
        if (work->planted)
            write_out(&pairs, work->planted, work->given.planted_path);
        work->written = end;
        pthread_cond_broadcast(&work->turn);
        pthread_mutex_unlock(&work->lock);
    }
    free(text.bytes);
    free(pairs.bytes);
    record_maker_free(&maker);
    return NULL;
}

static settings parse_arguments(int argc, char **argv)
{
    static const struct option options[] = {RECIPE_OPTIONS,
                                            {"planted", required_argument, NULL, 'p'},
                                            {"threads", required_argument, NULL, 't'},
                                            {0}};
    settings given = {DEFAULT_RECIPE, .threads = processor_count()};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'p')
            given.planted_path = optarg;
        else if (option == 't')
            given.threads = parse_number(optarg, "--threads");
        else if (!recipe_take_option(&given.text, option))
            die_with_usage(usage);
    }
    if (optind != argc - 1)
        die_with_usage(usage);
    recipe_take_lines(&given.text, argv[optind]);
    if (given.threads < 1 || given.threads > MOST_THREADS)
        die("--threads must be from 1 to %d", MOST_THREADS);
    return given;
}

int main(int argc, char **argv)
{
    settings given = parse_arguments(argc, argv);
    job work = {
        .given = given,
        .source = recipe_corpus(given.text),
        .planted = given.planted_path ? fopen(given.planted_path, "w") : NULL,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turn = PTHREAD_COND_INITIALIZER,
    };
    if (given.planted_path && !work.planted)
        die("%s: %s", given.planted_path, strerror(errno));
    run_threads((unsigned)given.threads, make_chunks, &work);
    if (work.planted && fclose(work.planted) != 0)
        die("%s: %s", given.planted_path, strerror(errno));
    corpus_free(&work.source);
    return 0;
}
