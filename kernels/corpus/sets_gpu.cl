/* find_repeats and sort_sets for GPUs; see sets.cl. A group takes a window, a batch of records at a
 * time, and its items take the batch's slots in turn. Each record has as many *bins* in local
 * memory as slots, and a token is compared only with those of its own bin. */
#include "corpus/windows.cl"
#include "primitives/tree.cl"

#if GROUP > 1

#define TURNS ((LONG_RECORD + GROUP - 1) / GROUP)
#define END_OF_CHAIN 0xFFFF

/* Up to GROUP records, with up to LONG_RECORD slots. A long record is alone, and has none here. */
struct record_batch {
    u32 records;
    u32 base; /* their first slot */
    u32 slots;
};

/* How many of the first `count` records start at or before `slot`, less one. */
INLINE u32 record_in_batch(LOCAL const u32 *starts, u32 count, u32 slot)
{
    u32 r = 0;
    ROLLED
    for (; count > 1; count -= count / 2)
        r += starts[r + count / 2] <= slot ? count / 2 : 0;
    return r;
}

/* Takes the first of `records`. Writes where each starts in the batch, and each slot's owner. */
INLINE struct record_batch next_batch(struct slots in, uint2 records, LOCAL u32 *starts,
                                      LOCAL u8 *owners)
{
    u32 base = in.starts[records.x];
    starts[LOCAL_ID + 1] = in.starts[min(records.x + LOCAL_ID + 1, records.y)] - base;
    if (LOCAL_ID == 0)
        starts[0] = 0;
    SYNC();
    u32 count = record_in_batch(starts, min(records.y - records.x, (u32)GROUP) + 1, LONG_RECORD);
    u32 stop = min((LOCAL_ID + 1) * TURNS, starts[count]);
    u32 r = record_in_batch(starts, count, LOCAL_ID * TURNS);
    ROLLED
    for (u32 i = LOCAL_ID * TURNS; i < stop; r++) {
        u32 end = min(starts[r + 1], stop);
#pragma unroll
        for (u32 t = 0; t < TURNS; t++)
            if (i + t < end)
                owners[i + t] = (u8)r;
        i = end;
    }
    SYNC();
    return (struct record_batch){max(count, 1U), base, starts[count]};
}

#define FOR_SLOTS(i, batch)                                                                        \
    ROLLED                                                                                         \
    for (u32 i = LOCAL_ID; i < (batch).slots; i += GROUP)

/* Copies the batch's ids, or their `ranks`, with several loads at a time. */
INLINE void load_batch(struct slots in, struct record_batch batch, GLOBAL const u32 *ranks,
                       LOCAL u32 *tokens)
{
#pragma unroll
    for (u32 t = 0; t < TURNS; t++) {
        u32 i = t * GROUP + LOCAL_ID;
        u32 id = i < batch.slots ? in.tokens[batch.base + i] : NONE;
        tokens[i] = ranks ? rank_of(ranks, id) : id;
    }
}

/* `start` is where the record starts, before the next one's. */
INLINE u32 hashed_bin(u32 id, LOCAL const u32 *start)
{
    return start[0] + scale_bits(id * 0x9E3779B1U, start[1] - start[0]);
}

KERNEL find_repeats(RANGE, struct slots in, OPTIONAL GLOBAL u32 *repeats, GLOBAL u32 *sizes)
{
    LOCAL u32 starts[GROUP + 1];
    LOCAL u8 owners[TURNS * GROUP];
    LOCAL u32 dropped[GROUP];
    LOCAL u32 tokens[TURNS * GROUP];
    LOCAL u32 heads[TURNS * GROUP]; /* of each bin's chain of slots */
    LOCAL u16 links[TURNS * GROUP];
    FOR_EACH_GROUP (window) {
        for (uint2 records = records_in(in, window); records.x < records.y;) {
            dropped[LOCAL_ID] = 0;
#pragma unroll
            for (u32 t = 0; t < TURNS; t++)
                heads[t * GROUP + LOCAL_ID] = END_OF_CHAIN;
            struct record_batch batch = next_batch(in, records, starts, owners);
            load_batch(in, batch, 0, tokens);
            FOR_SLOTS (i, batch)
                if (tokens[i] != NONE)
                    links[i] =
                        (u16)atomic_xchg(&heads[hashed_bin(tokens[i], starts + owners[i])], i);
            SYNC();
            FOR_SLOTS (i, batch) {
                u32 token = tokens[i];
                u32 earlier = 0;
                ROLLED
                for (u32 j = heads[hashed_bin(token, starts + owners[i])]; j != END_OF_CHAIN;
                     j = links[j])
                    earlier += (tokens[j] == token) & (j < i);
                if (repeats)
                    repeats[batch.base + i] = earlier;
                else if (earlier)
                    in.tokens[batch.base + i] = token = NONE;
                if (token == NONE)
                    atomic_inc(&dropped[owners[i]]);
            }
            SYNC();
            if (LOCAL_ID < batch.records && batch.slots)
                sizes[records.x + LOCAL_ID] =
                    starts[LOCAL_ID + 1] - starts[LOCAL_ID] - dropped[LOCAL_ID];
            records.x += batch.records;
            SYNC();
        }
    }
}

