#include "benchmark.h"

#include "console.h"
#include "titles.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TIMED_RUNS 3
#define QUICK_MS 100 /* a join that takes longer is not tried at the next size */

static const u32 sizes[] = {40000, 200000, 1000000};

static const struct timed_job {
    const char *name;
    ssjoin_measure measure;
    u32 percent;
} jobs[] = {
    {"Jaccard at 0.8", SSJOIN_JACCARD, 80},
    {"Dice at 0.7", SSJOIN_DICE, 70},
    {"Levenshtein at 0.9", SSJOIN_LEVENSHTEIN, 90},
};

struct benchmark {
    const ssjoin_context_options *chosen;
    u32 chosen_count; /* of the devices that exist */
    struct titles titles[COUNT_OF(sizes)];
    struct text rows;
    ssjoin_error first_failure;
};

/* One join, and what its rows have shown so far. */
struct trial {
    const struct timed_job *job;
    const struct titles *titles;
    u64 pairs;
    u64 hash;
    u64 last_pair;
    u64 planted;
    bool wrong;
};

static bool reaches(const struct trial *trial, u64 left, u64 right, double *score)
{
    struct ratio ratio = titles_score(trial->titles, trial->job->measure, left, right);
    *score = (double)ratio.above / ratio.below;
    return 100 * ratio.above >= trial->job->percent * ratio.below;
}

static int hash_rows(void *user, const ssjoin_batch *batch)
{
    struct trial *trial = user;
    trial->pairs += batch->count;
    for (size_t i = 0; i < batch->count; i++)
        trial->hash = mix64(trial->hash + (batch->left[i] << 32 | batch->right[i]));
    return 0;
}

static int check_rows(void *user, const ssjoin_batch *batch)
{
    struct trial *trial = user;
    for (size_t i = 0; i < batch->count && !trial->wrong; i++) {
        u64 left = batch->left[i];
        u64 right = batch->right[i];
        double score;
        trial->wrong = left >= right || right >= trial->titles->count ||
                       (left << 32 | right) <= trial->last_pair ||
                       !reaches(trial, left, right, &score) ||
                       fabs(score - batch->similarity[i]) > 1e-9;
        trial->last_pair = left << 32 | right;
        trial->planted += !trial->wrong && trial->titles->originals[right] == left;
    }
    return hash_rows(user, batch);
}

static u64 count_planted(const struct trial *trial)
{
    u64 count = 0;
    double score;
    for (u32 i = 0; i < trial->titles->count; i++)
        count += trial->titles->originals[i] != i &&
                 reaches(trial, trial->titles->originals[i], i, &score);
    return count;
}

static bool join(ssjoin_context *context, struct trial *trial, ssjoin_batch_fn *on_batch,
                 ssjoin_error *error)
{
    char threshold[16];
    snprintf(threshold, sizeof threshold, "%" PRIu32 "/100", trial->job->percent);
    ssjoin_input input = {.struct_size = sizeof input,
                          .count = trial->titles->count,
                          .text = {trial->titles->text.bytes, trial->titles->offsets, 0}};
    ssjoin_options options = {.struct_size = sizeof options,
                              .threshold = threshold,
                              .measure = trial->job->measure,
                              .on_batch = on_batch,
                              .user = trial};
    return ssjoin_run(context, &input, NULL, &options, error) == SSJOIN_OK;
}

/* The first run is checked, and builds the kernels. The timed ones must give the same rows. */
static bool time_join(ssjoin_context *context, struct trial *checked, double *least_ms,
                      ssjoin_error *error)
{
    if (!join(context, checked, check_rows, error))
        return false;
    bool right = !checked->wrong && checked->planted == count_planted(checked);
    for (u32 run = 0; right && run < TIMED_RUNS; run++) {
        struct trial timed = {.job = checked->job, .titles = checked->titles};
        if (!join(context, &timed, hash_rows, error))
            return false;
        *least_ms = fmin(*least_ms, ssjoin_last_summary(context)->join_ms);
        right = timed.hash == checked->hash;
    }
    return right || error_set(error, SSJOIN_ERROR_DEVICE, "%s gave a wrong answer by %s",
                              ssjoin_last_summary(context)->device, checked->job->name);
}

static void end_row(struct benchmark *benchmark, const ssjoin_error *failure)
{
    if (!failure) {
        text_format(&benchmark->rows, " ok |\n");
        return;
    }
    text_format(&benchmark->rows, " FAILED: %.*s |\n", (int)strcspn(failure->message, "\n"),
                failure->message);
    if (benchmark->first_failure.status == SSJOIN_OK)
        benchmark->first_failure = *failure;
}

