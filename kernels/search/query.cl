/* What the accumulators know of one query, and decide about its partners; see accumulate.cl. */
#include "measure/estimate.cl"
#include "search/panels.cl"

#define FEW_PARTNERS 32 /* are verified without any additions */
#define SEEDS_PER_BEST 4

struct query {
    struct query_range range;
    u32 start; /* of its vector */
    u32 length;
    float norm;
    float copies;       /* on a CPU, the most that a token has */
    GLOBAL float *best; /* room for twice `top` scores; see floor.cl */
};

/* One of a query's tokens. */
struct term {
    u32 token;
    u32 weight;
    u32 count;
    float tail; /* the norm of this term and those after it */
};

/* A partner to verify. */
struct scored_pair {
    struct amount dot;
    struct amount squares;
    u32 records; /* 0 if it is no match */
    u32 first;   /* of those; NONE for the query's own set */
};

/* What changes during a query. */
struct query_state {
    float floor; /* scores below it are not wanted; it has the ROUNDING_MARGIN */
    u32 cut;     /* tokens from here on are skipped */
    u32 held;    /* of the best scores */
    /* Partners that score the same as `tie`, term for term, are not wanted after `tie.first`. Of
     * those before, `tied` have come since that last fell, the latest with the record `latest`. */
    struct scored_pair tie;
    u32 tied;
    u32 latest;
};

INLINE struct query query_at(const struct accumulation *a, u32 step, u32 group)
{
    struct query query = {a->ranges[(u64)step * a->stride % a->count], 0, 0, 0, 0, 0};
    query.start = a->queries.starts[query.range.set];
    query.length = a->queries.starts[query.range.set + 1] - query.start;
    query.norm = a->queries.squares[query.range.set].value;
    for (u32 i = 0; GROUP == 1 && i < query.length; i++)
        query.copies = max(query.copies, (float)a->queries.counts[query.start + i]);
    query.best = a->best_scores + (size_t)group * 2 * a->top;
    if (query.length == 0 || (a->skips.pending && a->skips.pending[query.range.set] == NONE) ||
        (a->skips.groups && a->skips.groups[a->query_base + query.range.set] == NONE))
        query.range.high = query.range.low;
    return query;
}

INLINE struct term term_of(const struct accumulation *a, const struct query *query, u32 i)
{
    u32 token = a->queries.tokens[query->start + i];
    struct term term = {token, a->queries.weights ? a->queries.weights[token] : 1,
                        a->queries.counts[query->start + i], a->queries.tails[query->start + i]};
    return term;
}

/* The same, where a GPU has the first GROUP terms in `terms`. */
INLINE struct term term_at(const struct accumulation *a, const struct query *query,
                           LOCAL const struct term *terms, u32 i)
{
    if (GROUP > 1 && i < GROUP)
        return terms[i];
    return term_of(a, query, i);
}

INLINE void start_state(const struct accumulation *a, const struct query *query,
                        LOCAL struct query_state *state)
{
    state->floor = estimate_threshold(a->rule) * ROUNDING_MARGIN;
    state->cut = query->range.high - query->range.low > FEW_PARTNERS ? query->length : 0;
    state->held = 0;
    state->tie.dot.low = state->tie.dot.high = 0;
    state->tie.dot.value = 0;
}

/* All but the dot product. */
INLINE struct scored_pair describe(const struct accumulation *a, const struct query *query,
                                   u32 partner)
{
    bool own = a->query_base + query->range.set == a->partner_base + partner;
    struct scored_pair found = {{0, 0, 0},
                                a->partners.squares[partner],
                                a->partner_sets[partner].records - own,
                                a->top && !own ? a->members[a->member_starts[partner]] : NONE};
    return found;
}

INLINE bool is_tied(LOCAL const struct scored_pair *tie, struct scored_pair found)
{
    return found.dot.low == tie->dot.low && found.dot.high == tie->dot.high &&
           found.squares.low == tie->squares.low && found.squares.high == tie->squares.high;
}

/* Gives a pair its score, and no records unless it may be wanted. */
INLINE struct scored_pair judge(const struct accumulation *a, const struct query *query,
                                LOCAL const struct query_state *state, struct scored_pair found)
{
    found.dot.value =
        estimate_score(a->rule.measure, amount_float(found.dot), query->norm, found.squares.value);
    if (found.dot.value < state->floor || found.dot.value == 0 ||
        (found.first != NONE && is_tied(&state->tie, found) && found.first > state->tie.first))
        found.records = 0;
    return found;
}

/* Writes it to the matches, unless the floor has passed it since. */
INLINE void report(const struct accumulation *a, const struct query *query, float floor,
                   u32 partner, struct scored_pair found)
{
    if (!found.records || found.dot.value < floor)
        return;
    u32 place = atomic_inc(&a->counters[COUNT_SURVIVORS]);
    if (place < a->matches.count) {
        a->matches.pairs[place] =
            (uint2)(a->query_base + query->range.set, a->partner_base + partner);
        a->matches.dots[place] = found.dot;
    } else {
        atomic_or(&a->counters[COUNT_OVERFLOW], 1U);
    }
}

/* Whether a match, in a search for the best, may tie for the last place. */
INLINE bool is_at_floor(float floor, float score)
{
    return score >= floor && score * ROUNDING_MARGIN <= floor;
}

/* Takes such a match, so that a crowd of them is not written whole. */
INLINE void note_tie(const struct accumulation *a, LOCAL struct query_state *state,
                     struct scored_pair found)
{
    if (found.first == NONE)
        return;
    if (state->tie.dot.value < state->floor) {
        state->tie = found;
        state->tie.first = NONE;
        state->tied = state->latest = 0;
    }
    if (found.first < state->tie.first && is_tied(&state->tie, found)) {
        state->latest = max(state->latest, found.first);
        if (++state->tied == a->top) {
            state->tie.first = state->latest;
            state->tied = state->latest = 0;
        }
    }
}
