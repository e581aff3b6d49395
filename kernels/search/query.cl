/* What the accumulators know of one query, and decide about its partners; see accumulate.cl. */
#include "measure/estimate.cl"
#include "search/panels.cl"

/* Of the norm that any match must share, a query's commonest tokens may make this much and be
 * skipped. More leaves fewer additions, and more sums to look at. */
#define SKIPPED_SHARE (a->knob * 0.01F)

#define FEW_PARTNERS 32 /* are verified without any additions */
#define SEEDS_PER_BEST 4

struct query {
    struct aim aim;
    u32 start; /* of its vector */
    u32 length;
    float norm;
    GLOBAL float *heap; /* the best scores so far, the lowest first */
};

/* A verified partner. */
struct finding {
    struct amount dot;
    struct amount squares;
    u32 records; /* 0 if it is no match */
    u32 first;   /* of those; NONE for the query's own set */
};

/* What changes during a query. */
struct standing {
    float floor; /* scores below it are not wanted; it has the ROUNDING_MARGIN */
    u32 cut;     /* tokens from here on are skipped */
    u32 held;    /* in the heap */
    /* Partners that score the same as `tie`, term for term, are not wanted after `tie.first`. Of
     * those before, `tied` have come since that last fell, the latest with the record `latest`. */
    struct finding tie;
    u32 tied;
    u32 latest;
};

INLINE struct query query_at(const struct accumulation *a, u32 step, u32 group)
{
    struct query query = {a->aims[(u64)step * a->stride % a->count], 0, 0, 0, 0};
    query.start = a->queries.starts[query.aim.set];
    query.length = a->queries.starts[query.aim.set + 1] - query.start;
    query.norm = a->queries.squares[query.aim.set].value;
    query.heap = a->heaps + (size_t)group * a->top;
    if (query.length == 0 ||
        (a->skips.groups && a->skips.groups[a->query_base + query.aim.set] == NONE))
        query.aim.high = query.aim.low;
    return query;
}

INLINE void lift_floor(const struct accumulation *a, const struct query *query,
                       LOCAL struct standing *standing, float score)
{
    float floor = score * ROUNDING_MARGIN;
    if (floor <= standing->floor)
        return;
    standing->floor = floor;
    float most = SKIPPED_SHARE * sqrt(min(least_share(a->rule.measure, floor, query->norm), 1.0F)) *
                 query->norm;
    GLOBAL const float *tails = a->queries.tails + query->start;
    u32 cut = standing->cut;
    if (cut == 0 || tails[cut - 1] > most)
        return;
    for (u32 low = 0; low < cut;) {
        u32 middle = (low + cut) / 2;
        if (tails[middle] > most)
            low = middle + 1;
        else
            cut = middle;
    }
    standing->cut = cut;
}

INLINE void start_standing(const struct accumulation *a, const struct query *query,
                           LOCAL struct standing *standing)
{
    standing->floor = 0;
    standing->cut = query->aim.high - query->aim.low > FEW_PARTNERS ? query->length : 0;
    standing->held = 0;
    standing->tie.dot.low = standing->tie.dot.high = 0;
    standing->tie.dot.value = 0;
    lift_floor(a, query, standing, estimate_threshold(a->rule));
}

/* Returns whether the score is among the best so far. */
INLINE bool push_score(GLOBAL float *heap, u32 size, LOCAL u32 *held, float score)
{
    u32 i = *held;
    if (i < size) {
        for (*held = i + 1; i > 0 && heap[(i - 1) / 2] > score; i = (i - 1) / 2)
            heap[i] = heap[(i - 1) / 2];
    } else if (score <= heap[0]) {
        return false;
    } else {
        i = 0;
        for (u32 child = 1; child < size; i = child, child = 2 * i + 1) {
            child += child + 1 < size && heap[child + 1] < heap[child];
            if (heap[child] >= score)
                break;
            heap[i] = heap[child];
        }
    }
    heap[i] = score;
    return true;
}

