#include "api/run.h"

#include <stdlib.h>

#include "api/request.h"
#include "corpus/blocks.h"
#include "exec/ask.h"
#include "exec/dedup.h"
#include "exec/values.h"
#include "index/small_join.h"
#include "index/verify.h"
#include "link/link.h"

void report_clear(struct report *report)
{
    free(report->devices.bytes);
    free(report->json.bytes);
    free(report->frequencies.bytes);
    free(report->link);
    *report = (struct report){0};
}

struct store store_for(const ssjoin_options *options)
{
    return (struct store){.budget = options->max_memory / 2,
                          .directory = options->temp_dir,
                          .window = options->max_memory / 16};
}

void run_prepare(struct run *run, const ssjoin_options *options)
{
    run->store = store_for(options);
    run->monitor.on_progress = options->on_progress;
    run->monitor.user = options->user;
}

typedef void answer_fn(const void *context, const struct answer *base, ssjoin_summary *summary);

static void run_answer(struct run *run, const struct question *question, struct source *source,
                       answer_fn *answer, const void *context)
{
    const ssjoin_options *options = &question->options;
    ssjoin_summary *summary = &run->report->summary;
    struct output output = {0};
    struct answer base = {question, source, &run->monitor, &run->store, .output = &output};
    bool any_key =
        options->flags & SSJOIN_ANY_KEY && source->inputs[0].key_count > 1 && joins(options);
    summary->records = source->records;
    source->untrimmed = options->max_memory / 64;
    ssjoin_column values[2][SSJOIN_MAX_REQUIREMENTS];
    if (output_open(&output, question, source, base.monitor, base.store, &run->report->bands) &&
        normalize_values(source, &base, run->workers->device->pool, values) &&
        (any_key ? number_each_key : number_blocks)(source, fold_variant(options), base.store,
                                                    run->workers->device->pool, base.monitor,
                                                    &summary->empty_keys))
        answer(context, &base, summary);
    summary->join_ms -= output.callback_ms;
    output_close(&output);
}

struct asking {
    struct run *run;
    struct vocabulary *vocabulary;
};

static void ask_devices(const void *context, const struct answer *base, ssjoin_summary *summary)
{
    struct run *run = ((const struct asking *)context)->run;
    struct vocabulary *vocabulary = ((const struct asking *)context)->vocabulary;
    if (is_link(base->question))
        run->report->link = link_run(run->workers, run->count, *base, summary);
    else if (deduplicates(&base->question->options))
        ask_dedup(run->workers, run->count, *base, vocabulary, summary);
    else
        ask(run->workers, run->count, *base, vocabulary, summary);
}

void run_question(struct run *run, const struct question *question, struct source *source,
                  struct vocabulary *vocabulary)
{
    run_answer(run, question, source, ask_devices, &(struct asking){run, vocabulary});
}

struct listed_search {
    const struct lookup *lookup;
    const struct shortlist *list;
};

static void verify(const void *context, const struct answer *base, ssjoin_summary *summary)
{
    const struct listed_search *search = context;
    verify_shortlist(search->lookup, base, search->list, summary);
}

void run_shortlist(struct run *run, const struct lookup *lookup, struct source *source,
                   const struct shortlist *list)
{
    run_answer(run, lookup->base.question, source, verify, &(struct listed_search){lookup, list});
}

/* False if the join is left to the devices. */
static bool run_on_host(struct run *run, const struct question *question, struct source *source)
{
    const ssjoin_options *options = &question->options;
    struct lookup lookup = {
        .worker = run->workers,
        {question, source, &run->monitor, .store = &run->store},
        .work = {NULL, run->workers->device->pool, &run->monitor, &run->monitor.error}};
    struct question sketched = *question;
    /* Texts are sketched as an index of default tokens would. */
    ssjoin_options grams = {sizeof grams, .max_memory = options->max_memory, .keep = options->keep,
                            .fold = options->fold};
    if (!small_join_suits(&lookup) || (question->tokenization.texts &&
                                       !read_options(&sketched, &grams, true, &(ssjoin_error){0})))
        return false;
    struct shortlist list = {.busy = ATOMIC_FLAG_INIT};
    meter_enter(&run->workers->device->meter, PHASE_FILTER);
    bool listed = small_join_list(lookup, sketched.tokenization, &list);
    meter_enter(&run->workers->device->meter, PHASE_PARTITION);
    if (listed) {
        run_shortlist(run, &lookup, source, &list);
        run->report->shortlist = list.records.count + (u64)1;
    }
    shortlist_free(&list);
    return listed;
}

