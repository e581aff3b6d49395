/* Finds the matches that may be among a left record's best.
 *
 * A set's top-k heap holds a key for each of its best partner records so far: the leading digits of
 * the score and, if all of those fit, then the leading bits of the record, inverted. A better
 * partner never has a lower key, so those below the floor are out.
 *
 * The rest are sorted into a list for each set, one longer than asked, since a record may be
 * on its own. Only then are they copied to the set's records. */
#include "answer/top_k.cl"

/* A partner's key without its record, and the bits that are left for that. */
struct score_key {
    u32 key;
    u32 spare;
};

INLINE u32 digit_count(struct ranking ranking, u32 size)
{
    return score_digit_count(ranking.measure, size,
                             min((u64)size * ranking.reach, (u64)MAX_SET_SIZE));
}

INLINE struct score_key make_score_key(struct ranking ranking, u32 overlap, u32 size,
                                       u32 partner_size)
{
    u32 digits = digit_count(ranking, size);
    u32 kept = min(digits, 32U);
    struct score score = score_of(ranking.measure, overlap, size, partner_size);
    struct score_key scored = {score_digits(ranking.measure, score, digits, 0, kept) << (32 - kept),
                               32 - kept};
    return scored;
}

INLINE u32 key_for(struct ranking ranking, struct score_key scored, u32 record)
{
    return scored.key | (u32)((u64)(~record << (32 - ranking.record_bits)) >> (32 - scored.spare));
}

/* The least score whose key can reach a set's floor. */
INLINE struct score floor_score(struct ranking ranking, u32 size, u32 floor)
{
    u32 kept = min(digit_count(ranking, size), 32U);
    struct score score = {floor >> (32 - kept),
                          ranking.measure == MEASURE_OVERLAP ? 1 : 1UL << kept};
    return score;
}

/* Offers the partner's records to the set. Returns whether the first of them reached its floor. */
INLINE bool offer_set(struct set_table set_table, struct ranking ranking, struct top_k top_k,
                      u32 set, u32 size, u32 partner, struct set partner_set, u32 overlap)
{
    u32 floor = PEEK(&top_k.floors[set]);
    /* Most matches end here, without a division. */
    if (!score_reaches(score_of(ranking.measure, overlap, size, partner_set.size),
                       floor_score(ranking, size, floor)) ||
        first_record(set_table, set) >= set_table.left_records)
        return false;
    struct score_key scored = make_score_key(ranking, overlap, size, partner_set.size);
    GLOBAL const u32 *records = set_table.members.records + set_table.members.starts[partner];
    /* A record is no partner of itself, and the first is the worst off for that. */
    u32 from = set == partner;
    for (u32 i = from; i < min(partner_set.records, from + top_k.depth); i++) {
        u32 key = key_for(ranking, scored, records[i]);
        if (key <= floor)
            break;
        top_k_offer(top_k, set, key);
    }
    return key_for(ranking, scored, records[0]) >= floor;
}

/* Raises the floors, and drops the matches that are below both of theirs. */
KERNEL raise_floors(RANGE, struct matches matches, struct set_table set_table,
                    struct ranking ranking, struct top_k top_k)
{
    FOR_EACH (k) {
        u32 overlap = matches.overlaps[k];
        if (overlap == 0)
            continue;
        uint2 pair = matches.pairs[k];
        struct set x = set_table.sets[pair.x];
        struct set y = set_table.sets[pair.y];
        bool kept = offer_set(set_table, ranking, top_k, pair.x, x.size, pair.y, y, overlap);
        if (pair.x != pair.y && !matches.one_way)
            kept |= offer_set(set_table, ranking, top_k, pair.y, y.size, pair.x, x, overlap);
        if (!kept)
            matches.overlaps[k] = 0;
    }
}

