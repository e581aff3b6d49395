/* No score means the same in all tables, so there are two steps. A candidate's *rank* says how far
 * it stands out. Then the ranks are read against those of *decoys*: what each record's best
 * candidate would score if every record's real best were gone, as in tables with nobody in common.
 * The excess over the decoys gives the share of records that have a partner. */
#include "link/weigh.h"

#define GRAIN 2048U
#define RIVALS 3U /* of a candidate, whose mean similarity is what chance gives its record */
#define SAMPLED_ROWS 65536U
#define NO_EVIDENCE (-20 * (int)EVIDENCE_STEPS)
#define NO_RANK (-10.)
#define DECOY_GAP 2. /* bits above the mean decoy, at which a rank says nothing either way */
#define SURE_BITS 6. /* the log odds of the links that show what a match looks like */
#define STRICT_BITS                                                                                \
    11.              /* likewise, with the evidence, of those that show how seldom a column errs */
#define USUAL_BITS 3 /* of surprise: any column may differ in one match of eight */
#define LEAST_SHARE 0.04
#define MOST_SHARE 0.98
#define CLAIM_STEPS 4096.

/* The two highest amounts of evidence that left records have for a right one. */
union suitors {
    int16_t evidence[2]; /* above NO_EVIDENCE */
    u32 bits;
};

struct partner_weighing {
    struct link_graph *graph;
    const struct link_constants *constants;
    struct link_features features;
    union suitors *suitors[2]; /* by right record; then without the left records' best edges */
    u64 *claims; /* by right record: the sum of its shares of the left records' ranks */
    /* Of the whole table: */
    double decoy;                     /* the mean rank */
    double look_alikes;               /* log2 of the share of decoys that would pass for partners */
    double prior;                     /* log odds that a record has a partner */
    double sharing;                   /* how much its links' right records are claimed by others */
    double similarity;                /* of the surest links */
    double surprises[MARKED_COLUMNS]; /* in bits, if a column differs that in those seldom does */
};

static u32 right_of(const struct partner_weighing *w, const struct link_edge *edge)
{
    return edge->record - w->graph->records.first_right;
}

