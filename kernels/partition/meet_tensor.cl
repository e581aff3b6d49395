/* meet_far for NVIDIA's tensor cores. A warp has the 32 rows of a block, and passes over all steps
 * in which no folds are close.
 *
 * Two folds are close if the bits that they have in common reach the sum of their *needs*. A
 * column's *mark* is its fold with 32 bits less its need set in the last word, where a row has all
 * set. Each row's sums start that much and its own need below zero, so only their signs matter. */
#include "partition/meet.cl"
#include "primitives/tensor.cl"

#define STEPS (MARKS_AHEAD / STEP)

/* Twice the need, as a fraction. */
INLINE int double_need(uint4 fold)
{
    uint4 bits = popcount(fold);
    return (int)((bits.x + bits.y + bits.z) << FRACTION_BITS) - (int)fold.w;
}

/* The need is rounded down, and to at most 32. With one below zero, a column is close to every row.
 */
KERNEL mark_columns(RANGE, struct round round, GLOBAL uint4 *marks)
{
    FOR_EACH (i) {
        if (!is_far(round, i))
            continue;
        uint4 fold = round.folds[i];
        int need = double_need(fold) >> (FRACTION_BITS + 1);
        marks[i] = need < 0 ? (uint4)~0U : (uint4)(fold.xyz, need < 32 ? ~0U >> need : 0);
    }
}

/* A lane's quarter of rows LANE / 4 and each 8 further on, and where their sums start. */
struct quarters {
    u32 bits[4];
    int sums[4];
};

INLINE struct quarters load_quarters(struct round round, u32 first_row)
{
    struct quarters rows;
#pragma unroll
    for (u32 r = 0; r < 4; r++) {
        uint4 fold = round.folds[min(first_row + LANE / 4 + 8 * r, round.count - 1)];
        rows.bits[r] = LANE % 4 == 0   ? fold.x
                       : LANE % 4 == 1 ? fold.y
                       : LANE % 4 == 2 ? fold.z
                                       : ~0U;
        rows.sums[r] = (-double_need(fold) >> (FRACTION_BITS + 1)) - 32;
    }
    return rows;
}

/* The first step from `column` on with a close pair, or else `end`. Only `live` rows count.
 * A column that no row has is unmarked, and at worst stops it early. */
INLINE u32 pass_over(struct quarters rows, u32 live, GLOBAL const u32 *marks, u32 column, u32 end)
{
#pragma unroll
    for (u32 r = 0; r < 4; r++)
        rows.sums[r] = live >> (LANE / 4 + 8 * r) & 1 ? rows.sums[r] : INT_MIN;
    int4 upper = (int4)((int2)rows.sums[0], (int2)rows.sums[1]);
    int4 lower = (int4)((int2)rows.sums[2], (int2)rows.sums[3]);
    for (marks += 4 * (size_t)column + LANE; column < end;
         column += MARKS_AHEAD, marks += 4 * MARKS_AHEAD) {
        u32 words[STEPS];
        int signs[STEPS];
        int all = -1;
#pragma unroll
        for (u32 s = 0; s < STEPS; s++)
            words[s] = marks[4 * STEP * s];
#pragma unroll
        for (u32 s = 0; s < STEPS; s++) {
            int4 x = multiply_128(rows.bits[0], rows.bits[1], words[s], upper);
            int4 y = multiply_128(rows.bits[2], rows.bits[3], words[s], lower);
            signs[s] = x.x & x.y & x.z & x.w & y.x & y.y & y.z & y.w;
            all &= signs[s];
        }
        if (!ballot(all >= 0))
            continue;
        u32 step = STEPS;
#pragma unroll
        for (u32 s = STEPS; s-- > 0;)
            step = signs[s] >= 0 ? s : step;
        return min(column + STEP * warp_min(step), end);
    }
    return end;
}

/* A warp takes the spans whose first items are in the range. */
KERNEL meet_far_tensor(RANGE, struct round round, struct spans spans, GLOBAL const u32 *marks)
{
    LOCAL u32 sum[2];
    u64 tests = 0;
    for (u32 span = (first + 31) / 32 + GLOBAL_ID / 32; span * 32 < last;
         span += GLOBAL_SIZE / 32) {
        uint2 start = find_span(round, spans, span);
        struct quarters rows = load_quarters(round, start.x);
        struct row_cursor visit = start_visit(round, start.x + LANE, start.y);
        for (u32 live; (live = ballot(visit.column < visit.end)) != 0;) {
            u32 from = warp_min(visit.column < visit.end ? visit.column : NONE);
            u32 end = warp_max(visit.column == from ? visit.end : 0);
            u32 column = pass_over(rows, live, marks, from, end);
            visit.column = max(visit.column, column);
            if (visit.column < min(column + STEP, visit.end))
                meet_step(round, spans.chains, &visit);
        }
        tests += visit.tests;
    }
    add_for_group(round.tests, tests, sum);
}