/* Writes the rows that each match from `first_match` is worth, with either set on the left. */
KERNEL count_top_rows(RANGE, struct matches matches, u32 first_match, struct set_table set_table,
                      struct ranking ranking, struct top_k top_k, GLOBAL u64 *counts)
{
    FOR_EACH (i) {
        u32 overlap = matches.overlaps[first_match + i / 2];
        counts[i] = 0;
        if (overlap == 0)
            continue;
        uint2 pair = matches.pairs[first_match + i / 2];
        pair = i % 2 ? pair.yx : pair;
        if ((i % 2 && (pair.x == pair.y || matches.one_way)) ||
            first_record(set_table, pair.x) >= set_table.left_records)
            continue;
        struct set set = set_table.sets[pair.x];
        struct set partner = set_table.sets[pair.y];
        GLOBAL const u32 *records = set_table.members.records + set_table.members.starts[pair.y];
        u32 floor = top_k.floors[pair.x];
        u32 most = min(partner.records, ranking.top + (pair.x == pair.y));
        counts[i] = most;
        if (floor == 0)
            continue;
        struct score_key scored = make_score_key(ranking, overlap, set.size, partner.size);
        u32 wanted = 0;
        while (wanted < most && key_for(ranking, scored, records[wanted]) >= floor)
            wanted++;
        counts[i] = wanted;
    }
}

/* Writes the floors as the search takes them. A set of the right input wants nothing. */
KERNEL publish_floors(RANGE, struct set_table set_table, struct ranking ranking, struct top_k top_k,
                      GLOBAL u32 *floors)
{
    FOR_EACH (s) {
        struct score score = floor_score(ranking, set_table.sets[s].size, top_k.floors[s]);
        u32 floor = (u32)(ranking.measure == MEASURE_OVERLAP ? score.num
                                                             : score.num * FLOOR_SCALE / score.den);
        floors[s] = first_record(set_table, s) < set_table.left_records ? floor : NONE;
    }
}

/* Flags the first `most` of each run of equal keys. */
KERNEL flag_leading(RANGE, GLOBAL const u32 *keys, u32 most, GLOBAL u32 *flags)
{
    FOR_EACH (i)
        flags[i] = i < most || keys[i - most] != keys[i];
}

/* Writes where each set's rows start and end among `count`, to the zeroed `spans`. */
KERNEL find_top_lists(RANGE, struct top_lists lists, u32 count)
{
    FOR_EACH (i) {
        u32 set = lists.rows[i * lists.limbs].left;
        if (i == 0 || lists.rows[(i - 1) * lists.limbs].left != set)
            lists.spans[2 * set] = i;
        if (i + 1 == count || lists.rows[(i + 1) * lists.limbs].left != set)
            lists.spans[2 * set + 1] = i + 1;
    }
}

/* Writes each member's record and set, in the set table's order. */
KERNEL list_holders(RANGE, struct set_table set_table, struct top_lists lists)
{
    u32 set = 0;
    FOR_EACH (i) {
        set = lower_bound_from(set_table.members.starts, set, set_table.count, i + 1) - 1;
        lists.records[i] = set_table.members.records[i];
        lists.sets[i] = set;
    }
}

/* Writes `selves`, and to `places` how many rows each member gets. */
KERNEL count_listed(RANGE, struct top_lists lists, u32 top)
{
    FOR_EACH (m) {
        u32 start = lists.spans[2 * lists.sets[m]];
        u32 length = lists.spans[2 * lists.sets[m] + 1] - start;
        u32 self = 0;
        while (self < length && lists.rows[(start + self) * lists.limbs].right != lists.records[m])
            self++;
        lists.selves[m] = self;
        lists.places[m] = min(length - (self < length), top);
    }
}

/* Takes the scan of those. Writes the row first_row + i to out[i]. */
KERNEL copy_listed(RANGE, struct top_lists lists, u64 first_row, GLOBAL struct row *out)
{
    u32 m = 0;
    FOR_EACH (i) {
        m = lower_bound64_from(lists.places, m, lists.count, first_row + i + 1) - 1;
        u32 place = (u32)(first_row + i - lists.places[m]);
        u32 row = lists.spans[2 * lists.sets[m]] + place + (place >= lists.selves[m]);
        ROLLED
        for (u32 limb = 0; limb < lists.limbs; limb++)
            out[i * lists.limbs + limb] = lists.rows[row * lists.limbs + limb];
        out[i * lists.limbs].left = lists.records[m];
    }
}