/* A bin that never falls as the rank rises; NONE takes the record's last. Each halving of the
 * distance to the last rank gets as many bins, since by Zipf's law it has about as many tokens. */
INLINE u32 ranked_bin(u32 rank, u32 end_rank, LOCAL const u32 *start)
{
    u32 offset = (end_rank - FIRST_RANK) / 256 + 1;
    u32 logarithm = as_uint((float)(end_rank - rank + offset)) - as_uint((float)offset);
    u32 fraction = ~(min(logarithm, (8U << 23) - 1) << 6);
    u32 last = start[1] - start[0] - 1;
    return start[0] + (rank == NONE ? last : scale_bits(fraction, last));
}

/* Replaces each bin's count by where its tokens start. */
INLINE void scan_bins(LOCAL u32 *bins, LOCAL u32 *tree)
{
    LOCAL u32 *mine = bins + LOCAL_ID * TURNS;
    u32 sum = 0;
#pragma unroll
    for (u32 t = 0; t < TURNS; t++)
        sum += mine[t];
    sweep_up_u32(sum, tree);
    sum = sweep_down_u32(0, tree);
#pragma unroll
    for (u32 t = 0; t < TURNS; t++) {
        u32 count = mine[t];
        mine[t] = sum;
        sum += count;
    }
    SYNC();
}

/* Equal tokens are told apart by their places in a bin, so this needs no `repeats`. */
KERNEL sort_sets(RANGE, struct slots in, OPTIONAL GLOBAL const u32 *repeats,
                 GLOBAL const u32 *places, GLOBAL const u32 *ranks, u32 end_rank,
                 struct sorted_records sorted)
{
    LOCAL u32 starts[GROUP + 1];
    LOCAL u8 owners[TURNS * GROUP];
    LOCAL u32 targets[GROUP]; /* each record's first quad, or NONE if it was emptied */
    LOCAL u32 tree[GROUP];
    LOCAL u32 tokens[TURNS * GROUP];
    LOCAL u32 bins[TURNS * GROUP] __attribute__((aligned(16)));
    LOCAL u32 binned[TURNS * GROUP];
    FOR_EACH_GROUP (window) {
        for (uint2 records = records_in(in, window); records.x < records.y;) {
#pragma unroll
            for (u32 t = 0; t < TURNS; t++)
                bins[t * GROUP + LOCAL_ID] = 0;
            struct record_batch batch = next_batch(in, records, starts, owners);
            load_batch(in, batch, ranks, tokens);
            if (LOCAL_ID < batch.records) {
                u32 k = places[records.x + LOCAL_ID];
                pad_set(sorted, k);
                targets[LOCAL_ID] = sorted.sizes[k] ? sorted.quad_starts[k] : NONE;
            }
            FOR_SLOTS (i, batch)
                atomic_inc(&bins[ranked_bin(tokens[i], end_rank, starts + owners[i])]);
            SYNC();
            scan_bins(bins, tree);
            FOR_SLOTS (i, batch)
                binned[atomic_inc(&bins[ranked_bin(tokens[i], end_rank, starts + owners[i])])] =
                    tokens[i];
            SYNC();
            FOR_SLOTS (i, batch) {
                u32 token = binned[i];
                u32 r = owners[i];
                if (token != NONE && targets[r] != NONE) {
                    u32 bin = ranked_bin(token, end_rank, starts + r);
                    u32 place = bin ? bins[bin - 1] : 0;
                    ROLLED
                    for (u32 j = place, end = bins[bin]; j < end; j++)
                        place += binned[j] < token + (j < i);
                    ((GLOBAL u32 *)(sorted.quads + targets[r]))[place - starts[r]] = token;
                }
            }
            records.x += batch.records;
            SYNC();
        }
    }
}

#endif