static void add_suitor(union suitors *suitors, const struct link_edge *edge)
{
    int16_t evidence = (int16_t)within(edge->evidence - NO_EVIDENCE, 0, INT16_MAX);
    union suitors old = {.bits = __atomic_load_n(&suitors->bits, __ATOMIC_RELAXED)};
    while (evidence > old.evidence[1]) {
        union suitors next = {{old.evidence[0], evidence}};
        if (evidence > old.evidence[0])
            next = (union suitors){{evidence, old.evidence[0]}};
        if (__atomic_compare_exchange_n(&suitors->bits, &old.bits, next.bits, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return;
    }
}

static void list_suitors(void *context, struct link_range range)
{
    const struct partner_weighing *w = context;
    const struct link_edge *end = edges_of(w->graph, range.last);
    for (const struct link_edge *edge = edges_of(w->graph, range.first); edge < end; edge++)
        if (edge->record != NONE)
            add_suitor(&w->suitors[0][right_of(w, edge)], edge);
}

/* Here and below: of the edge at `place`, as if the one at `gone` were not there. */
static double rivals_similarity(const struct link_edge *edges, u32 place, u32 gone)
{
    double sum = 0;
    for (u32 i = 0, counted = 0; counted < RIVALS; i++) {
        sum += i != place && i != gone ? edges[i].similarity : 0;
        counted += i != place && i != gone;
    }
    return sum / RIVALS;
}

static void rank_features(const struct partner_weighing *w, const struct link_edge *edges,
                          u32 place, u32 gone, double features[RANK_FEATURES])
{
    const struct link_edge *edge = &edges[place];
    const int16_t *suitors = w->suitors[gone != NONE][right_of(w, edge)].evidence;
    int own = edge->evidence - NO_EVIDENCE;
    features[0] = 1;
    features[1] = edge->similarity;
    features[2] = rivals_similarity(edges, place, gone);
    features[3] = edge->other_words / SHARE_STEPS;
    features[4] = edge->shared_digits / SHARE_STEPS;
    features[5] = edge->disagreement / SHARE_STEPS;
    features[6] = tempered((own - suitors[own >= suitors[0]]) / EVIDENCE_STEPS);
    features[7] = edge->kinship / KINSHIP_STEPS;
    features[8] = edge->other_bits / KINSHIP_STEPS;
}

/* A record's candidates. */
struct edge_ranks {
    u32 count;
    u32 best; /* its place, or NONE */
    double ranks[MAX_DEGREE];
    double odds[MAX_DEGREE]; /* 2 to the rank */
    double all_odds;         /* with 1 for having no partner */
};

static struct edge_ranks rank_edges(const struct partner_weighing *w, u32 record, u32 gone)
{
    const struct link_edge *edges = edges_of(w->graph, record);
    struct edge_ranks r = {.best = NONE, .all_odds = 1};
    for (u32 i = 0; i < w->graph->degree && edges[i].record != NONE; r.count = ++i) {
        double features[RANK_FEATURES];
        if (i == gone)
            continue;
        rank_features(w, edges, i, gone, features);
        if (w->features.rank && gone == NONE)
            memcpy(w->features.rank[&edges[i] - w->graph->edges], features, sizeof features);
        r.ranks[i] = weighted_sum(w->constants->rank, features, RANK_FEATURES);
        r.odds[i] = exp_2(r.ranks[i]);
        r.all_odds += r.odds[i];
        r.best = r.best == NONE || r.ranks[i] > r.ranks[r.best] ? i : r.best;
    }
    return r;
}

static u64 claim_of(const struct edge_ranks *r, u32 place)
{
    return (u64)(CLAIM_STEPS * r->odds[place] / r->all_odds);
}

static void stake_claims(void *context, struct link_range range)
{
    const struct partner_weighing *w = context;
    for (u32 record = range.first; record < range.last; record++) {
        const struct link_edge *edges = edges_of(w->graph, record);
        struct edge_ranks r = rank_edges(w, record, NONE);
        for (u32 i = 0; i < r.count; i++) {
            __atomic_fetch_add(&w->claims[right_of(w, &edges[i])], claim_of(&r, i),
                               __ATOMIC_RELAXED);
            if (i != r.best)
                add_suitor(&w->suitors[1][right_of(w, &edges[i])], &edges[i]);
        }
    }
}

static double others_claim(const struct partner_weighing *w, const struct link_edge *edges,
                           const struct edge_ranks *r, u32 place)
{
    u64 claims = w->claims[right_of(w, &edges[place])] - claim_of(r, place);
    return log_2(1 + 4 * (double)claims / CLAIM_STEPS);
}

/* A sampled record's best candidate. */
struct best {
    double rank;
    double odds; /* against the decoys */
    double decoy;
    double claim;
    const struct link_edge *edge; /* NULL if it has none */
};

static struct best best_of(const struct partner_weighing *w, u32 record)
{
    const struct link_edge *edges = edges_of(w->graph, record);
    struct edge_ranks r = rank_edges(w, record, NONE);
    if (r.best == NONE)
        return (struct best){.rank = NO_RANK, .decoy = NO_RANK};
    struct edge_ranks decoys = rank_edges(w, record, r.best);
    return (struct best){.rank = r.ranks[r.best],
                         .decoy = decoys.best == NONE ? NO_RANK
                                                      : greater(decoys.ranks[decoys.best], NO_RANK),
                         .claim = others_claim(w, edges, &r, r.best),
                         .edge = &edges[r.best]};
}

/* By expectation maximisation, with a record of each kind imagined besides. */
static double share_with_partners(const struct best *sample, u32 count)
{
    double share = 0.5;
    for (u32 round = 0; round < 50; round++) {
        double odds = share / (1 - share);
        double sum = 1;
        for (const struct best *b = sample; b < sample + count; b++)
            sum += odds * b->odds / (1 + odds * b->odds);
        share = sum / (count + 2);
    }
    return within(share, LEAST_SHARE, MOST_SHARE);
}

static double surprise_of(const struct partner_weighing *w, const struct link_edge *edge)
{
    double bits = 0;
    for (u32 columns = edge->differing; columns; columns &= columns - 1)
        bits += w->surprises[__builtin_ctz(columns)];
    return bits;
}

/* Learns from the surest links. Look-alikes among them hide how strict a column is, so each time
 * this is repeated, those that it has found out count for less. */
static void describe_matches(struct partner_weighing *w, const struct best *sample, u32 count)
{
    double similarities[2] = {0.8, 1};
    double columns[MARKED_COLUMNS][2] = {0}; /* the weight of those that differ, and of all */
    for (const struct best *b = sample; b < sample + count; b++) {
        if (!b->edge)
            continue;
        double bits = log_2(b->odds) + w->prior;
        double sure = probability_of(bits - SURE_BITS);
        double strict = probability_of(bits + tempered(b->edge->evidence / EVIDENCE_STEPS) -
                                       surprise_of(w, b->edge) - STRICT_BITS);
        similarities[0] += sure * b->edge->similarity;
        similarities[1] += sure;
        for (u32 column = 0; column < MARKED_COLUMNS; column++) {
            columns[column][0] += b->edge->differing >> column & 1 ? strict : 0;
            columns[column][1] += b->edge->present >> column & 1 ? strict : 0;
        }
    }
    w->similarity = similarities[0] / similarities[1];
    for (u32 column = 0; column < MARKED_COLUMNS; column++)
        w->surprises[column] =
            greater(log_2((columns[column][1] + 1) / (columns[column][0] + 0.5)) - USUAL_BITS, 0);
}

static void describe_table(struct partner_weighing *w, struct best *sample, u32 count)
{
    double decoys = -9; /* three typical ones, for a table of a few rows */
    double passing = 0.05;
    for (const struct best *b = sample; b < sample + count; b++) {
        decoys += b->decoy;
        passing += probability_of(b->decoy);
    }
    w->look_alikes = log_2(passing / (count + 1));
    w->decoy = decoys / (count + 3);
    for (struct best *b = sample; b < sample + count; b++)
        b->odds = exp_2(b->rank - w->decoy - DECOY_GAP);
    w->prior = log_odds_of(share_with_partners(sample, count));
    double claims[2] = {1, 1};
    for (const struct best *b = sample; b < sample + count; b++) {
        double likely = probability_of(b->rank);
        claims[0] += likely * b->claim;
        claims[1] += likely;
    }
    w->sharing = claims[0] / claims[1];
    for (u32 round = 0; round < 3; round++)
        describe_matches(w, sample, count);
}

static bool sample_table(struct partner_weighing *w)
{
    const struct link_records *records = &w->graph->records;
    u32 step = records->distinct[0] / SAMPLED_ROWS + 1;
    struct best *sample =
        link_array(records->task, records->distinct[0] / step + 1, sizeof *sample);
    u32 count = 0;
    if (!sample)
        return false;
    for (u32 record = 0, seen = 0; record < records->left; record++)
        if (is_original(records, record) && seen++ % step == 0)
            sample[count++] = best_of(w, record);
    describe_table(w, sample, count);
    store_release(records->task->store, sample);
    return true;
}

/* The place of the highest rank that has a bit in `open`, or NONE. */
static u32 next_place(const struct edge_ranks *r, u32 open, double *odds)
{
    u32 place = NONE;
    *odds = 0;
    for (u32 i = 0; i < r->count; i++) {
        *odds += open >> i & 1 ? r->odds[i] : 0;
        if (open >> i & 1 && (place == NONE || r->ranks[i] > r->ranks[place]))
            place = i;
    }
    return place;
}

static void weigh_record(const struct partner_weighing *w, u32 record)
{
    struct link_edge *edges = edges_of(w->graph, record);
    struct edge_ranks r = rank_edges(w, record, NONE);
    u32 open = 0;
    for (u32 i = 0; i < r.count; i++)
        open |= (u32)!edges[i].is_barred << i;
    u32 most = CERTAIN;
    double odds;
    for (u32 place; (place = next_place(&r, open, &odds)) != NONE; open ^= 1U << place) {
        struct link_edge *edge = &edges[place];
        double claim = others_claim(w, edges, &r, place);
        double features[PARTNER_FEATURES] = {
            1,
            r.ranks[place],
            log_2(r.odds[place] / odds),
            lead_over(edge->similarity, rivals_similarity(edges, place, NONE)),
            tempered(edge->evidence / EVIDENCE_STEPS),
            edge->kinship / KINSHIP_STEPS,
            claim,
            claim * w->sharing,
            edge->similarity - w->similarity,
            w->look_alikes,
            w->prior,
            lesser(w->prior, 0) * r.ranks[place],
            edge->other_numbers,
            surprise_of(w, edge)};
        if (w->features.partner && most == CERTAIN)
            memcpy(w->features.partner[edge - w->graph->edges], features, sizeof features);
        double bits = weighted_sum(w->constants->partner, features, PARTNER_FEATURES);
        /* Falling strictly, so that the probabilities keep the order of the ranks. */
        most = edge->probability =
            (u32)min64(in_millionths(probability_of(bits)), most - (most > 0));
    }
}

static void weigh_records(void *context, struct link_range range)
{
    for (u32 record = range.first; record < range.last; record++)
        weigh_record(context, record);
}

bool weigh_partners(struct link_graph *graph, const struct link_constants *constants,
                    struct link_features features)
{
    const struct link_records *records = &graph->records;
    const struct link_task *task = records->task;
    u32 rights = records->count - records->first_right;
    struct partner_weighing w = {graph, constants, features,
                                 .claims = link_array(task, rights, sizeof *w.claims)};
    for (u32 i = 0; i < 2; i++)
        w.suitors[i] = link_array(task, rights, sizeof(union suitors));
    struct link_loop loop = {records->left, GRAIN, 0.01};
    if (link_for(task, loop, list_suitors, &w) && link_for(task, loop, stake_claims, &w) &&
        sample_table(&w))
        link_for(task, loop, weigh_records, &w);
    store_release(task->store, w.claims);
    for (u32 i = 0; i < 2; i++)
        store_release(task->store, w.suitors[i]);
    return monitor_ok(task->monitor);
}
