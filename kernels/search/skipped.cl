/* Which of its commonest tokens a query skips, and what a sum must then be; see accumulate.cl.
 *
 * A GPU bounds their part of a dot product by the norms of the two tails. A CPU adds their repeats,
 * which are few, and so knows the most that each token can still give (as in Turtle and Flood's
 * MaxScore, 1995). That lets it skip far more. */
#include "search/pass.cl"

#if GROUP == 1

#define MOST_SKIPPED 64

/* A query's tokens that may be skipped, the commonest first. */
struct skippable {
    u32 count;
    float gains[MOST_SKIPPED];
    float sums[MOST_SKIPPED + 1]; /* of the gains before */
    u8 bytes[MOST_SKIPPED];       /* of a profile, and the bit there */
    u8 bits[MOST_SKIPPED];
};

/* Even the second copies of the commonest tokens are many. */
INLINE u32 skipped_copies(const struct accumulation *a, u32 token)
{
    return 1 + (token >= a->postings.first_doubled);
}

INLINE void list_skippable(const struct accumulation *a, const struct query *query,
                           struct skippable *tokens)
{
    u32 i = 0;
    for (tokens->sums[0] = 0; i < min(query->length, (u32)MOST_SKIPPED); i++) {
        struct term term = term_of(a, query, query->length - 1 - i);
        if (term.token < a->postings.first_skipped)
            break;
        tokens->gains[i] =
            term_weight(term) * (float)skipped_copies(a, term.token) / ROUNDING_MARGIN;
        tokens->sums[i + 1] = tokens->sums[i] + tokens->gains[i];
        tokens->bytes[i] = (u8)(term.token % PROFILE_BITS / 8);
        tokens->bits[i] = (u8)(1 << term.token % 8);
    }
    tokens->count = i;
}

INLINE void choose_cut(const struct accumulation *a, const struct query *query,
                       const struct skippable *tokens, float floor, struct panel_pass *pass)
{
    float most = SKIPPED_SHARE * dot_for(a->rule.measure, floor, query->norm,
                                         a->postings.panel_norms[pass->panel].x);
    u32 count = 0;
    while (count < tokens->count && tokens->sums[count + 1] <= most)
        count++;
    pass->cut = query->length - count;
    pass->skipped = tokens->sums[count];
}

INLINE float least_sum(const struct accumulation *a, const struct query *query,
                       const struct panel_pass *pass, float floor, float norm)
{
    return (dot_for(a->rule.measure, floor, query->norm, norm) - pass->skipped) * pass->scale;
}

/* Whether its set's profile lets it reach the floor. */
INLINE bool may_reach(const struct accumulation *a, const struct query *query,
                      const struct skippable *tokens, u32 skipped, float floor, struct hit hit)
{
    GLOBAL const struct profile *profile = a->postings.profiles + hit.position;
    float most = hit.added;
    ROLLED
    for (u32 i = 0; i < skipped; i++)
        most += as_float(as_uint(tokens->gains[i]) &
                         0 - (u32)((profile->tails[tokens->bytes[i]] & tokens->bits[i]) != 0));
    return most >= dot_for(a->rule.measure, floor, query->norm, profile->norm);
}

#else

/* The most that the norm of the skipped tokens may be. */
INLINE float most_skipped(const struct accumulation *a, const struct query *query, float floor)
{
    return SKIPPED_SHARE * sqrt(min(least_share(a->rule.measure, floor, query->norm), 1.0F)) *
           query->norm;
}

/* The cut is right after the next barrier. */
INLINE void lower_cut(const struct accumulation *a, const struct query *query,
                      LOCAL const struct term *terms, LOCAL struct query_state *state)
{
    float most = most_skipped(a, query, state->floor);
    ROLLED
    for (u32 i = LOCAL_ID; i < query->length; i += GROUP)
        if (term_at(a, query, terms, i).tail <= most &&
            (i == 0 || term_at(a, query, terms, i - 1).tail > most))
            atomic_min(&state->cut, i);
}

/* For weights: the least cosine that the added tokens must make by themselves. What a partner
 * spends on those, it cannot spend on the skipped ones. */
INLINE float least_added(const struct query *query, float skipped_norm, float floor)
{
    float skipped = skipped_norm / query->norm;
    if (skipped >= floor)
        return 0;
    float added = sqrt(1 - skipped * skipped);
    return added * (added * floor - skipped * sqrt(max(1 - floor * floor, 0.0F)));
}

INLINE void follow_state(const struct accumulation *a, const struct query *query,
                         LOCAL const struct term *terms, LOCAL const struct query_state *state,
                         LOCAL struct panel_pass *pass)
{
    pass->cut = state->cut;
    pass->level = 0;
    pass->skipped = 0;
    if (pass->cut < query->length) {
        struct term term = term_at(a, query, terms, pass->cut);
        pass->level = tail_level(term.token, a->postings.tokens);
        pass->skipped = term.tail;
    }
    pass->least = least_added(query, pass->skipped, state->floor);
}

INLINE float least_sum(const struct accumulation *a, const struct query *query,
                       const struct panel_pass *pass, float floor, float norm)
{
    return is_weighted(a)
               ? pass->least * pass->scale * query->norm * norm
               : dot_for(a->rule.measure, floor, query->norm, norm) - pass->skipped * pass->skipped;
}

/* Whether its set's profile lets it reach the floor. */
INLINE bool may_reach(const struct accumulation *a, const struct query *query,
                      const struct panel_pass *pass, float floor, struct hit hit)
{
    GLOBAL const struct profile *profile = a->postings.profiles + hit.position;
    float norm = profile->norm;
    float tail = norm * (float)profile->tails[pass->level] * (1.0F / TAIL_SCALE);
    float shared = min(tail, pass->skipped);
    float most = hit.added + (is_weighted(a) ? tail * pass->skipped : shared * shared);
    return (most >= dot_for(a->rule.measure, floor, query->norm, norm)) & (most > 0);
}

#endif

/* What to add to each word of sets with these norms, so that the sums that may matter get their top
 * bit. */
INLINE u32 bias_for(const struct accumulation *a, const struct query *query,
                    const struct panel_pass *pass, float floor, float2 norms)
{
    u32 top = top_bit(a->postings.wide);
    float least = least_sum(a, query, pass, floor, norms.x);
    u32 bar = least > 0 ? (u32)min(least, (float)(top / 2) * 2) : 0;
    bar += (float)bar < least || (bar == 0 && pass->skipped == 0);
    u32 bias = is_hopeless(a, query, floor, norms) ? 0 : sub_sat(top, bar);
    return a->postings.wide ? bias : bias * 0x10001;
}
