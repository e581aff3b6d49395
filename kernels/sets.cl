/* Turns each record's token slots into a sorted set.
 *
 * A team of TEAM work-items takes a record and compares all its tokens with each other, a vector at
 * a time. That has no branch that depends on the data, and beats a sort up to LONG_RECORD slots.
 * The host sorts longer records with the radix sort, and the *_long kernels finish them. The token
 * arrays are padded. */

#if GROUP == 1
#define LANES 16
#define LANE_NUMBERS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define LOAD_LANES(p) vload16(0, p)
#define STORE_LANES(v, p) vstore16(v, 0, p)
#define SIGNED_LANES(v) as_int16((v)&INT_MAX)
typedef uint16 token_lanes;
typedef int16 count_lanes;
#else
#define LANES 4
#define LANE_NUMBERS (int4)(0, 1, 2, 3)
#define LOAD_LANES(p) vload4(0, p)
#define STORE_LANES(v, p) vstore4(v, 0, p)
#define SIGNED_LANES(v) as_int4((v)&INT_MAX)
typedef uint4 token_lanes;
typedef int4 count_lanes;
#endif

/* CPUs compare signed vectors in one step. Tokens keep their order, and NONE stays last. */
#define SIGNED(token) (int)((token)&INT_MAX)

/* What find_repeats writes for a token that its record has had `earlier` times before. */
INLINE u32 repeat_mark(u32 token, u32 earlier, u32 multiset)
{
    return multiset ? earlier : token | (earlier ? NONE : 0);
}

/* For a set, `marks` gets the tokens with NONE for each repeat. For a multiset, it gets the number
 * of each repeat. Adds each record's size to the zeroed `sizes`. */
KERNEL find_repeats(RANGE, GLOBAL const u32 *tokens, GLOBAL const u32 *slot_starts, u32 multiset,
                    GLOBAL u32 *marks, GLOBAL u32 *sizes)
{
    LOCATE4(tokens, slot_starts, marks, sizes);
    FOR_EACH (item) {
        u32 r = item / TEAM;
        u32 start = slot_starts[r];
        u32 slots = slot_starts[r + 1] - start;
        if (slots > LONG_RECORD)
            continue;
        GLOBAL const u32 *record = tokens + start;
        u32 size = 0;
        for (u32 base = item % TEAM * LANES; base < slots; base += TEAM * LANES) {
            token_lanes mine = LOAD_LANES(record + base);
            count_lanes earlier = 0;
            u32 live = min(slots - base, (u32)LANES);
            for (u32 i = 0; i < base; i++)
                earlier -= mine == record[i];
            for (u32 i = 0; i < live; i++)
                earlier -= (mine == record[base + i]) & (LANE_NUMBERS > (int)i);
#if GROUP == 1
            /* Whole vectors may spill over into a record that this work-item takes next. */
            if (!multiset && start + base + LANES <= slot_starts[to]) {
                vstore16(mine | as_uint16(earlier > 0), 0, marks + start + base);
                for (u32 i = 0; i < LANES; i++)
                    size += (i < live) & (marks[start + base + i] != NONE);
                continue;
            }
#endif
            int counts[LANES];
            STORE_LANES(earlier, counts);
#if GROUP > 1
#pragma unroll
            for (u32 i = 0; i < LANES; i++)
                if (i < live)
#else
            for (u32 i = 0; i < live; i++)
#endif
                {
                    u32 token = record[base + i];
                    u32 mark = repeat_mark(token, counts[i], multiset);
                    marks[start + base + i] = mark;
                    size += (token | mark) != NONE;
                }
        }
        if (TEAM == 1)
            sizes[r] = size;
        else if (size)
            atomic_add(&sizes[r], size);
    }
}

/* Writes each record's block key to its slots. A record without a key becomes empty. */
KERNEL spread_keys(RANGE, GLOBAL const u32 *keys, GLOBAL const u32 *slot_starts, GLOBAL u32 *tags,
                   GLOBAL u32 *sizes)
{
    LOCATE4(keys, slot_starts, tags, sizes);
    FOR_EACH (item) {
        u32 r = item / TEAM;
        u32 key = keys[r];
        for (u32 i = slot_starts[r] + item % TEAM, end = slot_starts[r + 1]; i < end; i += TEAM)
            tags[i] = key;
        if (key == NONE && item % TEAM == 0)
            sizes[r] = 0;
    }
}

INLINE void raise_to(GLOBAL u32 *word, u32 value)
{
    if (value > PEEK(word))
        atomic_max(word, value);
}

KERNEL find_largest(RANGE, GLOBAL const u32 *sizes, GLOBAL u32 *status)
{
    LOCATE2(sizes, status);
    u32 largest = 0;
    FOR_EACH (r)
        largest = max(largest, sizes[r]);
    raise_to(&status[STATUS_LARGEST], largest);
}

