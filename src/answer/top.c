/* Each left record's best matches; see kernels/answer/top.cl. */
#include "answer/collector.h"
#include "device/primitives.h"
#include "search/best.h"

/* An offer walks the whole top-k heap. Beyond this, sorting all rows is quicker. */
#define MAX_DEPTH 256
#define UNFOLDED_ROWS MIB /* at a time */

struct top {
    struct answer answer;
    struct sorter sorter;
    u32 left; /* the record whose rows are being written */
    u32 written;
};

/* One unit's. */
struct top_search {
    struct collector collector;
    struct ranking ranking;
    struct top_k top_k; /* with a depth of 0, the floors stay 0 */
    struct buffer *published;
};

static void write_rows(void *context, struct row *rows, size_t count, struct pool *pool)
{
    output_matches(((struct top *)context)->answer.output, rows, count, pool);
}

/* Several units may each have found a record's best. */
static void write_best(void *context, struct row *rows, size_t count, struct pool *pool)
{
    struct top *top = context;
    size_t limbs = top->answer.output->format.limbs;
    size_t kept = 0;
    for (size_t i = 0; i < count * limbs; i += limbs) {
        top->written = rows[i].left == top->left ? top->written : 0;
        top->left = rows[i].left;
        if (top->written < top->answer.question->options.top) {
            top->written++;
            for (size_t limb = 0; limb < limbs; limb++)
                rows[kept++] = rows[i + limb];
        }
    }
    output_matches(top->answer.output, rows, kept / limbs, pool);
}

static void count_top_rows(void *user, struct matches matches, u32 first, u32 count,
                           struct buffer *counts)
{
    const struct top_search *state = user;
    const struct join *join = state->collector.join;
    FOR_ITEMS(join->device, count_top_rows, 2 * count, .matches = matches, .first_match = first,
              .set_table = join->set_table, .ranking = state->ranking, .top_k = state->top_k,
              .counts = counts);
}

static void unfold(void *user, bool last)
{
    struct top_search *state = user;
    struct collector *collector = &state->collector;
    struct device *device = collector->join->device;
    struct set_table set_table = collector->join->set_table;
    struct row_format format = collector->sorter->answer->output->format;
    u32 count = set_table.members.count;
    struct top_lists lists = {collector->rows,
                              words_zeroed(device, 2 * (u64)set_table.count),
                              words_new(device, count),
                              words_new(device, count),
                              words_new(device, count),
                              buffer_new(device, count + (u64)1, sizeof(u64)),
                              count,
                              format.limbs};
    FOR_ITEMS(device, find_top_lists, collector->held, .lists = lists, .count = collector->held);
    FOR_ITEMS(device, list_holders, count, .set_table = set_table, .lists = lists);
    sort_by_key(device, &lists.records, &lists.sets, count, state->ranking.record_bits);
    FOR_RANGE(device, count_listed, 0, count,
              divide_up(min64(state->ranking.top, count), MAX_DEPTH), .lists = lists,
              .top = state->ranking.top);
    scan64(device, lists.places, count);
    u64 total = buffer_read64(device, lists.places, count);
    u64 step = min64(total, min64(collector->most, UNFOLDED_ROWS));
    struct buffer *rows = buffer_new(device, step, row_bytes(format));
    for (u64 first = 0; first < total && device_ok(device); first += step) {
        u32 some = (u32)min64(step, total - first);
        FOR_ITEMS(device, copy_listed, some, .lists = lists, .first_row = first, .out = rows);
        collector_hand_on(collector, rows, some, last);
    }
    BUFFERS_FREE(device, &rows, &lists.spans, &lists.records, &lists.sets, &lists.selves,
                 &lists.places);
}

static void publish(const struct top_search *state)
{
    const struct join *join = state->collector.join;
    if (state->published)
        FOR_ITEMS(join->device, publish_floors, join->set_table.count, .set_table = join->set_table,
                  .ranking = state->ranking, .top_k = state->top_k, .floors = state->published);
}

