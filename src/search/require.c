#include "search/require.h"

#include "device/primitives.h"
#include "search/scratch.h"

void require_traits(const struct search *search, struct matches matches, struct buffer *counters)
{
    struct device *device = search->device;
    for (u32 i = 0; i < matches.requirements; i++) {
        const struct corpus *x = &search->sides[0]->columns[i];
        const struct corpus *y = &search->sides[1]->columns[i];
        struct rule rule = search->requirements[i].rule;
        struct workspace room = workspace_new(device, rule.measure, x, y, matches.count);
        for (u32 first = 0; first < matches.count; first += room.pairs)
            FOR_RANGE(device, check_requirement, first, min64(first + room.pairs, matches.count),
                      room.weight, .matches = matches, .which = i, .rule = rule,
                      .x = candidates_of(search, 0), .x_column = x->sets,
                      .y = candidates_of(search, 1), .y_column = y->sets, .scratch = room.scratch);
        buffer_free(device, &room.scratch.words);
    }
    FOR_ITEMS(device, count_passed, matches.count, .matches = matches,
              .earlier = search->earlier_keys, .x = candidates_of(search, 0),
              .y = candidates_of(search, 1), .counters = counters);
}
