/* Gives the tokens of a probe the ranks that they have in a reference. */
#include "corpus/spellings.cl"
#include "measure/bounds.h"

/* Writes the reference's id, or NONE, for each id of `own`. */
KERNEL look_up_tokens(RANGE, struct spellings own, struct spellings reference,
                      struct grammar grammar, GLOBAL u32 *ids, GLOBAL uint2 *deferred,
                      GLOBAL u32 *status)
{
    FOR_EACH (id) {
        u32 name = own.table.places[id];
        u32 found = NONE;
        if (name & SHORT_TOKEN) {
            found = find_short(reference.table, name, false);
        } else if (name) {
            u32 length = token_length(own.text, name, grammar);
            if (length == NONE)
                defer_long(deferred, status, id, name);
            else
                found = find_text(reference, own.text, name, length, false);
        }
        ids[id] = found;
    }
}

/* Replaces the reference's ids by their ranks. A token that it lacks keeps its own id, which is
 * below all ranks. */
KERNEL borrow_ranks(RANGE, GLOBAL u32 *ids, GLOBAL const u32 *ranks)
{
    FOR_EACH (id)
        ids[id] = ids[id] == NONE ? id : ranks[ids[id]];
}

/* Empties the records that have too few of the reference's tokens to match any set. */
KERNEL drop_hopeless(RANGE, struct slots slots, GLOBAL const u32 *ranks, struct rule rule,
                     GLOBAL u32 *sizes)
{
    FOR_EACH (r) {
        u32 start = slots.starts[r];
        u32 count = slots.starts[r + 1] - start;
        if (count > LONG_RECORD || sizes[r] == 0)
            continue;
        u32 unknown = 0;
        for (u32 i = 0; i < count; i++)
            unknown += rank_of(ranks, slots.tokens[start + i]) < FIRST_RANK;
        if (unknown >= probe_prefix(rule, sizes[r]))
            sizes[r] = 0;
    }
}
