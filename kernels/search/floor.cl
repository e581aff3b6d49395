/* In a search for the best, a query's floor follows the last of its `top` best scores so far.
 * A CPU keeps those scores in a heap. A GPU keeps them in falling order,
 * and its work-items merge many new ones at once. */
#include "search/query.cl"

#if GROUP == 1

/* Returns whether the score is among the best so far. */
INLINE bool push_score(GLOBAL float *heap, u32 size, u32 *held, float score)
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

/* Takes the score of as many records. */
INLINE void take_offer(const struct accumulation *a, const struct query *query,
                       struct query_state *state, float score, u32 records)
{
    u32 pushed = 0;
    while (pushed < min(records, a->top) && push_score(query->best, a->top, &state->held, score))
        pushed++;
    if (pushed && state->held == a->top)
        state->floor = max(state->floor, query->best[0] * ROUNDING_MARGIN);
}

#else

#define OFFERS (GROUP < 64 ? GROUP : 64)

struct offers {
    u32 scores[OFFERS]; /* as their bits */
    u32 records[OFFERS];
    u32 places[OFFERS]; /* start at 0; how many of the held scores are no lower */
    u32 half_in_use;    /* of the query's `best` */
};

INLINE void put_score(const struct accumulation *a, LOCAL struct query_state *state,
                      GLOBAL float *best, u32 place, u32 score)
{
    if (place < a->top)
        best[place] = as_float(score);
    if (place == a->top - 1)
        state->floor = max(state->floor, as_float(score) * ROUNDING_MARGIN);
}

/* Ends with a barrier. */
INLINE void take_offers(const struct accumulation *a, const struct query *query,
                        LOCAL struct query_state *state, LOCAL struct offers *offers, u32 count)
{
    u32 held = state->held;
    GLOBAL const float *old = query->best + (offers->half_in_use ? a->top : 0);
    GLOBAL float *best = query->best + (offers->half_in_use ? 0 : a->top);
    ROLLED
    for (u32 i = LOCAL_ID; i < held; i += GROUP) {
        u32 score = as_uint(old[i]);
        u32 next = i + 1 < held ? as_uint(old[i + 1]) : 0;
        u32 place = i;
        for (u32 k = 0; k < count; k++) {
            u32 offered = offers->scores[k];
            place += offered > score ? offers->records[k] : 0;
            if (offered <= score && offered > next)
                offers->places[k] = i + 1;
        }
        put_score(a, state, best, place, score);
    }
    u32 mine = GROUP - 1 - LOCAL_ID;
    u32 score = mine < count ? offers->scores[mine] : 0;
    u32 place = 0;
    for (u32 k = 0; mine < count && k < count; k++) {
        held += offers->records[k];
        place += offers->scores[k] + (k < mine) > score ? offers->records[k] : 0;
    }
    SYNC();
    if (mine < count) {
        place += offers->places[mine];
        ROLLED
        for (u32 end = min(place + offers->records[mine], a->top); place < end; place++)
            put_score(a, state, best, place, score);
    }
    if (mine == 0) {
        state->held = min(held, a->top);
        offers->half_in_use ^= 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

#endif
