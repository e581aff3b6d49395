/* Counts the pairs of records in each band, and drops the matches that cannot give an example. */
#include "answer/top_k.cl"
#include "primitives/wide.cl"

/* Band i starts at floors[i]. The top-k heap ranks each band's matches by their first record. */
KERNEL count_bands(RANGE, struct matches matches, struct set_table set_table, u32 measure,
                   GLOBAL const struct score *floors, u32 bands, struct top_k top_k,
                   GLOBAL u32 *counters)
{
    LOCAL u32 counts[2 * MAX_BANDS];
    for (u32 i = LOCAL_ID; i < 2 * bands; i += GROUP)
        counts[i] = 0;
    SYNC();
    FOR_EACH (k) {
        u32 overlap = matches.overlaps[k];
        if (overlap == 0)
            continue;
        uint2 pair = matches.pairs[k];
        struct set x = set_table.sets[pair.x];
        struct set y = set_table.sets[pair.y];
        struct score score = score_of(measure, overlap, x.size, y.size);
        u32 band = set_table.squares ? overlap - 1 : 0; /* from find_weighted_bands */
        for (u32 count = bands; count > 1 && !set_table.squares; count -= count / 2)
            band += score_reaches(score, floors[band + count / 2]) ? count / 2 : 0;
        add_wide_local(counts + 2 * band, pair.x == pair.y ? (u64)x.records * (x.records - 1) / 2
                                                           : (u64)x.records * y.records);
        u32 key = ~min(first_record(set_table, pair.x), first_record(set_table, pair.y));
        if (key < PEEK(&top_k.floors[band]))
            matches.overlaps[k] = 0;
        else
            top_k_offer(top_k, band, key);
    }
    SYNC();
    for (u32 band = LOCAL_ID; band < bands; band += GROUP)
        add_wide(counters + 2 * band, (u64)counts[2 * band + 1] << 32 | counts[2 * band]);
}
