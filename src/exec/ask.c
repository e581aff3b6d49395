#include "exec/ask.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "exec/attempt.h"
#include "exec/schedule.h"

static void write_answer(struct worker *workers, u32 count, ssjoin_summary *summary)
{
    struct answer *answer = workers[0].answer;
    struct output *output = answer->output;
    struct meter *meter = &workers[0].device->meter;
    double start = now_ms() - output->callback_ms;
    for (u32 i = 0; i < count; i++)
        summary->pairs += workers[i].tally.pairs;
    if (answer->skips)
        summary->pairs = SSJOIN_UNCOUNTED;
    if (answer->finish)
        answer->finish(answer, summary);
    output_finish(output, summary);
    meter->phase_ms[PHASE_ANSWER] += now_ms() - output->callback_ms - start;
    monitor_advance(answer->monitor, phase_names[PHASE_ANSWER], 1);
}

/* Such a record is one token, which no longer record has. The unmatched are taken as clean, so for
 * them it is an error. */
static bool check_short_records(struct worker worker)
{
    struct answer answer = *worker.answer;
    struct question question = *answer.question;
    u32 length = question.tokenization.grammar.length;
    u32 left = left_records(answer.source);
    struct records right = {NULL, left, answer.source->records - left};
    if (right.count == 0 || !may_miss_short(&question))
        return true;
    question.tokenization.grammar.length = 1;
    question.tokenization.multiset = true;
    answer.question = &question;
    worker.answer = &answer;
    worker.budget = worker_budget(&worker, &question.options);
    struct measures measures = {.sizes =
                                    answer_array(&answer, answer.source->records, sizeof(u32))};
    bool counted =
        measures.sizes &&
        run_pass(&worker, (struct pass){right, .step = {unit_measure, .context = &measures}});
    u32 count = 0;
    u32 first = 0;
    u32 shortest = length;
    for (u32 record = left; counted && record < answer.source->records; record++) {
        u32 size = measures.sizes[record];
        if (size > 0 && size < length) {
            first = count++ ? first : record;
            shortest = (u32)min64(shortest, size);
        }
    }
    store_release(answer.store, measures.sizes);
    if (count == 0)
        return counted;
    bool words = question.options.shingle > 1;
    char text[256];
    (void)snprintf(text, sizeof text,
                   "%" PRIu32 " of the right records %s fewer than the %s's %" PRIu32
                   " %s, and cannot be found inside a longer record; use a %s of %" PRIu32
                   ", or look for the short ones in a run of their own",
                   count, count == 1 ? "has" : "have", words ? "shingle" : "q-gram", length,
                   words ? "words" : "characters", words ? "shingle" : "q", shortest);
    if (question.options.answer == SSJOIN_ANSWER_UNMATCHED) {
        ssjoin_error *error = &answer.monitor->error;
        return record_error(answer.source, first, error, "this record is too short: ") ||
               error_append(error, "%s", text);
    }
    message(&worker.device->messenger, SSJOIN_MESSAGE_WARNING, "%s", text);
    return true;
}

static bool run_passes(struct worker *workers, u32 count, struct source *source)
{
    struct answer *answer = workers[0].answer;
    struct measures measures = {
        .vocabulary = answer->question->has_frequencies ? NULL : workers[0].vocabulary};
    for (; source->pass < pass_count(source) && monitor_ok(answer->monitor); source->pass++) {
        if (source->any_keys)
            source->blocks = source->key_blocks[source->pass];
        bool ran = schedule_run(workers, count, &measures);
        store_release(answer->store, measures.sizes);
        measures.sizes = NULL;
        if (!ran)
            return false;
    }
    return monitor_ok(answer->monitor);
}

bool ask(struct worker *workers, u32 count, struct answer base, struct vocabulary *vocabulary,
         ssjoin_summary *summary)
{
    struct source source = *base.source;
    base.source = &source;
    struct answer *answer = answer_create(base);
    for (u32 i = 0; i < count; i++) {
        workers[i].answer = answer;
        workers[i].vocabulary = base.question->tokenization.weighted ? vocabulary : NULL;
    }
    if (answer && check_short_records(workers[0]) && run_passes(workers, count, &source))
        write_answer(workers, count, summary);
    if (answer && answer->release)
        answer->release(answer);
    free(answer);
    for (u32 i = 0; i < count; i++)
        workers[i].device->meter.phase_start = now_ms();
    return monitor_ok(base.monitor);
}

struct showing {
    const ssjoin_options *options;
    double from;
    double until;
};

static int show_stage(void *user, const ssjoin_progress *progress)
{
    const struct showing *s = user;
    ssjoin_progress whole = {progress->phase,
                             fmin(s->from + (s->until - s->from) * progress->done, s->until)};
    return s->options->on_progress && s->options->on_progress(s->options->user, &whole);
}

bool ask_stage(struct worker *workers, u32 count, struct answer base, struct run_stage stage,
               struct vocabulary *vocabulary, ssjoin_summary *summary)
{
    struct monitor *monitor = base.monitor;
    struct showing showing = {&base.question->options, monitor->shown,
                              fmax(stage.until, monitor->shown)};
    struct output output = {0};
    monitor->on_progress = show_stage;
    monitor->user = &showing;
    monitor->progress = monitor->shown = 0;
    if (output_open(&output, stage.question, stage.source, monitor, base.store, NULL))
        ask(workers, count,
            (struct answer){stage.question, stage.source, monitor, base.store, .output = &output},
            vocabulary, summary);
    monitor->on_progress = showing.options->on_progress;
    monitor->user = showing.options->user;
    monitor->progress = monitor->shown = showing.until;
    output_close(&output);
    return monitor_ok(monitor);
}