static void add_job(struct benchmark *benchmark, ssjoin_context *context,
                    const struct timed_job *job)
{
    for (size_t size = 0; size < COUNT_OF(sizes); size++) {
        struct titles *titles = &benchmark->titles[size];
        struct trial trial = {.job = job, .titles = titles};
        ssjoin_error failure;
        double ms = INFINITY;
        bool ok = (titles->count || titles_make(titles, sizes[size], &failure)) &&
                  time_join(context, &trial, &ms, &failure);
        text_format(&benchmark->rows, "| | %s | %" PRIu32 " |", job->name, sizes[size]);
        text_format(&benchmark->rows, ok ? " %" PRIu64 " | %.1f |" : " | |", trial.pairs, ms);
        end_row(benchmark, ok ? NULL : &failure);
        if (!ok) {
            titles_free(titles);
            *titles = (struct titles){0};
        }
        if (!ok || ms > QUICK_MS)
            return;
    }
}

/* Of the self-test's report, the table has only the outcome. */
static void pass_on_message(void *user, ssjoin_message_kind kind, const char *text)
{
    if (kind != SSJOIN_MESSAGE_REPORT)
        console_message(user, kind, text);
}

static bool is_chosen(const ssjoin_context_options *chosen, const ssjoin_device *device)
{
    for (u32 i = 0; i < chosen->device_count; i++)
        if (chosen->devices[i] == device->index)
            return true;
    return chosen->all_devices || (chosen->device_count == 0 && device->is_default);
}

static void add_device(void *user, const ssjoin_device *device)
{
    struct benchmark *benchmark = user;
    if (!is_chosen(benchmark->chosen, device))
        return;
    ssjoin_context_options options = {.struct_size = sizeof options,
                                      .devices = &device->index,
                                      .device_count = 1,
                                      .portable = benchmark->chosen->portable,
                                      .on_message = pass_on_message};
    ssjoin_context *context = NULL;
    ssjoin_error failure;
    console_remark(device->name);
    bool ok = ssjoin_open(&options, &context, &failure) == SSJOIN_OK &&
              ssjoin_self_test(context, &failure) == SSJOIN_OK;
    text_format(&benchmark->rows,
                "| %s (%" PRIu32 " compute units; %s, driver %s) | self-test | | | |", device->name,
                device->compute_units, device->platform, device->driver);
    end_row(benchmark, ok ? NULL : &failure);
    for (size_t i = 0; ok && i < COUNT_OF(jobs); i++)
        add_job(benchmark, context, &jobs[i]);
    ssjoin_close(context);
}

static void count_device(void *user, const ssjoin_device *device)
{
    struct benchmark *benchmark = user;
    benchmark->chosen_count += is_chosen(benchmark->chosen, device);
}

/* Only a wrong choice stops the benchmark: ssjoin_open() says what is wrong with it, before it
 * opens anything. A device that fails to open gets its row. */
static bool accepts_choice(struct benchmark *benchmark, ssjoin_error *error)
{
    ssjoin_context *context = NULL;
    bool ok = ssjoin_list_devices(count_device, console_message, benchmark, error) == SSJOIN_OK &&
              (benchmark->chosen_count >= benchmark->chosen->device_count ||
               ssjoin_open(benchmark->chosen, &context, error) == SSJOIN_OK);
    ssjoin_close(context);
    return ok;
}

bool benchmark_print(const ssjoin_context_options *chosen, ssjoin_error *error)
{
    struct benchmark benchmark = {.chosen = chosen};
    bool ok = accepts_choice(&benchmark, error) &&
              ssjoin_list_devices(add_device, NULL, &benchmark, error) == SSJOIN_OK &&
              (!benchmark.rows.failed || error_no_memory(error));
    if (ok)
        printf("| device | ssjoin-cl %s%s | titles | pairs | ms | check |\n"
               "|---|---|--:|--:|--:|---|\n%s",
               ssjoin_version(), chosen->portable ? " --portable" : "",
               benchmark.rows.bytes ? benchmark.rows.bytes : "");
    free(benchmark.rows.bytes);
    for (size_t size = 0; size < COUNT_OF(sizes); size++)
        titles_free(&benchmark.titles[size]);
    return ok && (benchmark.first_failure.status == SSJOIN_OK ||
                  error_copy(error, &benchmark.first_failure));
}