/* Takes scores, as their bits, that as many different partners are known to reach. */
INLINE void take_seeds(const struct accumulation *a, const struct query *query,
                       LOCAL struct standing *standing, LOCAL const u32 *seeds, u32 count)
{
    ROLLED
    for (u32 i = 0; i < count; i++)
        if (seeds[i])
            push_score(query->heap, a->top, &standing->held, as_float(seeds[i]));
    if (standing->held == a->top)
        lift_floor(a, query, standing, query->heap[0]);
    standing->held = 0;
}

/* The part of the dot product that `lane` of a team finds. */
INLINE struct amount dot_part(const struct accumulation *a, const struct query *query, u32 partner,
                              u32 lane)
{
    struct amount dot = {0, 0, 0};
    GLOBAL const u32 *x = a->queries.tokens;
    GLOBAL const u32 *y = a->partners.tokens;
    u32 x_end = query->start + query->length;
    u32 y_end = a->partners.starts[partner + 1];
    u32 i = query->start;
    for (u32 j = a->partners.starts[partner] + lane; i < x_end && j < y_end;) {
        u32 token = y[j];
        if (TEAM > 1)
            i = lower_bound(x, i, x_end - 1, token);
        u32 mine = x[i];
        if (mine == token) {
            u64 weight = a->queries.weights ? a->queries.weights[token] : 1;
            add_product(&dot, weight * a->queries.counts[i], weight * a->partners.counts[j]);
        }
        i += mine <= token;
        j += TEAM > 1 ? TEAM : token <= mine;
    }
    return dot;
}

INLINE bool is_tied(LOCAL const struct finding *tie, struct finding found)
{
    return found.dot.low == tie->dot.low && found.dot.high == tie->dot.high &&
           found.squares.low == tie->squares.low && found.squares.high == tie->squares.high;
}

/* Writes the partner to the matches, if it may be wanted. */
INLINE struct finding judge(const struct accumulation *a, const struct query *query,
                            LOCAL const struct standing *standing, u32 partner, struct amount dot)
{
    struct finding found = {dot, a->partners.squares[partner], 0, NONE};
    found.dot.value =
        estimate_score(a->rule.measure, amount_float(dot), query->norm, found.squares.value);
    if (found.dot.value < standing->floor || found.dot.value == 0)
        return found;
    uint2 pair = (uint2)(a->query_base + query->aim.set, a->partner_base + partner);
    if (a->top && pair.x != pair.y) {
        found.first = a->members[a->member_starts[partner]];
        if (is_tied(&standing->tie, found) && found.first > standing->tie.first)
            return found;
    }
    found.records = a->partner_sets[partner].records - (pair.x == pair.y);
    u32 place = atomic_inc(&a->counters[COUNT_SURVIVORS]);
    if (place < a->matches.count) {
        a->matches.pairs[place] = pair;
        a->matches.dots[place] = found.dot;
    } else {
        atomic_or(&a->counters[COUNT_OVERFLOW], 1U);
    }
    return found;
}

/* Takes a match of a search for the best. Returns whether the heap changed. */
INLINE bool rank_finding(const struct accumulation *a, const struct query *query,
                         LOCAL struct standing *standing, struct finding found)
{
    float tie = standing->tie.dot.value;
    if (found.first != NONE && !is_tied(&standing->tie, found) &&
        (tie == 0 || tie < standing->floor || found.dot.value * ROUNDING_MARGIN <= tie)) {
        standing->tie = found;
        standing->tie.first = NONE;
        standing->tied = standing->latest = 0;
    }
    if (found.first < standing->tie.first && is_tied(&standing->tie, found)) {
        standing->latest = max(standing->latest, found.first);
        if (++standing->tied == a->top) {
            standing->tie.first = standing->latest;
            standing->tied = standing->latest = 0;
        }
    }
    u32 pushed = 0;
    while (pushed < min(found.records, a->top) &&
           push_score(query->heap, a->top, &standing->held, found.dot.value))
        pushed++;
    return pushed && standing->held == a->top;
}
