#include "run/ask.h"

#include <stdlib.h>

#include "run/schedule.h"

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

bool ask(struct worker *workers, u32 count, struct answer base, struct vocabulary *vocabulary,
         ssjoin_summary *summary)
{
    struct answer *answer = answer_create(base);
    for (u32 i = 0; i < count; i++) {
        workers[i].answer = answer;
        workers[i].vocabulary = base.question->tokenization.weighted ? vocabulary : NULL;
    }
    if (answer && monitor_ok(base.monitor) && schedule_run(workers, count))
        write_answer(workers, count, summary);
    if (answer && answer->release)
        answer->release(answer);
    free(answer);
    store_release(base.store, workers[0].sizes);
    workers[0].sizes = NULL;
    for (u32 i = 0; i < count; i++)
        workers[i].device->meter.phase_start = now_ms();
    return monitor_ok(base.monitor);
}