bool run_job(struct device *const *devices, u32 count, job_fn *job, const void *arguments,
             struct report *report, ssjoin_error *error)
{
    double start = now_ms();
    struct run run = {calloc(count, sizeof *run.workers), count,
                      .monitor.messenger = devices[0]->messenger, .report = report};
    struct monitor *monitor = &run.monitor;
    report_clear(report);
    if (!run.workers)
        return error_no_memory(error);
    mutex_init(&monitor->lock);
    for (u32 i = 0; i < count; i++) {
        run.workers[i].device = devices[i];
        devices[i]->meter = (struct meter){monitor, .phase_start = start};
        devices[i]->messenger = monitor_messenger(monitor);
    }

    job(&run, arguments);
    report->summary.join_ms += now_ms() - start - devices[0]->meter.loading_ms;
    store_clear(&run.store);
    if (monitor_ok(monitor) && !report_statistics(report, run.workers, count))
        error_no_memory(&monitor->error);

    for (u32 i = 0; i < count; i++) {
        device_reset(devices[i], false);
        device_recover(devices[i]);
        devices[i]->meter.monitor = NULL;
        devices[i]->messenger = monitor->messenger;
    }
    mutex_destroy(&monitor->lock);
    free(run.workers);
    report->valid = monitor_ok(monitor);
    return report->valid || error_copy(error, &monitor->error);
}

struct request {
    const ssjoin_input *left;
    const ssjoin_input *right;
    const ssjoin_options *options;
};

static void report_frequencies(struct run *run, const struct vocabulary *vocabulary,
                               struct grammar grammar)
{
    struct report *report = run->report;
    vocabulary_write(vocabulary, grammar, &report->frequencies);
    report->summary.frequencies = report->frequencies.bytes;
    report->summary.frequencies_size = report->frequencies.length;
    if (report->frequencies.failed)
        error_no_memory(&run->monitor.error);
}

static void join(struct run *run, const void *arguments)
{
    const struct request *request = arguments;
    ssjoin_error *error = &run->monitor.error;
    struct question question;
    const ssjoin_options *options = &question.options;
    struct source source = {.lock = &run->monitor.lock};
    if (!read_options(&question, request->options, request->right != NULL, error) ||
        !read_inputs(&source, request->left, request->right, options->requirement_count,
                     run->workers->device->pool, error))
        return;
    if (run->workers->device->overrides.skip)
        question.options.flags |= SSJOIN_MAY_SKIP;
    run_prepare(run, options);
    if (run_on_host(run, &question, &source))
        return;
    struct grammar grammar = question.tokenization.grammar;
    struct vocabulary vocabulary = {.store = &run->store};
    struct excerpt given = {options->frequencies, options->frequencies_size};
    if (!question.tokenization.weighted || vocabulary_read(&vocabulary, grammar, given, error))
        run_question(run, &question, &source, &vocabulary);
    if (options->answer == SSJOIN_ANSWER_FREQUENCIES && monitor_ok(&run->monitor))
        report_frequencies(run, &vocabulary, grammar);
    vocabulary_free(&vocabulary);
}

bool run_join(struct device *const *devices, u32 count, const ssjoin_input *left,
              const ssjoin_input *right, const ssjoin_options *options, struct report *report,
              ssjoin_error *error)
{
    return run_job(devices, count, join, &(struct request){left, right, options}, report, error);
}
