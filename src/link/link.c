#include "link/link.h"

#include "base/names.h"
#include "exec/dedup.h"
#include "link/answers.h"
#include "link/labels.h"
#include "link/require.h"
#include "link/rounds.h"
#include "link/summary.h"
#include "link/weigh.h"

struct linking {
    struct worker *workers;
    u32 worker_count;
    struct answer base;
    ssjoin_options options;
    struct link_task task;
    struct link_graph graph;
    struct link_answer answer;
};

/* The least probability that reaches the user's threshold. */
static u32 cut_of(const struct question *question)
{
    if (!question->options.threshold)
        return DEFAULT_CUT;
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

static bool weigh(struct link_graph *graph)
{
    return weigh_graph(graph, &fitted_constants, (struct link_features){0});
}

static bool require(struct linking *l, u32 least)
{
    return !l->options.requirement_count ||
           check_requirements(l->workers, l->worker_count, l->base, least, &l->graph);
}

/* A partner that is ruled out leaves more to the others, so they are weighed afterwards. One
 * input's edges do not compete, so only the likely ones are checked. */
static bool find_probabilities(struct linking *l, u32 least)
{
    struct link_graph *graph = &l->graph;
    bool is_self = is_self_link(&graph->records);
    if (is_self ? !require(l, l->options.label_count ? 0 : least) : !require(l, 0) || !weigh(graph))
        return false;
    if (l->options.label_count == 0)
        return true;
    struct correction correction = learn_correction(graph);
    bar_labelled(graph);
    return weigh(graph) && apply_correction(graph, correction);
}

/* Leaves the links in l->answer, from below the cut. */
static bool find_links(struct linking *l, double share)
{
    const struct answer *base = &l->base;
    l->task =
        (struct link_task){&l->options,   base->source,  base->store, l->workers->device->pool,
                           base->monitor, .share = share};
    u32 least = base->source->two_inputs ? 0 : (u32)min64(l->answer.cut, LEAST_REVIEWED);
    return sort_labels(&l->task, &l->options) &&
           find_edges(&l->task, &fitted_constants, l->answer.cut, &l->graph) &&
           find_probabilities(l, least) &&
           list_links(&l->graph, least, l->options.answer != SSJOIN_ANSWER_ONE_TO_ONE,
                      &l->answer.list);
}

static void cut_links(struct link_list *list, u32 cut)
{
    while (list->count && list->links[list->count - 1].probability < cut)
        list->count--;
}

/* Writes the kept records, or the dropped ones. `gone` has partners in `right`, or is NULL. */
static void write_dedup(const struct linking *l, const struct link_answer *right,
                        const struct partner *gone)
{
    const struct partner *keepers = choose_keepers(&l->answer, gone);
    bool lists_dropped = l->options.flags & SSJOIN_DROPPED;
    /* A kept record and those that go to it are a cluster, which the kept one names. */
    u32 *sizes = link_array(&l->task, l->graph.records.left, sizeof *sizes);
    for (u32 record = 0; sizes && record < l->graph.records.left; record++) {
        bool is_gone = gone && gone[record].record;
        const struct link_answer *answer = is_gone ? right : &l->answer;
        struct partner keeper = is_gone ? gone[record] : keepers[record];
        u32 kept = keeper.record ? keeper.record - 1 : record;
        if (!is_gone)
            count_member(answer->totals, kept, ++sizes[kept]);
        if (keeper.record && lists_dropped)
            write_partner(answer, record, keeper, kept);
        else if (keeper.record)
            count_partner(answer, record, keeper);
        else if (!lists_dropped)
            output_row(answer->output, record, 0, 0);
    }
}

/* Links the left input with itself too. */
static void dedup_left(const struct linking *both, const struct partner *gone)
{
    struct source left = *both->base.source;
    left.records = left_records(&left);
    left.inputs[1] = (ssjoin_input){0};
    left.two_inputs = false;
    struct linking l = *both;
    l.base.source = &left;
    l.options.label_count = 0;
    if (!find_links(&l, JOINED_PROGRESS / 2))
        return;
    cut_links(&l.answer.list, l.answer.cut);
    write_dedup(&l, &both->answer, gone);
}

static void write_partners(const struct linking *l, const struct partner *partners)
{
    const struct link_records *records = &l->graph.records;
    bool unmatched = l->options.answer == SSJOIN_ANSWER_UNMATCHED;
    for (u32 left = 0; partners && left < records->left && monitor_ok(l->base.monitor); left++) {
        struct partner partner = partners[left];
        if (partner.record && !unmatched)
            write_partner(&l->answer, left, partner, partner.record - 1 - records->first_right);
        else if (partner.record)
            count_partner(&l->answer, left, partner);
        else if (unmatched)
            output_row(l->base.output, left, 0, 0);
    }
}

static void write_answer(const struct linking *l)
{
    const struct link_answer *answer = &l->answer;
    if (l->options.answer == SSJOIN_ANSWER_ONE_TO_ONE)
        write_partners(l, choose_one_to_one(answer));
    else if (l->options.flags & SSJOIN_DEDUP_LEFT)
        dedup_left(l, choose_best(answer));
    else if (l->base.source->two_inputs)
        write_partners(l, choose_best(answer));
    else if (l->options.answer == SSJOIN_ANSWER_DEDUP)
        write_dedup(l, NULL, NULL);
    else if (l->options.answer == SSJOIN_ANSWER_CLUSTERS)
        write_clusters(answer);
    else if (l->options.answer == SSJOIN_ANSWER_UNMATCHED)
        write_unlinked(answer);
    else
        write_all_pairs(answer);
}

ssjoin_link_summary *link_run(struct worker *workers, u32 count, struct answer base,
                              ssjoin_summary *summary)
{
    const struct question *question = base.question;
    struct linking l = {
        workers, count, base, question->options,
        .answer = {.cut = cut_of(question), .output = base.output, .totals = summary}};
    double start = now_ms();
    if (!check_order(base) ||
        !find_links(&l, JOINED_PROGRESS / (l.options.flags & SSJOIN_DEDUP_LEFT ? 2 : 1)))
        return NULL;
    l.answer.summary = summarize_link(&l.answer.list);
    if (!l.answer.summary)
        return NULL;
    /* Bands are for judging the default cut, so they show what it leaves out. */
    if (l.options.threshold || !has_bands(question))
        cut_links(&l.answer.list, l.answer.cut);
    write_answer(&l);
    output_finish(base.output, summary);
    summary->pairs = SSJOIN_UNCOUNTED;
    summary->cut = (double)l.answer.cut / CERTAIN;
    summary->link = l.answer.summary;
    workers->device->meter.phase_ms[PHASE_ANSWER] += now_ms() - start - base.output->callback_ms;
    monitor_advance(base.monitor, phase_names[PHASE_ANSWER], 1);
    return l.answer.summary;
}

u32 find_stored_fields(const ssjoin_layout *layout, u32 values[SSJOIN_MAX_NAMES])
{
    for (u32 i = 0; i < layout->columns.count; i++) {
        values[i] = 0;
        while (values[i] < layout->values.count &&
               name_compare(span_of(layout->values.items[values[i]]),
                            span_of(layout->columns.items[i])) == NAME_DIFFERENT)
            values[i]++;
        if (values[i] == layout->values.count)
            return 0;
    }
    return layout->columns.count;
}
