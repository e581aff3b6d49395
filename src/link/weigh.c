/* How far a pair stands out from its records' other neighbours.
 *
 * Its *doubt* is its distance, 1 - similarity, over the mean distance of its rivals. That needs no
 * scale: 0.5 is a good score among strangers, and 0.9 a poor one among the seasons of a league. */
#include "link/steps.h"

static double rivals_distance(const struct candidate *nearest, u32 partner)
{
    double sum = 0;
    for (u32 counted = 0; counted < RIVALS; nearest++) {
        if (nearest->similarity > 0 && nearest->row == partner)
            continue;
        sum += 1 - nearest->similarity;
        counted++;
    }
    return sum / RIVALS;
}

static double doubt_of(const struct linking *linking, u32 left, const struct candidate *candidate)
{
    double rivals = (rivals_distance(nearest_to(linking, 0, left), candidate->row) +
                     rivals_distance(nearest_to(linking, 1, candidate->row), left)) /
                    2;
    return (1 - candidate->similarity) / fmax(rivals, 1e-9);
}

/* By falling rank, with ties in their present order. */
static void sort_by_rank(struct candidate *candidates)
{
    for (u32 i = 1; i < CANDIDATES && candidates[i].similarity > 0; i++) {
        struct candidate moved = candidates[i];
        u32 place = i;
        for (; place > 0 && candidates[place - 1].rank < moved.rank; place--)
            candidates[place] = candidates[place - 1];
        candidates[place] = moved;
    }
}

/* How strongly left rows prefer a right one to their second choice. */
struct claim {
    double strongest;
    double next;
    u32 left; /* that has the strongest */
};

static void weigh(struct linking *linking, u32 left, struct claim *claims)
{
    struct candidate *candidates = nearest_to(linking, 0, left);
    for (u32 i = 0; i < CANDIDATES && candidates[i].similarity > 0; i++) {
        candidates[i].rank = 1 - doubt_of(linking, left, &candidates[i]);
        candidates[i].confidence = (u32)(fmax(candidates[i].rank, 0) * CERTAIN);
    }
    sort_by_rank(candidates);
    if (candidates[0].similarity == 0)
        return;
    struct claim *claim = &claims[candidates[0].row];
    double lead = candidates[0].rank - candidates[1].rank;
    if (lead > claim->strongest)
        *claim = (struct claim){lead, claim->strongest, left};
    else
        claim->next = fmax(claim->next, lead);
}

/* A doubtful partner that another row clearly wants is likelier to be that row's. */
static void yield_to_claims(struct candidate *candidates, u32 left, const struct claim *claims)
{
    for (u32 i = 0; i < CANDIDATES && candidates[i].similarity > 0; i++) {
        const struct claim *claim = &claims[candidates[i].row];
        if (candidates[i].confidence < BELIEVED)
            candidates[i].rank -=
                (1 - candidates[i].rank) * (claim->left == left ? claim->next : claim->strongest);
    }
    sort_by_rank(candidates);
}

bool weigh_candidates(struct linking *linking)
{
    struct claim *claims = answer_array(&linking->base, linking->rows[1], sizeof *claims);
    if (!claims)
        return false;
    for (u32 left = 0; left < linking->rows[0]; left++)
        weigh(linking, left, claims);
    for (u32 left = 0; left < linking->rows[0]; left++)
        yield_to_claims(nearest_to(linking, 0, left), left, claims);
    store_release(linking->base.store, claims);
    return true;
}
