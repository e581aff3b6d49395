/* find_repeats and sort_sets for CPUs; see sets.cl. All of a record's tokens are compared with each
 * other, a vector at a time. That has no branch that depends on the data, and beats a sort up to
 * LONG_RECORD slots. */
#include "corpus/windows.cl"

#if GROUP == 1

#define LANES 16U
#define LANE_NUMBERS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

/* Whole vectors may spill over into the records up to slot `end`. Returns the record's size. */
INLINE u32 mark_record(GLOBAL const u32 *record, u32 slots, u32 end, bool multiset,
                       GLOBAL u32 *marks)
{
    u32 size = 0;
    for (u32 base = 0; base < slots; base += LANES) {
        u32 live = min(slots - base, LANES);
        bool spills = base + LANES <= end;
        u32 last_few[LANES];
        for (u32 i = 0; !spills && i < LANES; i++)
            last_few[i] = i < live ? record[base + i] : NONE;
        uint16 mine = spills ? vload16(0, record + base) : vload16(0, last_few);
        int16 earlier = 0;
        for (u32 i = 0; i < base; i++)
            earlier -= mine == record[i];
        for (u32 i = 0; i < live; i++)
            earlier -= (mine == record[base + i]) & (LANE_NUMBERS > (int)i);
        if (!multiset && spills) {
            vstore16(mine | as_uint16((earlier > 0) & (LANE_NUMBERS < (int)live)), 0, marks + base);
            for (u32 i = 0; i < LANES; i++)
                size += (i < live) & (marks[base + i] != NONE);
            continue;
        }
        int counts[LANES];
        vstore16(earlier, 0, counts);
        for (u32 i = 0; i < live; i++) {
            u32 token = record[base + i];
            u32 mark = multiset ? counts[i] : token | (counts[i] ? NONE : 0);
            marks[base + i] = mark;
            size += (token | mark) != NONE;
        }
    }
    return size;
}

KERNEL find_repeats(RANGE, struct slots in, OPTIONAL GLOBAL u32 *repeats, GLOBAL u32 *sizes)
{
    FOR_EACH_GROUP (window) {
        uint2 records = records_in(in, window);
        for (u32 r = records.x; r < records.y; r++) {
            u32 start = in.starts[r];
            u32 slots = in.starts[r + 1] - start;
            if (slots <= LONG_RECORD)
                sizes[r] = mark_record(in.tokens + start, slots, in.starts[records.y] - start,
                                       repeats != 0, (repeats ? repeats : in.tokens) + start);
        }
    }
}

/* Vectors are compared in one step if they are signed. Tokens keep their order, and NONE stays
 * last. */
INLINE void sort_record(GLOBAL const u32 *record, u32 slots, GLOBAL const u32 *repeats,
                        GLOBAL u32 *set)
{
    for (u32 base = 0; base < slots; base += LANES) {
        int16 mine = as_int16(vload16(0, record + base) & INT_MAX);
        int16 smaller = 0;
        for (u32 i = 0; i < slots; i++)
            smaller -= mine > (int)(record[i] & INT_MAX);
        if (repeats)
            smaller += as_int16(vload16(0, repeats + base) & INT_MAX);
        int places[LANES];
        vstore16(smaller, 0, places);
        for (u32 i = 0; i < min(slots - base, LANES); i++)
            if (record[base + i] != NONE)
                set[places[i]] = record[base + i];
    }
}

KERNEL sort_sets(RANGE, struct slots in, OPTIONAL GLOBAL const u32 *repeats,
                 GLOBAL const u32 *places, u32 end_rank, struct sorted_records sorted)
{
    FOR_EACH_GROUP (window) {
        uint2 records = records_in(in, window);
        for (u32 r = records.x; r < records.y; r++) {
            u32 start = in.starts[r];
            u32 slots = in.starts[r + 1] - start;
            GLOBAL u32 *set = pad_set(sorted, places[r]);
            if (slots <= LONG_RECORD && sorted.sizes[places[r]])
                sort_record(in.tokens + start, slots, repeats ? repeats + start : 0, set);
        }
    }
}

#endif
