/* Each set's best matches, where no kernel can raise a floor as it goes. The first side's sets are
 * searched for in falling bands of score, and each drops out once it has enough. */
#include "search/descend.h"

#include "device/primitives.h"
#include "measure/threshold.h"
#include "search/search.h"

#define LEVELS 20
#define BAND_SHARE 0.25 /* of the progress that is left */

static const u32 band_floors[] = {16, 14, 12, 10, 8, 6, 4, 0};

struct descent {
    const struct search *whole;
    struct search band;
    struct rule ceiling;
};

static bool take(void *user, struct matches matches)
{
    const struct descent *descent = user;
    const struct search *band = &descent->band;
    FOR_ITEMS(band->device, count_partners, matches.count, .matches = matches,
              .ceiling = descent->ceiling, .x = candidates_of(band, 0), .y = candidates_of(band, 1),
              .top = descent->whole->top, .counts = band->skips.pending);
    matches.one_way = true;
    return descent->whole->take(descent->whole->user, matches);
}

static struct rule band_rule(const struct search *search, u32 band)
{
    u32 largest = (u32)min64(search->sides[0]->largest, search->sides[1]->largest);
    return rule_at_least(search->rule, band_floors[band], LEVELS, largest);
}

static void descend_from(const struct search *search, u32 side)
{
    struct device *device = search->device;
    /* As a copy it is another corpus, so that a self-join too finds each pair both ways round. */
    struct corpus partners = *search->sides[!side];
    struct descent descent = {search, .band = *search};
    struct search *band = &descent.band;
    u32 sets = search->sides[side]->sets.count;
    band->sides[0] = search->sides[side];
    band->sides[1] = &partners;
    band->bases[0] = search->bases[side];
    band->bases[1] = search->bases[!side];
    band->top = 0;
    band->take = take;
    band->user = &descent;
    band->share = search->share * BAND_SHARE;
    band->skips.pending = words_zeroed(device, sets);
    for (u32 i = 0, asking = 1; asking && !same_rule(descent.ceiling, search->rule); i++) {
        band->rule = band_rule(search, i);
        search_run(band);
        descent.ceiling = band->rule;
        struct buffer *flag = words_zeroed(device, 1);
        FOR_ITEMS(device, retire_sets, sets, .top = search->top, .counts = band->skips.pending,
                  .asking = flag);
        asking = buffer_read32(device, flag, 0);
        buffer_free(device, &flag);
    }
    buffer_free(device, &band->skips.pending);
}

bool should_descend(const struct search *search)
{
    return !search->rule.edit_limit && !same_rule(band_rule(search, 1), search->rule);
}

void search_descending(const struct search *search)
{
    for (u32 side = 0; side < (search->both_ways && !is_self_join(search) ? 2U : 1U); side++)
        descend_from(search, side);
}