/* Takes the sorted sizes. Writes the quads that each set needs, and STATUS_EMPTY unless it is 0. */
KERNEL count_quads(RANGE, GLOBAL const u32 *sizes, u32 records, GLOBAL u32 *quads,
                   GLOBAL u32 *status)
{
    LOCATE3(sizes, quads, status);
    FOR_EACH (k) {
        quads[k] = (sizes[k] + 3) / 4;
        if (sizes[k] == 0 && (k + 1 == records || sizes[k + 1] != 0))
            status[STATUS_EMPTY] = k + 1;
    }
}

/* Writes the distinct tokens of record r, rising, from quad_starts[places[r]] in `sets`. */
KERNEL sort_sets(RANGE, GLOBAL const u32 *tokens, GLOBAL const u32 *slot_starts,
                 GLOBAL const u32 *places, GLOBAL const u32 *sizes, GLOBAL const u32 *quad_starts,
                 GLOBAL u32 *sets)
{
    LOCATE6(tokens, slot_starts, places, sizes, quad_starts, sets);
    FOR_EACH (item) {
        u32 r = item / TEAM;
        u32 k = places[r];
        u32 slots = slot_starts[r + 1] - slot_starts[r];
        GLOBAL const u32 *record = tokens + slot_starts[r];
        GLOBAL u32 *set = sets + (size_t)quad_starts[k] * 4;
        if (item % TEAM == 0)
            for (u32 i = sizes[k]; i % 4; i++)
                set[i] = NONE;
        if (slots > LONG_RECORD)
            continue;
        for (u32 base = item % TEAM * LANES; base < slots; base += TEAM * LANES) {
            count_lanes mine = SIGNED_LANES(LOAD_LANES(record + base));
            count_lanes smaller = 0;
            for (u32 i = 0; i < slots; i++)
                smaller -= mine > SIGNED(record[i]);
            int ranks[LANES];
            STORE_LANES(smaller, ranks);
#if GROUP > 1
#pragma unroll
            for (u32 i = 0; i < LANES; i++)
                if (base + i < slots)
#else
            for (u32 i = 0; i < min(slots - base, (u32)LANES); i++)
#endif
                    if (record[base + i] != NONE)
                        set[ranks[i]] = record[base + i];
        }
    }
}

/* The slots of each long record, and 0 for the others. Its scan is `long_starts`. Writes
 * STATUS_LONGEST too. */
KERNEL count_long(RANGE, GLOBAL const u32 *slot_starts, GLOBAL u32 *counts, GLOBAL u32 *status)
{
    LOCATE3(slot_starts, counts, status);
    u32 longest = 0;
    FOR_EACH (r) {
        u32 slots = slot_starts[r + 1] - slot_starts[r];
        counts[r] = slots > LONG_RECORD ? slots : 0;
        longest = max(longest, slots);
    }
    raise_to(&status[STATUS_LONGEST], longest);
}

/* Lists the long records' tokens, each with its record. */
KERNEL list_long(RANGE, GLOBAL const u32 *tokens, GLOBAL const u32 *slot_starts,
                 GLOBAL const u32 *long_starts, u32 records, GLOBAL u32 *listed, GLOBAL u32 *owners)
{
    LOCATE5(tokens, slot_starts, long_starts, listed, owners);
    u32 r = 0;
    FOR_EACH (i) {
        r = lower_bound_from(long_starts, r, records, i + 1) - 1;
        listed[i] = tokens[slot_starts[r] + i - long_starts[r]];
        owners[i] = r;
    }
}

/* That list, sorted by record and then token. */
#define LONG_LIST GLOBAL const u32 *listed, GLOBAL const u32 *owners, GLOBAL const u32 *long_starts

/* find_repeats for long records. It leaves their tokens sorted. */
KERNEL find_repeats_long(RANGE, LONG_LIST, GLOBAL const u32 *slot_starts, u32 multiset,
                         GLOBAL u32 *tokens, GLOBAL u32 *marks, GLOBAL u32 *sizes)
{
    LOCATE7(listed, owners, long_starts, slot_starts, tokens, marks, sizes);
    FOR_EACH (i) {
        u32 r = owners[i];
        u32 token = listed[i];
        u32 start = long_starts[r];
        u32 earlier = i > start && listed[i - 1] == token;
        if (earlier && multiset)
            earlier = i - lower_bound(listed, start, i, token);
        u32 mark = repeat_mark(token, earlier, multiset);
        tokens[slot_starts[r] + i - start] = token;
        marks[slot_starts[r] + i - start] = mark;
        if ((token | mark) != NONE)
            atomic_inc(&sizes[r]);
    }
}

/* sort_sets for long records. */
KERNEL sort_sets_long(RANGE, LONG_LIST, GLOBAL const u32 *places, GLOBAL const u32 *quad_starts,
                      GLOBAL u32 *sets)
{
    LOCATE6(listed, owners, long_starts, places, quad_starts, sets);
    FOR_EACH (i) {
        u32 r = owners[i];
        if (listed[i] != NONE)
            sets[(size_t)quad_starts[places[r]] * 4 + i - long_starts[r]] = listed[i];
    }
}
