/* The steps of sets.cl for records of more than LONG_RECORD slots. An item is one of their slots,
 * and `long_starts` is the scan of count_long. */
#include "corpus/layout.h"
#include "corpus/table.cl"

#define AHEAD 16 /* slots; within the padding */

/* The slots of each long record, and 0 for the others. */
KERNEL count_long(RANGE, GLOBAL const u32 *slot_starts, GLOBAL u32 *counts)
{
    FOR_EACH (r) {
        u32 slots = slot_starts[r + 1] - slot_starts[r];
        counts[r] = slots > LONG_RECORD ? slots : 0;
    }
}

/* The record of a work-item's rising items. It starts zeroed. */
struct long_record {
    u32 number;
    u32 start; /* of its items */
    u32 end;
    GLOBAL u32 *tokens;
};

INLINE struct long_record find_record(u32 item, struct long_record last, struct slots slots,
                                      GLOBAL const u32 *long_starts)
{
    u32 r = lower_bound_from(long_starts, last.number, slots.records, item + 1) - 1;
    return (struct long_record){r, long_starts[r], long_starts[r + 1],
                                slots.tokens + slots.starts[r]};
}

INLINE u32 home_of(u32 token, struct long_record record)
{
    return 2 * record.start + scale_bits(token * 0x9E3779B1U, 2 * (record.end - record.start));
}

/* find_repeats for sets, in place. Each record has a table of two places a slot, in two zeroed
 * arrays: a place's token, and the complement of its first item so far. Of two items with one
 * token the later goes, so the first stays whatever their timing. */
KERNEL drop_long_repeats(RANGE, struct slots slots, GLOBAL const u32 *long_starts,
                         GLOBAL u32 *tokens, GLOBAL u32 *firsts, GLOBAL u32 *sizes)
{
    struct long_record record = {0};
    u32 size = 0;
    FOR_EACH (i) {
        if (i >= record.end) {
            if (size)
                atomic_add(&sizes[record.number], size);
            size = 0;
            record = find_record(i, record, slots, long_starts);
        }
        GLOBAL u32 *slot = &record.tokens[i - record.start];
        u32 token = PEEK(slot);
        if (token == NONE)
            continue;
        u32 place = home_of(token, record);
        FETCH(tokens + home_of(PEEK(slot + AHEAD), record));
        FETCH(firsts + home_of(PEEK(slot + AHEAD), record));
        while (claim(&tokens[place], token + 1) != token + 1)
            place = place + 1 < 2 * record.end ? place + 1 : 2 * record.start;
        u32 other = ~atomic_max(&firsts[place], ~i);
        if (other == NONE)
            size++;
        else
            atomic_xchg(&record.tokens[max(other, i) - record.start], NONE);
    }
    if (size)
        atomic_add(&sizes[record.number], size);
}

/* Lists the ids, or their `ranks`, for the radix sort, each with its record. Ranks move down by
 * `shift`, to follow the ids at once and so take fewer passes. */
KERNEL list_long(RANGE, struct slots slots, GLOBAL const u32 *long_starts,
                 OPTIONAL GLOBAL const u32 *ranks, u32 shift, GLOBAL u32 *listed,
                 GLOBAL u32 *owners)
{
    struct long_record record = {0};
    FOR_EACH (i) {
        if (i >= record.end)
            record = find_record(i, record, slots, long_starts);
        u32 token = record.tokens[i - record.start];
        token = ranks ? rank_of(ranks, token) : token;
        listed[i] = token - (token < FIRST_RANK || token == NONE ? 0 : shift);
        owners[i] = record.number;
    }
}

/* sort_sets, from the list sorted by record and then token. */
KERNEL sort_sets_long(RANGE, GLOBAL const u32 *listed, GLOBAL const u32 *owners,
                      GLOBAL const u32 *long_starts, GLOBAL const u32 *places, u32 shift,
                      struct sorted_records sorted)
{
    FOR_EACH (i) {
        u32 k = places[owners[i]];
        u32 position = i - long_starts[owners[i]];
        if (position < sorted.sizes[k])
            ((GLOBAL u32 *)(sorted.quads + sorted.quad_starts[k]))[position] =
                listed[i] + (listed[i] < FIRST_RANK - shift ? 0 : shift);
    }
}
