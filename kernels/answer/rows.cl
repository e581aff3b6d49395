/* Turns matches into rows, and helps to sort those. Work is shared by rows, so one pair of
 * much-copied sets spreads over the device. */
#include "answer/layout.h"

/* Copies the true matches from `first_match` on, in any order, and counts them. */
KERNEL pack_matches(RANGE, struct matches matches, u32 first_match, struct matches packed,
                    GLOBAL u32 *count)
{
    FOR_EACH (k) {
        u32 overlap = matches.overlaps[first_match + k];
        if (overlap == 0)
            continue;
        u32 place = atomic_inc(count);
        packed.pairs[place] = matches.pairs[first_match + k];
        packed.overlaps[place] = overlap;
        if (packed.dots)
            packed.dots[place] = matches.dots[first_match + k];
        ROLLED
        for (u32 i = 0; i < matches.requirements; i++)
            packed.column_scores[place * matches.requirements + i] =
                matches.column_scores[(first_match + k) * matches.requirements + i];
    }
}

/* Writes the rows that each match from `first_match` is worth. */
KERNEL count_rows(RANGE, struct matches matches, u32 first_match, struct set_table set_table,
                  u32 most, GLOBAL u64 *counts)
{
    FOR_EACH (k) {
        u64 count = 0;
        if (matches.overlaps[first_match + k]) {
            uint2 pair = matches.pairs[first_match + k];
            bool same = pair.x == pair.y;
            count = (u64)min(set_table.sets[pair.x].records, most) *
                        min(set_table.sets[pair.y].records - same, most) >>
                    (same && most == NONE);
        }
        counts[k] = count;
    }
}

/* Takes the scan of `count` such numbers. Writes their row first_row + i to rows[place + i]. */
KERNEL expand(RANGE, struct matches matches, u32 first_match, struct set_table set_table,
              struct expansion expansion, GLOBAL const u64 *row_starts, u32 count, u64 first_row,
              u32 place, u32 limbs, GLOBAL struct row *rows)
{
    u32 k = 0;
    FOR_EACH (i) {
        k = lower_bound64_from(row_starts, k, count, first_row + i + 1) - 1;
        u32 match = first_match + (k >> expansion.directed);
        uint2 pair = k & expansion.directed ? matches.pairs[match].yx : matches.pairs[match];
        uint2 sets = pair;
        u64 row = first_row + i - row_starts[k];
        GLOBAL const u32 *lefts = set_table.members.records + set_table.members.starts[pair.x];
        GLOBAL const u32 *rights = set_table.members.records + set_table.members.starts[pair.y];
        if (expansion.directed) {
            pair.y = rights[row];
        } else {
            u32 height = min(set_table.sets[pair.x].records, expansion.most);
            u32 y = row ? (u32)(row / height) : 0;
            u32 x = (u32)(row - (u64)y * height);
            /* Within one set, all pairs are each record with the next ones round the circle. Its
             * first partners are the first records but itself. */
            if (pair.x == pair.y)
                y = expansion.most == NONE ? (x + y + 1) % height : y + (y >= x);
            pair = (uint2)(lefts[x], rights[y]);
            sets = pair.x > pair.y ? sets.yx : sets;
            pair = pair.x > pair.y ? pair.yx : pair;
        }
        struct row out = {pair.x, pair.y, matches.overlaps[match], set_table.sets[sets.x].size,
                          set_table.sets[sets.y].size};
        ROLLED
        for (u32 limb = 0; limb < limbs; limb++) {
            if (limb + matches.requirements >= limbs) {
                struct column_score column_score =
                    matches.column_scores[(match + 1) * matches.requirements + limb - limbs];
                out.overlap = column_score.overlap;
                out.left_size = column_score.left_size;
                out.right_size = column_score.right_size;
            } else if (set_table.squares) {
                out.overlap = amount_limb(matches.dots[match], limb);
                out.left_size = amount_limb(set_table.squares[sets.x], limb);
                out.right_size = amount_limb(set_table.squares[sets.y], limb);
            }
            rows[(place + i) * limbs + limb] = out;
        }
    }
}

/* Writes the key of each row in `order`. Higher scores get lower keys. */
KERNEL list_sort_keys(RANGE, GLOBAL const struct row *rows, u32 limbs,
                      OPTIONAL GLOBAL const u32 *order, struct sort_key key, GLOBAL u32 *keys)
{
    FOR_EACH (i) {
        GLOBAL const struct row *row = rows + (order ? order[i] : i) * limbs;
        if (key.field == KEY_SCORE) {
            struct score score =
                score_of(key.measure, row->overlap, row->left_size, row->right_size);
            keys[i] = score_digits(key.measure, score, key.digits, key.from, key.to) ^
                      NONE >> (32 - (key.to - key.from));
        } else {
            keys[i] = key.field == KEY_LEFT ? row->left : row->right;
        }
    }
}

/* Writes the rows in `order`; with `places`, the scan of flag_leading, only the flagged ones. */
KERNEL gather_rows(RANGE, GLOBAL const struct row *rows, u32 limbs, GLOBAL const u32 *order,
                   OPTIONAL GLOBAL const u32 *places, GLOBAL struct row *out)
{
    FOR_EACH (i) {
        if (places && places[i] == places[i + 1])
            continue;
        ROLLED
        for (u32 limb = 0; limb < limbs; limb++)
            out[(places ? places[i] : i) * limbs + limb] = rows[order[i] * limbs + limb];
    }
}