static bool take(void *user, struct matches matches)
{
    struct top_search *state = user;
    const struct join *join = state->collector.join;
    if (state->top_k.depth) {
        FOR_ITEMS(join->device, raise_floors, matches.count, .matches = matches,
                  .set_table = join->set_table, .ranking = state->ranking, .top_k = state->top_k);
        publish(state);
    }
    collector_add(&state->collector, matches);
    return true;
}

static struct top_k top_k_for(struct device *device, u32 sets, u32 top, bool wanted)
{
    u64 room = min64(device_free_bytes(device) / 4, device->limits.max_allocation);
    bool fits =
        wanted && top <= MAX_DEPTH && (u64)sets * top <= min64(room / sizeof(u32), INT32_MAX);
    return (struct top_k){words_zeroed(device, sets),
                          words_zeroed(device, fits ? (u64)sets * (top - 1) : 0), fits ? top : 0};
}

static void reduce(struct answer *answer, struct join *join)
{
    struct top *top = (struct top *)answer;
    struct rule rule = answer->question->rule;
    u32 best = (u32)min64(answer->question->options.top, 2 * MAX_CORPUS_RECORDS);
    /* Dice's partners can be the largest. Containment and overlap ignore the larger size. */
    bool ignores = rule.measure == MEASURE_CONTAINMENT || rule.measure == MEASURE_OVERLAP;
    u64 ratio = rule.num ? divide_up(2 * rule.den, rule.num) : MAX_SET_SIZE;
    u32 reach = ignores ? 1 : (u32)min64(ratio, MAX_SET_SIZE);
    /* With no threshold the accumulators keep floors of their own, unless there are traits. */
    bool accumulates = can_accumulate(rule.measure) && !checks_traits(&join->search);
    /* A top-k heap has no keys for weights, so their pairs are counted by a search of their own. */
    bool weighted = rule.measure == MEASURE_TFIDF;
    bool top_k = !weighted && !(accumulates && answer->question->no_threshold);
    struct top_search state = {
        .collector = {join,
                      &top->sorter,
                      {write_rows, top},
                      {NONE, 1},
                      best + 1,
                      count_top_rows,
                      unfold,
                      .user = &state,
                      .sparse = true},
        .ranking = {rule.measure, reach, bit_length(answer->source->records), best},
        .top_k = top_k_for(join->device, join->set_table.count, best, top_k),
        .published =
            answer->skips && top_k ? words_new(join->device, join->set_table.count) : NULL};
    publish(&state);
    struct search search = join->search;
    if (weighted && !answer->skips) {
        search.share = 0.5;
        join->pairs = search_run(&search);
        search.share = 1;
    }
    search.top = answer->skips || weighted ? best : 0;
    search.both_ways = !answer->source->two_inputs;
    search.take = take;
    search.user = &state;
    search.skips.floors = state.published;
    if (search.top)
        search_best(&search);
    else
        join->pairs = search_run(&search);
    BUFFERS_FREE(join->device, &state.top_k.floors, &state.top_k.higher, &state.published);
    collector_finish(&state.collector);
}

static void finish(struct answer *answer, ssjoin_summary *summary)
{
    (void)summary;
    struct top *top = (struct top *)answer;
    answer->output->expected_rows = top->sorter.rows.size / row_bytes(answer->output->format);
    sorter_drain(&top->sorter, (struct consumer){write_best, top});
}

static void release(struct answer *answer)
{
    sorter_clear(&((struct top *)answer)->sorter);
}

struct answer *top_answer(struct answer base)
{
    base.skips = may_skip(base.question) || base.question->no_threshold;
    base.reduce = reduce;
    base.finish = finish;
    base.release = release;
    struct top *top = answer_allocate(base, sizeof *top);
    if (top)
        top->sorter = (struct sorter){&top->answer, .order = BY_LEFT_SCORE};
    return (struct answer *)top;
}
