/* Clusters are independent, and cheap to find. One of two records needs nothing more. The others go
 * in *rounds*, each of which takes a prefix of every cluster's undecided records (Blelloch, Fineman
 * and Shun, 2012). Those that match a kept record are dropped by an anti-join, which may skip
 * pairs. The rest are joined with each other, and settled in order on the host.
 *
 * Prefixes grow and shrink so that a round has a few pairs for each record, and a round with far
 * more is abandoned. So memory follows the records, and a crowd of near-copies is dropped for its
 * first few. */
#include "exec/dedup.h"

#include <math.h>

#include "exec/ask.h"
#include "exec/subset.h"

#define PAIRS_PER_RECORD 8 /* that a round aims at: about what costs as much as its launches */
#define LEAST_PAIRS (64 * KIB)
#define GROWTH 4  /* of a prefix from one round to the next, at most */
#define OVERRUN 3 /* times its aim, at which a round is abandoned */

/* The progress at which the stages end. */
#define ANTI_JOINED 0.3
#define CLUSTERED 0.6
#define SETTLED 0.9

enum state {
    UNDECIDED,
    KEPT,
    DROPPED
};

/* Its members from `first` to `next` are decided. */
struct cluster {
    u32 first;
    u32 next;
    u32 end;
    u32 prefix;    /* the undecided members that the next round takes */
    u32 batch_end; /* of those that the present round joins */
    u64 pairs;     /* that they have */
};

struct dedup {
    struct worker *workers;
    u32 worker_count;
    struct answer base;
    struct question question; /* of the stages */
    struct vocabulary *vocabulary;
    u32 records;
    u8 *states;
    u32 *roots;   /* each record's cluster */
    u32 *members; /* of the clusters of three or more, each in the order of preference */
    u32 member_count;
    struct cluster *clusters; /* those with undecided members */
    u32 cluster_count;
    u32 *batch; /* the records of a round */
    u32 *kept;  /* and those that it is anti-joined with */

    struct subset subset;
    struct cluster *settling; /* that of the round's last pair */

    /* With SSJOIN_DROPPED. A keeper is a right record, or a place in `kept`. */
    u32 *keepers;
    double *scores;
};

static u32 preferred(const struct dedup *d, u32 place)
{
    const u32 *order = d->base.question->options.order;
    return order ? order[place] : place;
}

static bool ask_for(struct dedup *d, ssjoin_answer answer, ssjoin_batch_fn *on_batch,
                    struct run_stage stage, ssjoin_summary *summary)
{
    d->question.options.answer = answer;
    d->question.options.on_batch = on_batch;
    stage.question = &d->question;
    return ask_stage(d->workers, d->worker_count, d->base, stage, d->vocabulary,
                     summary ? summary : &(ssjoin_summary){0});
}

/* Joins the first `count` of the batch with each other, or with so many of `kept`. */
static bool ask_of_batch(struct dedup *d, ssjoin_answer answer, ssjoin_batch_fn *on_batch,
                         u32 count, u32 kept, double until)
{
    ssjoin_error *error = &d->base.monitor->error;
    if (subset_make(&d->subset, &d->base, d->workers->device->pool,
                    (struct records){d->batch, 0, count},
                    kept ? &(struct records){d->kept, 0, kept} : NULL))
        ask_for(d, answer, on_batch,
                (struct run_stage){.source = &d->subset.source, .until = until}, NULL);
    if (error->status == SSJOIN_ERROR_INPUT) {
        error->record = (error->input ? d->kept : d->batch)[error->record];
        error->input = 0;
    }
    return monitor_ok(d->base.monitor);
}

/* ---- The right input, and the clusters ---- */

static int note_unmatched(void *user, const ssjoin_batch *batch)
{
    struct dedup *d = user;
    for (size_t i = 0; i < batch->count; i++)
        d->states[batch->left[i]] = UNDECIDED;
    return 0;
}

static void note_keeper(struct dedup *d, u32 record, u32 keeper, double score)
{
    d->states[record] = DROPPED;
    if (keeper < d->keepers[record]) {
        d->keepers[record] = keeper;
        d->scores[record] = score;
    }
}

static int note_right_keepers(void *user, const ssjoin_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        note_keeper(user, (u32)batch->left[i], (u32)batch->right[i], batch->similarity[i]);
    return 0;
}

