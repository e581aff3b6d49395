/* Gives ids to pairs of a token and a tag. The tag is the number of a repeat, which makes a
 * multiset a set, or a block, which keeps exported blocks apart. A place holds its pair's first
 * slot + 1. */
#include "corpus/layout.h"
#include "corpus/table.cl"

/* The pair's id, or NONE if the table is full or, with no `slot` to insert, lacks it. */
INLINE u32 find_tagged(struct taggings known, u32 token, u32 tag, u32 slot)
{
    struct table table = known.table;
    u32 place = mix_bits(mix_bits(token) + tag) & table.mask;
    for (u32 step = 1; step <= table.probes; place = (place + step++) & table.mask) {
        u32 name = slot == NONE ? table.places[place] : claim(&table.places[place], slot + 1);
        if (name == 0)
            break;
        if (known.tokens[name - 1] != token || known.tags[name - 1] != tag)
            continue;
        if (slot < name - 1)
            atomic_min(&table.places[place], slot + 1);
        return place;
    }
    return NONE;
}

/* Writes each slot's id, or NONE if its token or tag is NONE. */
KERNEL tag_tokens(RANGE, struct taggings known, GLOBAL u32 *ids, GLOBAL u32 *status)
{
    FOR_EACH (i) {
        bool paired = known.tokens[i] != NONE && known.tags[i] != NONE;
        ids[i] = paired ? find_tagged(known, known.tokens[i], known.tags[i], i) : NONE;
        if (paired && ids[i] == NONE) {
            atomic_or(&status[STATUS_TABLE_FULL], 1U);
            return;
        }
    }
}

/* Writes the reference's id, or NONE, for each id of `own`. `token_ids` has those of the tokens. */
KERNEL look_up_tagged(RANGE, struct taggings own, GLOBAL const u32 *token_ids,
                      struct taggings reference, GLOBAL u32 *ids)
{
    FOR_EACH (id) {
        u32 name = own.table.places[id];
        u32 token = name ? token_ids[own.tokens[name - 1]] : NONE;
        ids[id] = token == NONE ? NONE : find_tagged(reference, token, own.tags[name - 1], NONE);
    }
}

/* Writes each record's block to its slots. */
KERNEL spread_blocks(RANGE, GLOBAL const u32 *blocks, struct slots slots, GLOBAL u32 *tags)
{
    u32 r = 0;
    FOR_EACH (i) {
        r = lower_bound_from(slots.starts, r, slots.records, i + 1) - 1;
        tags[i] = blocks[r];
    }
}
