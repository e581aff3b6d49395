/* Turns verified candidates into matches, and helps to sort those. Work is shared by rows of
 * output, so one pair of much-copied sets spreads over the device. */

/* Takes `count` verdicts, with their rows scanned. Writes the row first_row + i to
 * matches[place + i]. With KEEP_SETS a match names two sets. Otherwise it names two records, the
 * lower first: those of set s are in `members` from member_starts[s]. */
KERNEL expand(RANGE, GLOBAL const struct set *sets, GLOBAL const uint2 *candidates,
              GLOBAL const u32 *overlaps, GLOBAL const u64 *row_starts, u32 count, u64 first_row,
              u32 keep, GLOBAL const u32 *member_starts, GLOBAL const u32 *members, u32 place,
              GLOBAL struct match *matches)
{
    LOCATE7(sets, candidates, overlaps, row_starts, member_starts, members, matches);
    u32 k = 0;
    FOR_EACH (i) {
        k = lower_bound64_from(row_starts, k, count, first_row + i + 1) - 1;
        uint2 pair = candidates[k];
        uint2 sizes = (uint2)(sets[pair.x].size, sets[pair.y].size);
        if (keep == KEEP_RECORDS) {
            u64 row = first_row + i - row_starts[k];
            u32 copies = sets[pair.x].records & ~SET_SIDE;
            u32 x = (u32)(row % copies);
            u32 y = (u32)(row / copies);
            /* Within one set, record x meets the one y + 1 places further round the circle. */
            if (pair.x == pair.y)
                y = (x + y + 1) % copies;
            pair = (uint2)(members[member_starts[pair.x] + x], members[member_starts[pair.y] + y]);
            if (pair.x > pair.y) {
                pair = pair.yx;
                sizes = sizes.yx;
            }
        }
        struct match match = {pair.x, pair.y, overlaps[k], sizes.x, sizes.y};
        matches[place + i] = match;
    }
}

KERNEL list_rights(RANGE, GLOBAL const struct match *matches, GLOBAL u32 *keys)
{
    LOCATE2(matches, keys);
    FOR_EACH (i)
        keys[i] = matches[i].right;
}

KERNEL list_lefts(RANGE, GLOBAL const struct match *matches, GLOBAL const u32 *order,
                  GLOBAL u32 *keys)
{
    LOCATE3(matches, order, keys);
    FOR_EACH (i)
        keys[i] = matches[order[i]].left;
}

KERNEL gather_matches(RANGE, GLOBAL const struct match *matches, GLOBAL const u32 *order,
                      GLOBAL struct match *out)
{
    LOCATE3(matches, order, out);
    FOR_EACH (i)
        out[i] = matches[order[i]];
}