static bool drop_for_right(struct dedup *d)
{
    struct run_stage stage = {.source = d->base.source, .until = ANTI_JOINED};
    if (d->keepers)
        return ask_for(d, SSJOIN_ANSWER_PAIRS, note_right_keepers, stage, NULL);
    memset(d->states, DROPPED, d->records);
    return ask_for(d, SSJOIN_ANSWER_UNMATCHED, note_unmatched, stage, NULL);
}

static int note_roots(void *user, const ssjoin_batch *batch)
{
    struct dedup *d = user;
    for (size_t i = 0; i < batch->count; i++)
        d->roots[batch->left[i]] = (u32)batch->right[i];
    return 0;
}

/* Every stage must weigh by the whole input. */
static bool find_clusters(struct dedup *d, ssjoin_summary *summary)
{
    struct source left = *d->base.source;
    if (left.two_inputs ? !drop_for_right(d)
                        : d->question.tokenization.weighted && !d->question.has_frequencies &&
                              !ask_for(d, SSJOIN_ANSWER_FREQUENCIES, NULL,
                                       (struct run_stage){.source = &left}, NULL))
        return false;
    d->question.has_frequencies = true;
    left.records = d->records;
    left.inputs[1] = (ssjoin_input){0};
    left.two_inputs = false;
    left.right_rows = NULL;
    bool found = ask_for(d, SSJOIN_ANSWER_CLUSTERS, note_roots,
                         (struct run_stage){.source = &left, .until = CLUSTERED}, summary);
    d->question.options.flags = SSJOIN_MAY_SKIP;
    return found;
}

/* Decides the clusters of one and two, and lists the members of the others. */
static bool list_members(struct dedup *d)
{
    u32 *sizes = answer_array(&d->base, d->records, sizeof *sizes);
    for (u32 record = 0; sizes && record < d->records; record++)
        sizes[d->roots[record]]++;
    for (u32 root = 0; sizes && root < d->records; root++) {
        d->cluster_count += sizes[root] > 2;
        d->member_count += sizes[root] > 2 ? sizes[root] : 0;
    }
    d->clusters = answer_array(&d->base, d->cluster_count, sizeof *d->clusters);
    d->members = answer_array(&d->base, d->member_count, sizeof *d->members);
    if (!sizes || !d->clusters || !d->members)
        return false;
    /* A size gives way to the cluster's number, or to whether a small one has a kept record. */
    const u32 open = NONE;
    const u32 closed = NONE - 1;
    for (u32 root = 0, number = 0, first = 0; root < d->records; root++) {
        u32 size = sizes[root];
        sizes[root] = size > 2 ? number : open;
        if (size > 2)
            d->clusters[number++] = (struct cluster){first, first, .end = first};
        first += size > 2 ? size : 0;
    }
    for (u32 place = 0; place < d->records; place++) {
        u32 record = preferred(d, place);
        u32 *cluster = &sizes[d->roots[record]];
        if (d->states[record] == DROPPED)
            continue;
        if (*cluster < closed) {
            d->members[d->clusters[*cluster].end++] = record;
        } else {
            d->states[record] = *cluster == open ? KEPT : DROPPED;
            *cluster = closed;
        }
    }
    store_release(d->base.store, sizes);
    return true;
}

/* ---- Rounds ---- */

/* Lists the undecided records of the prefixes in the batch, and returns their number. */
static u32 take_prefixes(struct dedup *d)
{
    u32 count = 0;
    for (struct cluster *c = d->clusters; c < d->clusters + d->cluster_count; c++) {
        for (u32 i = c->next; i < min64((u64)c->next + c->prefix, c->end); i++)
            if (d->states[d->members[i]] == UNDECIDED)
                d->batch[count++] = d->members[i];
        c->batch_end = count;
        c->pairs = 0;
    }
    return count;
}

static int note_survivors(void *user, const ssjoin_batch *batch)
{
    struct dedup *d = user;
    for (size_t i = 0; i < batch->count; i++)
        d->states[d->batch[batch->left[i]]] = UNDECIDED;
    return 0;
}

