/* Makes and moves traits; see struct traits. */
#include "corpus/layout.h"
#include "measure/score.h"

/* Of a required column: takes each sorted record's set, or NONE, and writes it from `place`. A set
 * that cannot even match itself counts as none. */
KERNEL write_trait(RANGE, GLOBAL const u32 *order, GLOBAL const u32 *numbers,
                   GLOBAL const struct set *sets, struct rule rule, u32 place, GLOBAL u32 *values)
{
    FOR_EACH (k) {
        u32 s = numbers[k];
        values[place + order[k]] = s != NONE && matches_itself(rule, sets[s].size) ? s : NONE;
    }
}

/* Empties the records that lack a trait whose bit is in `required`. */
KERNEL drop_lacking(RANGE, struct traits traits, u32 required, GLOBAL u32 *sizes)
{
    FOR_EACH (r)
        for (u32 i = 0; required >> i; i++)
            if (required >> i & 1 && trait_of(traits, i, r) == NONE)
                sizes[r] = 0;
}

/* `numbers` is as for describe_sets. */
KERNEL list_set_traits(RANGE, struct sorted_records sorted, GLOBAL const u32 *numbers,
                       struct traits out)
{
    FOR_EACH (k)
        for (u32 i = 0; i < out.count && numbers[k] < numbers[k + 1]; i++)
            out.values[i * out.stride + numbers[k]] = trait_of(sorted.traits, i, sorted.order[k]);
}
