/* find_repeats and sort_sets for CPUs; see sets.cl. */
#include "corpus/windows.cl"

#if GROUP == 1

#define RECENT_BITS 12
#define LANES 16U

/* A token is sought in its record only if that has had one with the same hash. */
KERNEL find_repeats(RANGE, struct slots in, OPTIONAL GLOBAL u32 *repeats, GLOBAL u32 *sizes)
{
    u32 recent[1 << RECENT_BITS] = {0}; /* by hash, one past the last slot */
    FOR_EACH_GROUP (window) {
        uint2 records = records_in(in, window);
        for (u32 r = records.x; r < records.y; r++) {
            u32 start = in.starts[r];
            u32 end = in.starts[r + 1];
            if (end - start > LONG_RECORD)
                continue;
            u32 size = 0;
            for (u32 i = start; i < end; i++) {
                u32 token = in.tokens[i];
                u32 *seen = &recent[token * 0x9E3779B1U >> (32 - RECENT_BITS)];
                u32 earlier = 0;
                if (*seen > start && !repeats && in.tokens[*seen - 1] == token)
                    earlier = 1;
                else if (*seen > start)
                    for (u32 j = start; j < *seen; j++)
                        earlier += in.tokens[j] == token;
                if (repeats)
                    repeats[i] = earlier;
                if (earlier && !repeats) {
                    in.tokens[i] = NONE;
                } else {
                    *seen = i + 1;
                    size += token != NONE;
                }
            }
            sizes[r] = size;
        }
    }
}

/* A token's place is the number of smaller ones, which is counted for two vectors at a time. That
 * has no branch that depends on the data, and beats a sort up to LONG_RECORD slots. */
INLINE void sort_record(const u32 *record, u32 slots, GLOBAL const u32 *repeats, u32 size,
                        GLOBAL uint4 *quads)
{
    u32 places[LONG_RECORD + 2 * LANES];
    for (u32 base = 0; base < slots; base += 2 * LANES) {
        uint16 low = vload16(0, record + base) & INT_MAX;
        uint16 high = vload16(1, record + base) & INT_MAX;
        /* A slot without a token counts as smaller than all, and lands after the last. */
        uint16 low_places = size - slots;
        uint16 high_places = size - slots;
#pragma unroll 2
        for (u32 i = 0; i < slots; i++) {
            low_places += (record[i] - low) >> 31;
            high_places += (record[i] - high) >> 31;
        }
        vstore16(low_places, 0, places + base);
        vstore16(high_places, 1, places + base);
    }
    for (u32 i = 0; repeats && i < slots; i++)
        places[i] = min(places[i] + repeats[i], size);
    u32 set[LONG_RECORD + 4];
    vstore4((uint4)NONE, 0, set + size);
    for (u32 i = 0; i < slots; i++)
        set[places[i]] = record[i];
    for (u32 quad = 0; quad < (size + 3) / 4; quad++)
        quads[quad] = vload4(quad, set);
}

KERNEL sort_sets(RANGE, struct slots in, OPTIONAL GLOBAL const u32 *repeats,
                 GLOBAL const u32 *places, GLOBAL const u32 *ranks, u32 end_rank,
                 struct sorted_records sorted)
{
    u32 record[LONG_RECORD + 2 * LANES] = {0};
    FOR_EACH_GROUP (window) {
        uint2 records = records_in(in, window);
        for (u32 r = records.x; r < records.y; r++) {
            u32 start = in.starts[r];
            u32 slots = in.starts[r + 1] - start;
            u32 k = places[r];
            if (slots > LONG_RECORD)
                pad_set(sorted, k);
            if (slots > LONG_RECORD || sorted.sizes[k] == 0)
                continue;
            for (u32 i = 0; i < slots; i++)
                record[i] = rank_of(ranks, in.tokens[start + i]);
            sort_record(record, slots, repeats ? repeats + start : 0, sorted.sizes[k],
                        sorted.quads + sorted.quad_starts[k]);
        }
    }
}

#endif