static bool drop_for_kept(struct dedup *d, double until)
{
    u32 kept = 0;
    for (const struct cluster *c = d->clusters; c < d->clusters + d->cluster_count; c++)
        for (u32 i = c->first; i < c->next; i++)
            if (d->states[d->members[i]] == KEPT)
                d->kept[kept++] = d->members[i];
    u32 count = kept ? take_prefixes(d) : 0;
    for (u32 i = 0; i < count; i++)
        d->states[d->batch[i]] = DROPPED;
    return count == 0 ||
           ask_of_batch(d, SSJOIN_ANSWER_UNMATCHED, note_survivors, count, kept, until);
}

/* The first of the sorted rows after `row` with another left record. */
static size_t end_of_left(const ssjoin_batch *batch, size_t row)
{
    size_t step = 1;
    for (; row + step < batch->count && batch->left[row + step] == batch->left[row]; step *= 2)
        row += step;
    while (step /= 2)
        row += row + step < batch->count && batch->left[row + step] == batch->left[row] ? step : 0;
    return row + 1;
}

/* Pairs come by their earlier record, which by then has met all that could drop it. */
static int settle(void *user, const ssjoin_batch *batch)
{
    struct dedup *d = user;
    for (size_t row = 0, end; row < batch->count; row = end) {
        end = end_of_left(batch, row);
        while (d->settling->batch_end <= batch->left[row])
            d->settling++;
        d->settling->pairs += end - row;
        if (d->states[d->batch[batch->left[row]]] != DROPPED)
            for (; row < end; row++)
                d->states[d->batch[batch->right[row]]] = DROPPED;
    }
    return 0;
}

/* False if it is abandoned. The limit is above the sum of the clusters' shares, and above what
 * prefixes of two can have. */
static bool join_prefixes(struct dedup *d, u64 aim, double until)
{
    u32 count = take_prefixes(d);
    struct row_limit limit = {OVERRUN * aim + (u64)PAIRS_PER_RECORD * count, false};
    d->settling = d->clusters;
    d->question.row_limit = &limit;
    d->question.options.unsorted = false;
    if (count > 1)
        ask_of_batch(d, SSJOIN_ANSWER_PAIRS, settle, count, 0, until);
    d->question.options.unsorted = true;
    d->question.row_limit = NULL;
    if (limit.is_passed)
        d->base.monitor->error = (ssjoin_error){0};
    for (u32 i = 0; !limit.is_passed && i < count; i++)
        if (d->states[d->batch[i]] == UNDECIDED)
            d->states[d->batch[i]] = KEPT;
    return !limit.is_passed;
}

/* A cluster's share of a round's pairs goes by the members that it has left, so that all end at
 * about the same time. Pairs grow at most with the square of a prefix. Returns the members left. */
static u32 advance_prefixes(struct dedup *d, double pairs_per_member)
{
    u32 count = 0;
    u32 left = 0;
    for (u32 i = 0, place = 0; i < d->cluster_count; i++) {
        struct cluster c = d->clusters[i];
        double share = fmax(pairs_per_member * (c.end - c.next),
                            (double)PAIRS_PER_RECORD * (c.batch_end - place));
        double growth = fmin(sqrt(share / (double)(c.pairs + 1)), GROWTH);
        place = c.batch_end;
        c.next = (u32)min64((u64)c.next + c.prefix, c.end);
        c.prefix = (u32)clamp64((u64)ceil(c.prefix * growth), 2, c.end - c.next);
        left += c.end - c.next;
        if (c.next < c.end)
            d->clusters[count++] = c;
    }
    d->cluster_count = count;
    return left;
}

static bool run_rounds(struct dedup *d)
{
    struct monitor *monitor = d->base.monitor;
    u64 aim = max64((u64)PAIRS_PER_RECORD * d->member_count, LEAST_PAIRS);
    for (struct cluster *c = d->clusters; c < d->clusters + d->cluster_count; c++)
        c->prefix = (u32)fmax(sqrt(2.0 * (double)aim * (c->end - c->first) / d->member_count),
                              2 * PAIRS_PER_RECORD);
    for (u32 left = d->member_count; d->cluster_count && monitor_ok(monitor);) {
        double until = SETTLED - (SETTLED - CLUSTERED) * left / d->member_count;
        if (!drop_for_kept(d, until))
            break;
        while (!join_prefixes(d, aim, until))
            for (struct cluster *c = d->clusters; c < d->clusters + d->cluster_count; c++)
                c->prefix = (u32)max64(c->prefix / 2, 2);
        left = advance_prefixes(d, (double)aim / left);
    }
    return monitor_ok(monitor);
}

