/* The accumulators raise a floor for each set as they go. Where they cannot serve, or would be
 * slow in a crowd, the search descends, and each set drops out once it has enough. */
#include "search/best.h"

#include "device/primitives.h"
#include "measure/threshold.h"
#include "search/descend.h"
#include "search/search.h"

#define HIGH_THRESHOLD 0.7 /* from which it is quickest to find all matches, but in a crowd */

struct descent {
    const struct search *whole;
    struct search bands;
    struct rule ceiling;
};

static bool take(void *user, struct matches matches)
{
    const struct descent *descent = user;
    const struct search *bands = &descent->bands;
    FOR_ITEMS(bands->device, count_partners, matches.count, .matches = matches,
              .ceiling = descent->ceiling, .x = candidates_of(bands, 0),
              .y = candidates_of(bands, 1), .top = descent->whole->top,
              .counts = bands->skips.pending);
    matches.one_way = true;
    return descent->whole->take(descent->whole->user, matches);
}

static bool retire(void *user, struct rule floor)
{
    struct descent *descent = user;
    const struct search *bands = &descent->bands;
    struct buffer *flag = words_zeroed(bands->device, 1);
    descent->ceiling = floor;
    FOR_ITEMS(bands->device, retire_sets, bands->sides[0]->sets.count, .top = descent->whole->top,
              .counts = bands->skips.pending, .any_left = flag);
    bool any_left = buffer_read32(bands->device, flag, 0);
    buffer_free(bands->device, &flag);
    return any_left;
}

/* The accumulators know nothing of traits. */
static bool keeps_floors(const struct search *search)
{
    return can_accumulate(search->rule.measure) && !checks_traits(search);
}

static void descend_from(const struct search *search, u32 side, u64 few)
{
    /* As a copy it is another corpus, so that a self-join too finds each pair both ways round. */
    struct corpus partners = *search->sides[!side];
    struct descent descent = {search, .bands = *search};
    struct search *bands = &descent.bands;
    bands->sides[0] = search->sides[side];
    bands->sides[1] = &partners;
    bands->bases[0] = search->bases[side];
    bands->bases[1] = search->bases[!side];
    bands->top = keeps_floors(search) ? search->top : 0;
    bands->both_ways = false;
    bands->take = take;
    bands->user = &descent;
    bands->skips.pending = words_zeroed(search->device, search->sides[side]->sets.count);
    descend(bands, few, retire);
    buffer_free(search->device, &bands->skips.pending);
}

void search_best(const struct search *search)
{
    u64 few = few_matches(search, search->top);
    bool is_low = !search->rule.edit_limit && (search->rule.measure == MEASURE_OVERLAP ||
                                               rule_threshold(search->rule) < HIGH_THRESHOLD);
    if ((is_low && !keeps_floors(search)) || has_crowd(search, few)) {
        for (u32 side = 0; side < (search->both_ways && !is_self_join(search) ? 2U : 1U); side++)
            descend_from(search, side, few);
        return;
    }
    struct search once = *search;
    once.top = keeps_floors(search) ? search->top : 0;
    search_run(&once);
}
