/* Gives each left row its partner: its first candidate, or for one-to-one the first that is still
 * free when all candidates take turns by falling rank. Copies pair off in their order. */
#include "base/heap.h"
#include "link/steps.h"

/* An original's best candidate that has not had its turn. */
struct turn {
    double rank;
    u32 original;
    u32 place; /* among its candidates */
    u32 copy;  /* the first of its rows with no partner */
};

static bool is_before(const void *x, const void *y, const void *context)
{
    (void)context;
    const struct turn *a = x;
    const struct turn *b = y;
    return a->rank != b->rank ? a->rank > b->rank : a->original < b->original;
}

/* `free_copies` has, for each right original, the first of its rows with no partner, or NONE.
 * Returns whether the turn has moved on to a further candidate. */
static bool take_turn(struct linking *linking, struct turn *turn, u32 *free_copies)
{
    const struct candidate *candidate = nearest_to(linking, 0, turn->original) + turn->place;
    for (u32 *right = &free_copies[candidate->row]; *right != NONE;) {
        linking->partners[turn->copy] = *candidate;
        linking->partners[turn->copy].row = *right;
        u32 next = linking->next_copy[record_of(linking, 1, *right)];
        *right = next ? next : NONE;
        turn->copy = linking->next_copy[turn->copy];
        if (turn->copy == 0)
            return false;
    }
    if (++turn->place == CANDIDATES || candidate[1].similarity == 0)
        return false;
    turn->rank = candidate[1].rank;
    return true;
}

static void pair_off(struct linking *linking, struct turn *turns, u32 *free_copies)
{
    const struct heap_order order = {sizeof *turns, is_before, NULL};
    size_t count = 0;
    for (u32 right = 0; right < linking->rows[1]; right++)
        free_copies[right] = right;
    for (u32 left = 0; left < linking->rows[0]; left++) {
        const struct candidate *best = nearest_to(linking, 0, left);
        if (best->similarity > 0)
            heap_push(order, turns, count++, &(struct turn){best->rank, left, 0, left});
    }
    while (count > 0) {
        struct turn turn = turns[0];
        if (!take_turn(linking, &turn, free_copies))
            turn = turns[--count];
        heap_replace_first(order, turns, count, &turn);
    }
}

bool choose_partners(struct linking *linking)
{
    struct answer *base = &linking->base;
    linking->partners = answer_array(base, linking->rows[0], sizeof(struct candidate));
    if (base->question->options.answer == SSJOIN_ANSWER_ONE_TO_ONE) {
        struct turn *turns = answer_array(base, linking->rows[0], sizeof *turns);
        u32 *free_copies = answer_array(base, linking->rows[1], sizeof(u32));
        if (monitor_ok(base->monitor))
            pair_off(linking, turns, free_copies);
        store_release(base->store, turns);
        store_release(base->store, free_copies);
    } else {
        for (u32 left = 0; linking->partners && left < linking->rows[0]; left++)
            if (linking->originals[left] != NONE)
                linking->partners[left] = *nearest_to(linking, 0, linking->originals[left]);
    }
    return monitor_ok(base->monitor);
}
