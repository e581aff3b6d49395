#include "index/host_postings.h"

#include <math.h>
#include <stdlib.h>

#include "base/heap.h"
#include "index/posting_block.h"

#define MOST_UNCOVERED 256 /* records that cost a query less than a millisecond */
#define MOST_DRIFT 1.15    /* beyond it, the wider bounds soon cost more than new norms */
#define ROUNDING 1.00001   /* of the floats that norms are */

bool host_postings_suit(const struct lookup *lookup)
{
    struct tokenization tokenization = lookup->base.question->tokenization;
    struct grammar grammar = tokenization.grammar;
    /* The longer a token, the less it repeats, and each block lists its own. */
    u64 for_a_byte = grammar.split == SPLIT_GRAMS ? (grammar.length <= 3 ? 4 : 64)
                                                  : (grammar.length == 1 ? 4 : 24);
    return (tokenization.weighted || !tokenization.multiset) &&
           lookup->version->string_bytes * for_a_byte <=
               allowance_store(lookup->work.allowance).budget;
}

bool host_postings_related(const struct host_postings *postings, const struct lookup *lookup)
{
    return postings->version && postings->version->numbering == lookup->version->numbering &&
           same_tokenization(postings->tokenization, lookup->base.question->tokenization);
}

void host_postings_free(struct host_postings *postings)
{
    for (size_t i = 0; i < postings->block_count; i++)
        posting_block_free(&postings->blocks[i]);
    free(postings->blocks);
    bag_free(&postings->changes.before);
    version_release(postings->version);
    *postings = (struct host_postings){0};
}

struct postings_update {
    struct host_postings *postings;
    const struct lookup *lookup;
    u64 first; /* block */
};

static bool build_some(void *context, struct work_lane *lane, u64 item, u64 last)
{
    const struct postings_update *u = context;
    const struct version *version = u->lookup->version;
    u32 first = (u32)((u->first + item) * BLOCK_RECORDS);
    struct records records = {NULL, first,
                              (u32)min64(version_records(version) - first, BLOCK_RECORDS)};
    (void)last;
    return posting_block_build(&u->postings->blocks[u->first + item], version, records,
                               u->postings->tokenization, lane);
}

static bool weigh_some(void *context, struct work_lane *lane, u64 item, u64 last)
{
    const struct postings_update *u = context;
    double *sums = malloc(BLOCK_RECORDS * sizeof *sums);
    if (!sums)
        return error_no_memory(lane->error);
    for (; item < last; item++)
        posting_block_weigh(&u->postings->blocks[item], u->lookup->vocabulary, sums);
    free(sums);
    return true;
}

static void rest(void *context)
{
    version_trim(((const struct postings_update *)context)->lookup->version);
}

static bool cover(struct host_postings *postings, const struct lookup *lookup)
{
    const struct version *version = lookup->version;
    struct postings_update update = {postings, lookup, postings->covered / BLOCK_RECORDS};
    u32 first = (u32)(update.first * BLOCK_RECORDS);
    u64 count = divide_up(version_records(version), BLOCK_RECORDS);
    struct row_source sources[MAX_SEGMENTS];
    if (!array_reserve(&postings->blocks, &postings->capacity, count, sizeof *postings->blocks))
        return error_no_memory(lookup->work.error);
    if (update.first < postings->block_count)
        posting_block_free(&postings->blocks[update.first]);
    memset(postings->blocks + update.first, 0, (count - update.first) * sizeof *postings->blocks);
    postings->block_count = count;
    postings->covered = version_records(version);
    postings->changes.tracked = false;
    return version_sources(version, (struct records){NULL, first, postings->covered - first},
                           sources, lookup->work.error) &&
           work_run(&lookup->work,
                    (struct work_loop){count - update.first, 1, build_some, &update, rest, 0});
}

static bool weigh(struct host_postings *postings, const struct frequencies *frequencies,
                  const struct lookup *lookup)
{
    struct postings_update update = {postings, lookup, 0};
    postings->drift = frequencies_drift(frequencies, &postings->changes);
    if (postings->drift <= MOST_DRIFT)
        return true;
    bag_free(&postings->changes.before);
    postings->changes.records = frequencies->vocabulary.records;
    /* Covered records that this version lacks have been weighed without their own tokens. */
    postings->changes.tracked = postings->covered <= version_records(lookup->version);
    postings->drift = 1;
    return work_run(&lookup->work,
                    (struct work_loop){postings->block_count, 1, weigh_some, &update, rest, 0});
}

bool host_postings_update(struct host_postings *postings, const struct frequencies *frequencies,
                          const struct lookup *lookup)
{
    if (!host_postings_related(postings, lookup))
        host_postings_free(postings);
    version_release(postings->version);
    postings->version = version_share(lookup->version);
    postings->tokenization = lookup->base.question->tokenization;
    postings->drift = 1;
    u32 records = version_records(lookup->version);
    bool covers = postings->covered && records <= (u64)postings->covered + MOST_UNCOVERED;
    if ((covers || cover(postings, lookup)) &&
        (!postings->tokenization.weighted || weigh(postings, frequencies, lookup)))
        return true;
    host_postings_free(postings);
    return false;
}

struct scored_record {
    double score;
    u32 record;
};

/* What one thread has found for a query. */
struct lane_findings {
    double *sums;
    double floor; /* no record with a lower estimate matters */
    double *best; /* a heap of the highest estimates */
    size_t best_count;
    size_t best_capacity;
    struct scored_record *found;
    size_t count;
    size_t capacity;
} __attribute__((aligned(64)));