/* ---- The rows ---- */

static int note_left_keepers(void *user, const ssjoin_batch *batch)
{
    struct dedup *d = user;
    for (size_t i = 0; i < batch->count; i++)
        note_keeper(d, d->batch[batch->left[i]], (u32)batch->right[i], batch->similarity[i]);
    return 0;
}

/* The first kept record that a dropped one matches comes before it, or it would have been kept. */
static void write_dropped(struct dedup *d)
{
    bool *has_dropped = answer_array(&d->base, d->records, sizeof *has_dropped);
    bool *for_right = answer_array(&d->base, d->records, sizeof *for_right);
    u32 count = 0;
    u32 kept = 0;
    if (!has_dropped || !for_right)
        return;
    for (u32 record = 0; record < d->records; record++) {
        for_right[record] = d->keepers[record] != NONE;
        if (d->states[record] == DROPPED && !for_right[record]) {
            d->batch[count++] = record;
            has_dropped[d->roots[record]] = true;
        }
    }
    for (u32 place = 0; place < d->records; place++) {
        u32 record = preferred(d, place);
        if (d->states[record] == KEPT && has_dropped[d->roots[record]])
            d->kept[kept++] = record;
    }
    if (count &&
        !ask_of_batch(d, SSJOIN_ANSWER_PAIRS, note_left_keepers, count, kept, JOINED_PROGRESS))
        return;
    for (u32 record = 0; record < d->records; record++) {
        u32 keeper = d->keepers[record];
        if (d->states[record] == DROPPED)
            output_row(d->base.output, record,
                       for_right[record] ? (u64)d->records + keeper : d->kept[keeper],
                       d->scores[record]);
    }
}

bool check_order(struct answer base)
{
    const u32 *order = base.question->options.order;
    u32 records = order ? left_records(base.source) : 0;
    u8 *turns = answer_array(&base, records, sizeof *turns);
    for (u32 place = 0; turns && place < records; place++)
        if (order[place] >= records || turns[order[place]]++)
            return error_misuse(&base.monitor->error, "the order must have each record once");
    store_release(base.store, turns);
    return monitor_ok(base.monitor);
}

void ask_dedup(struct worker *workers, u32 count, struct answer base, struct vocabulary *vocabulary,
               ssjoin_summary *summary)
{
    struct dedup d = {workers,        count,      base,
                      *base.question, vocabulary, .records = left_records(base.source)};
    bool lists_dropped = base.question->options.flags & SSJOIN_DROPPED;
    d.question.options.flags &= SSJOIN_MAY_SKIP;
    d.question.options.unsorted = true;
    d.question.options.user = &d;
    d.question.is_dedup_stage = true;
    d.states = answer_array(&base, d.records, sizeof *d.states);
    d.roots = answer_array(&base, d.records, sizeof *d.roots);
    d.keepers = lists_dropped ? answer_array(&base, d.records, sizeof *d.keepers) : NULL;
    d.scores = lists_dropped ? answer_array(&base, d.records, sizeof *d.scores) : NULL;
    if (d.keepers)
        memset(d.keepers, 0xff, d.records * sizeof *d.keepers);
    if (!monitor_ok(base.monitor) || !check_order(base) || !find_clusters(&d, summary) ||
        !list_members(&d))
        return;
    d.batch = answer_array(&base, lists_dropped ? d.records : d.member_count, sizeof *d.batch);
    d.kept = answer_array(&base, lists_dropped ? d.records : d.member_count, sizeof *d.kept);
    if (run_rounds(&d) && lists_dropped)
        write_dropped(&d);
    subset_free(&d.subset, base.store);
    if (!monitor_ok(base.monitor))
        return;
    for (u32 record = 0; !lists_dropped && record < d.records; record++)
        if (d.states[record] == KEPT)
            output_row(base.output, record, 0, 0);
    output_finish(base.output, summary);
    monitor_advance(base.monitor, phase_names[PHASE_ANSWER], 1);
}
