#include "api/run.h"

#include <stdlib.h>

#include "api/request.h"
#include "corpus/blocks.h"
#include "link/link.h"
#include "run/ask.h"

void report_clear(struct report *report)
{
    free(report->devices.bytes);
    free(report->json.bytes);
    free(report->frequencies.bytes);
    *report = (struct report){0};
}

static void run_answer(struct worker *workers, u32 count, struct answer base, struct report *report)
{
    const ssjoin_options *options = &base.question->options;
    struct tokenization tokenization = base.question->tokenization;
    struct vocabulary vocabulary = {.store = base.store};
    ssjoin_error *error = &base.monitor->error;
    struct excerpt given = {options->frequencies, options->frequencies_size};
    if (is_link(base.question))
        link_run(workers, count, base, &vocabulary, &report->summary);
    else if (!tokenization.weighted ||
             vocabulary_read(&vocabulary, tokenization.grammar, given, error))
        ask(workers, count, base, &vocabulary, &report->summary);
    if (options->answer == SSJOIN_ANSWER_FREQUENCIES && monitor_ok(base.monitor)) {
        vocabulary_write(&vocabulary, tokenization.grammar, &report->frequencies);
        report->summary.frequencies = report->frequencies.bytes;
        report->summary.frequencies_size = report->frequencies.length;
        if (report->frequencies.failed)
            error_no_memory(error);
    }
    vocabulary_free(&vocabulary);
}

static void run_on(struct worker *workers, u32 count, const struct question *question,
                   struct source *source, struct monitor *monitor, struct report *report)
{
    const ssjoin_options *options = &question->options;
    struct store store = {.budget = options->max_memory / 2,
                          .directory = options->temp_dir,
                          .window = options->max_memory / 16};
    struct output output = {0};
    bool any_key =
        options->flags & SSJOIN_ANY_KEY && source->inputs[0].key_count > 1 && joins(options);
    monitor->on_progress = options->on_progress;
    monitor->user = options->user;
    report->summary.records = source->records;
    report->has_cut = is_link(question);
    if (output_open(&output, question, source, monitor, &store, &report->bands) &&
        (any_key ? number_each_key : number_blocks)(source, fold_variant(options), &store,
                                                    workers[0].device->pool, monitor,
                                                    &report->summary.empty_keys))
        run_answer(workers, count,
                   (struct answer){question, source, monitor, &store, .output = &output}, report);
    report->summary.join_ms += now_ms() - output.callback_ms - workers[0].device->meter.loading_ms;
    output_close(&output);
    store_clear(&store);
}

bool run_join(struct device *const *devices, u32 count, const ssjoin_input *left,
              const ssjoin_input *right, const ssjoin_options *options, struct report *report,
              ssjoin_error *error)
{
    double start = now_ms();
    report_clear(report);
    struct worker *workers = calloc(count, sizeof *workers);
    if (!workers)
        return error_no_memory(error);
    struct monitor monitor = {.messenger = devices[0]->messenger};
    pthread_mutex_init(&monitor.lock, NULL);
    for (u32 i = 0; i < count; i++) {
        workers[i].device = devices[i];
        devices[i]->meter = (struct meter){&monitor, .phase_start = start};
        devices[i]->messenger = monitor_messenger(&monitor);
    }

    struct question question;
    struct source source = {.lock = &monitor.lock};
    report->summary.join_ms = -start;
    if (read_options(&question, options, right != NULL, &monitor.error) &&
        read_inputs(&source, left, right, &question.options, devices[0]->pool, &monitor.error))
        run_on(workers, count, &question, &source, &monitor, report);
    if (monitor_ok(&monitor) && !report_statistics(report, workers, count))
        error_no_memory(&monitor.error);

    for (u32 i = 0; i < count; i++) {
        device_reset(devices[i], false);
        device_recover(devices[i]);
        devices[i]->meter.monitor = NULL;
        devices[i]->messenger = monitor.messenger;
    }
    pthread_mutex_destroy(&monitor.lock);
    free(workers);
    report->valid = monitor_ok(&monitor);
    return report->valid || error_copy(error, &monitor.error);
}
