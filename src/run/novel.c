#include "run/novel.h"

#include "run/ask.h"

static int mark_unmatched(void *novel, const ssjoin_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        ((bool *)novel)[batch->left[i]] = true;
    return 0;
}

static int drop_followers(void *novel, const ssjoin_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        ((bool *)novel)[batch->left[i]] &= batch->left[i] == batch->right[i];
    return 0;
}

void ask_novel(struct worker *workers, u32 count, struct answer base, struct vocabulary *vocabulary,
               ssjoin_summary *summary)
{
    struct question question = *base.question;
    struct source left = *base.source;
    left.records = left_records(&left);
    left.inputs[1] = (ssjoin_input){0};
    left.two_inputs = false;
    left.right_rows = NULL;
    bool *novel = answer_array(&base, left.records, sizeof *novel);
    question.options.on_batch = mark_unmatched;
    question.options.user = novel;
    if (!ask_half(workers, count, base, (struct half){&question, base.source, 0}, vocabulary,
                  &(ssjoin_summary){0}))
        return;
    question.options.answer = SSJOIN_ANSWER_CLUSTERS;
    question.options.on_batch = drop_followers;
    question.has_frequencies = true;
    if (!ask_half(workers, count, base, (struct half){&question, &left, 1}, vocabulary, summary))
        return;
    for (u32 record = 0; record < left.records; record++)
        if (novel[record])
            output_row(base.output, record, 0, 0);
    output_finish(base.output, summary);
    monitor_advance(base.monitor, phase_names[PHASE_ANSWER], 1);
}