struct postings_search {
    const struct host_postings *postings;
    const struct version *version;
    struct wish wish;
    const struct bag *query;
    double *gains;
    double norm;  /* the query's, as a record's */
    double error; /* the factor by which an estimate can be off */
    struct lane_findings lanes[POOL_MAX_THREADS];
};

static double estimate(u32 measure, double sum, double a, double b)
{
    switch (measure) {
    case MEASURE_TFIDF:
        return sum / (a * b);
    case MEASURE_JACCARD:
        return sum / (a + b - sum);
    case MEASURE_COSINE:
        return sum / sqrt(a * b);
    case MEASURE_DICE:
        return 2 * sum / (a + b);
    case MEASURE_CONTAINMENT:
        return sum / (a < b ? a : b);
    default:
        return sum;
    }
}

static bool is_lower(const void *x, const void *y, const void *context)
{
    (void)context;
    return *(const double *)x < *(const double *)y;
}

static bool take(const struct postings_search *s, struct lane_findings *own,
                 struct scored_record scored)
{
    const struct heap_order order = {sizeof(double), is_lower, NULL};
    if (!array_reserve(&own->found, &own->capacity, own->count + 1, sizeof scored) ||
        !array_reserve(&own->best, &own->best_capacity, own->best_count + 1, sizeof(double)))
        return false;
    own->found[own->count++] = scored;
    if (own->best_count < s->wish.top)
        heap_push(order, own->best, own->best_count++, &scored.score);
    else if (s->wish.top && scored.score > own->best[0])
        heap_replace_first(order, own->best, own->best_count, &scored.score);
    if (s->wish.top && own->best_count == s->wish.top)
        own->floor = fmax(own->floor, own->best[0] / (s->error * s->error));
    return true;
}

static bool search_some(void *context, struct work_lane *lane, u64 item, u64 last)
{
    struct postings_search *s = context;
    struct lane_findings *own = &s->lanes[lane->number];
    const struct posting_block *block = &s->postings->blocks[item];
    u32 measure = s->wish.rule.measure;
    (void)last;
    own->sums = own->sums ? own->sums : malloc(BLOCK_RECORDS * sizeof *own->sums);
    if (!own->sums)
        return error_no_memory(lane->error);
    posting_block_add_up(block, s->query, s->gains, own->sums);
    for (u32 i = 0; i < block->count; i++) {
        struct scored_record scored = {estimate(measure, own->sums[i], s->norm, block->norms[i]),
                                       (u32)(item * BLOCK_RECORDS + i)};
        if (scored.score >= own->floor && version_is_live(s->version, scored.record) &&
            !take(s, own, scored))
            return error_no_memory(lane->error);
    }
    return true;
}

static void weigh_query(struct postings_search *s, const struct vocabulary *vocabulary)
{
    double squares = 0;
    for (u32 i = 0; i < s->query->count; i++) {
        struct excerpt text = bag_spelling(s->query, i).text;
        double weight =
            vocabulary ? weight_for(vocabulary_frequency(vocabulary, text), vocabulary->records)
                       : 1;
        double count = vocabulary ? (double)s->query->tokens[i].count : 1;
        s->gains[i] = count * weight * weight;
        squares += count * s->gains[i];
    }
    s->norm = vocabulary ? sqrt(squares) : squares;
}

static bool search_one(struct postings_search *s, const struct lookup *lookup, u32 query,
                       struct shortlist *list)
{
    /* Above 0, which a record with no common token has. */
    double floor =
        lookup->base.question->no_threshold ? 0x1P-200 : rule_threshold(s->wish.rule) / s->error;
    s->gains = malloc(s->query->count * sizeof *s->gains);
    if (!s->gains)
        return error_no_memory(lookup->work.error);
    weigh_query(s, lookup->vocabulary);
    for (struct lane_findings *own = s->lanes; own < s->lanes + POOL_MAX_THREADS; own++) {
        own->floor = floor;
        own->count = own->best_count = 0;
    }
    bool ok = work_run(&lookup->work,
                       (struct work_loop){s->postings->block_count, 1, search_some, s, NULL, 0});
    free(s->gains);
    for (u32 i = 0; i < POOL_MAX_THREADS; i++)
        floor = fmax(floor, s->lanes[i].floor);
    for (const struct lane_findings *own = s->lanes; own < s->lanes + POOL_MAX_THREADS; own++)
        for (size_t i = 0; i < own->count; i++)
            if (own->found[i].score >= floor)
                shortlist_offer(list, query, own->found[i].record);
    for (u32 record = s->postings->covered; record < version_records(s->version); record++)
        shortlist_offer(list, query, record);
    return ok;
}

bool host_postings_search(const struct host_postings *postings, const struct lookup *lookup,
                          struct wish wish, struct shortlist *list)
{
    struct tokenizer tokenizer = {0};
    struct postings_search s = {postings, lookup->version, wish, &tokenizer.bag,
                                .error = postings->drift * ROUNDING};
    bool ok = true;
    for (u32 query = 0; ok && !list->overflowed && query < query_count(lookup); query++)
        ok = (tokenizer_split(&tokenizer, postings->tokenization.grammar,
                              record_text(lookup->base.source, query), lookup->work.error) ||
              blame(lookup->work.error, 0, query)) &&
             (tokenizer.bag.count == 0 || search_one(&s, lookup, query, list));
    for (u32 i = 0; i < POOL_MAX_THREADS; i++) {
        free(s.lanes[i].sums);
        free(s.lanes[i].best);
        free(s.lanes[i].found);
    }
    tokenizer_free(&tokenizer);
    return ok;
}
