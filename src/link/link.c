#include "link/link.h"

#include "link/steps.h"

const u32 link_candidates = CANDIDATES;

void link_choose_scoring(ssjoin_options *options)
{
    options->measure = SSJOIN_TFIDF;
    options->fold = SSJOIN_FOLD_NAMES;
}

/* The least confidence that reaches the user's threshold. */
static u32 given_cut(const struct question *question)
{
    u32 low = 0;
    for (u32 high = question->no_threshold ? 0 : CERTAIN; low < high;) {
        u32 middle = (low + high) / 2;
        if (score_reaches((struct score){middle, CERTAIN},
                          (struct score){question->rule.num, question->rule.den}))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void write_links(const struct linking *linking, u32 cut)
{
    const struct answer *base = &linking->base;
    bool unmatched = base->question->options.answer == SSJOIN_ANSWER_UNMATCHED;
    for (u32 left = 0; left < linking->rows[0] && monitor_ok(base->monitor); left++) {
        const struct candidate *partner = &linking->partners[left];
        bool linked = partner->similarity > 0 && partner->confidence >= cut;
        if (unmatched && !linked)
            output_row(base->output, left, 0, 0);
        else if (linked && !unmatched)
            output_link(base->output, left, partner->row, partner->similarity,
                        (struct score){partner->confidence, CERTAIN});
    }
}

void link_run(struct worker *workers, u32 count, struct answer base, struct vocabulary *vocabulary,
              ssjoin_summary *summary)
{
    u32 left = left_records(base.source);
    struct linking linking = {base, .rows = {left, base.source->records - left}};
    if (!find_nearest(&linking, workers, count, vocabulary))
        return;
    double start = now_ms();
    if (!weigh_candidates(&linking) || !choose_partners(&linking))
        return;
    bool given = base.question->options.threshold != NULL;
    u32 cut = given ? given_cut(base.question) : choose_cut(&linking);
    /* Bands are for judging a chosen cut, so they show what it leaves out. */
    write_links(&linking, given || !has_bands(base.question) ? cut : 0);
    output_finish(base.output, summary);
    summary->pairs = SSJOIN_UNCOUNTED;
    summary->cut = (double)cut / CERTAIN;
    workers[0].device->meter.phase_ms[PHASE_ANSWER] += now_ms() - start - base.output->callback_ms;
    monitor_advance(base.monitor, phase_names[PHASE_ANSWER], 1);
}
