/* The entries, signatures and verification of weighted vectors, under the cosine t.
 *
 * An entry is a vector seen from one token, and its *tail* is the norm from there on. At a pair's
 * first common token, the dot product is at most that of the tails. So a prefix ends where the tail
 * falls below t times the norm, and the logarithms of two entries' shares add up to at most that of
 * t. That logarithm, in WEIGHT_LEVELS steps, is an entry's level.
 *
 * Each token flips a bit of the signature for each whole `unit` of its squared weight. So the bits
 * that differ, times the unit, are at most the squares in the two tails that the other lacks.
 *
 * Say that the common tokens make the shares u and v of the squared norms A >= B. A match has
 * uv >= t^2, and so Au + Bv >= cA + cB - (1 - c) max(t^2 A - B, 0), where c = 2t^2 / (1 + t^2). And
 * B is at least t^2 A less E, which is what repeats add to the squares of A's tail. That bounds the
 * lacking squares by a *slack* for each entry: tail^2 - cA + (1 - c) min(E, t^2 A). */
#include "measure/estimate.cl"
#include "primitives/wide.cl"
#include "search/sampling.cl"

#define MOST_SLACK 0x1P22F /* is above any negative one, and both leave room for the level */

INLINE float least_cosine(struct rule rule)
{
    return max(estimate_threshold(rule) * ROUNDING_MARGIN, 0x1P-60F);
}

/* As count_entries. */
KERNEL count_weighted_entries(RANGE, struct set_listing listing, struct vectors vectors,
                              struct rule rule)
{
    FOR_EACH (i) {
        u32 s = listed_set(listing, i);
        float least = least_cosine(rule) * vectors.squares[s].value;
        u32 low = vectors.starts[s];
        for (u32 high = is_listed(listing, s) ? vectors.starts[s + 1] : low; low < high;) {
            u32 middle = low + (high - low) / 2;
            if (vectors.tails[middle] >= least)
                low = middle + 1;
            else
                high = middle;
        }
        listing.starts[i] = min(low - vectors.starts[s], listing.shape.dense ? 1 : NONE);
    }
}

/* As list_entries. An entry's mark is its slack above its level. */
KERNEL list_weighted_entries(RANGE, struct set_listing listing, struct vectors vectors,
                             struct rule rule, u32 first_token, u32 rest, GLOBAL u32 *keys,
                             GLOBAL u32 *owners, GLOBAL u32 *marks)
{
    float t = least_cosine(rule);
    float c = 2 * t * t / (1 + t * t);
    float steps = (WEIGHT_LEVELS - 1) / -log2(t * ROUNDING_MARGIN);
    FOR_EACH (owner) {
        u32 start = listing.starts[owner];
        u32 count = listing.starts[owner + 1] - start;
        if (count == 0)
            continue;
        u32 s = listed_set(listing, owner);
        float norm = vectors.squares[s].value;
        u32 head = vectors.starts[s];
        struct amount repeats = {0, 0, 0};
        ROLLED
        for (u32 i = vectors.starts[s + 1] - head; i-- > 0;) {
            u32 at = head + i;
            u64 copies = vectors.counts[at];
            if (copies > 1) {
                u64 weight = vectors.weights[vectors.tokens[at]];
                add_product(&repeats, (copies - 1) * weight, (copies + 1) * weight);
            }
            if (i >= count)
                continue;
            float tail = vectors.tails[at];
            u32 level = min((u32)(log2(max(norm / tail, 1.0F)) * steps), WEIGHT_LEVELS - 1U);
            float squares = tail * tail / ROUNDING_MARGIN - c * norm * norm +
                            (1 - c) * min(amount_float(repeats), t * t * norm * norm);
            /* Two numbers that are rounded to the nearest add up to at least their sum's floor. */
            float slack = squares / (float)listing.shape.unit + 0.5F;
            bool indexed = level < WEIGHT_LEVELS / 2 || listing.shape.grouped;
            u32 bucket = vectors.tokens[at] + FIRST_RANK - first_token;
            keys[start + i] = (indexed ? 0 : rest) + (listing.shape.dense ? 0 : bucket);
            marks[start + i] =
                (u32)(int)floor(clamp(slack, -MOST_SLACK / 2, MOST_SLACK)) * WEIGHT_LEVELS + level;
            owners[start + i] = owner;
        }
    }
}

/* Keys that order entries by block, once they are in `order`. */
KERNEL list_entry_blocks(RANGE, struct set_listing listing, GLOBAL const u32 *order,
                         GLOBAL const u32 *owners, GLOBAL u32 *keys)
{
    FOR_EACH (e)
        keys[e] = listing.sets.blocks[owners[order[e]]];
}

/* `scale` is a little below 1 / unit. */
INLINE void flip_weight(u64 *signature, u32 words, struct vectors vectors, u32 at, float scale)
{
    u32 token = vectors.tokens[at];
    float weight = (float)vectors.weights[token];
    u32 hash = mix_bits(token);
    u64 run = (1UL << (u32)min(weight * weight * scale, 63.0F)) - 1;
    flip_bits(signature, words, hash / 64, rotate(run, (u64)hash));
}

/* As sign_entries, with signatures of 2^width words. */
KERNEL sign_vectors(RANGE, struct set_listing listing, struct vectors vectors,
                    GLOBAL const u32 *places, u32 width, GLOBAL u64 *signatures)
{
    float scale = ROUNDING_MARGIN / (float)listing.shape.unit;
    FOR_EACH (owner) {
        u32 start = listing.starts[owner];
        u32 count = listing.starts[owner + 1] - start;
        u32 s = listed_set(listing, owner);
        u32 head = vectors.starts[s];
        u64 signature[MAX_WORDS] = {0};
        ROLLED
        for (u32 i = count ? vectors.starts[s + 1] - head : 0; i-- > 0;) {
            flip_weight(signature, 1U << width, vectors, head + i, scale);
            if (i < count)
                store_signature(signature, width, signatures, places[start + i]);
        }
    }
}

/* As sample_tiles. Verifying a vector reads three arrays. */
KERNEL sample_vectors(RANGE, struct tiles tiles, struct vectors row_vectors, struct entries rows,
                      struct vectors column_vectors, struct entries columns, u32 unit,
                      GLOBAL u32 *counters)
{
    FOR_EACH (sample) {
        uint2 test = sampled_test(tiles, sample, counters);
        if (test.x == NONE)
            continue;
        uint2 x = vload2(0, row_vectors.starts + rows.sets[test.x]);
        uint2 y = vload2(0, column_vectors.starts + columns.sets[test.y]);
        u32 size = max(x.y - x.x, y.y - y.x);
        u64 difference[MAX_WORDS] = {0};
        ROLLED
        for (u32 at = x.x + rows.remaining[test.x]; at < x.y && size <= SAMPLE_TOKENS; at++)
            flip_weight(difference, MAX_WORDS, row_vectors, at, ROUNDING_MARGIN / (float)unit);
        ROLLED
        for (u32 at = y.x + columns.remaining[test.y]; at < y.y && size <= SAMPLE_TOKENS; at++)
            flip_weight(difference, MAX_WORDS, column_vectors, at, ROUNDING_MARGIN / (float)unit);
        count_survivors(difference, rows.slacks[test.x].x + columns.slacks[test.y].y, 3 * size,
                        counters);
    }
}

/* The dot product of the tokens from `at` up to `end`, or 0 once it cannot reach `least`. */
INLINE struct amount dot_product(struct vectors x, struct vectors y, uint2 at, uint2 end,
                                 float least)
{
    struct amount dot = {0, 0, 0};
    ROLLED
    while (at.x < end.x && at.y < end.y) {
        u32 mine = x.tokens[at.x];
        u32 theirs = y.tokens[at.y];
        if (dot.value + x.tails[at.x] * y.tails[at.y] < least)
            return (struct amount){0, 0, 0};
        if (mine == theirs) {
            u64 weight = x.weights[mine];
            add_product(&dot, weight * x.counts[at.x], weight * y.counts[at.y]);
            dot.value = amount_float(dot);
        }
        at += (uint2)(mine <= theirs, theirs <= mine);
    }
    return dot;
}

INLINE bool share_a_token(struct vectors x, struct vectors y, uint2 at, uint2 end)
{
    ROLLED
    while (at.x < end.x && at.y < end.y && x.tokens[at.x] != y.tokens[at.y])
        at += x.tokens[at.x] < y.tokens[at.y] ? (uint2)(1, 0) : (uint2)(0, 1);
    return at.x < end.x && at.y < end.y;
}

/* The dot product of two sets if it reaches `least` and they share no token before `positions`. */
INLINE struct amount first_dot(struct vectors x, struct vectors y, uint2 sets, uint2 positions,
                               float least)
{
    uint2 start = (uint2)(x.starts[sets.x], y.starts[sets.y]);
    uint2 end = (uint2)(x.starts[sets.x + 1], y.starts[sets.y + 1]);
    struct amount dot = dot_product(x, y, start + positions, end, least);
    if (dot.value < least || share_a_token(x, y, start, start + positions))
        return (struct amount){0, 0, 0};
    return dot;
}

/* As verify, but writes only the pairs and their dot products, which are 0 for most that miss. With
 * the entries' positions, a pair counts only at its first common token. */
KERNEL verify_vectors(RANGE, struct verify_side x, struct vectors x_vectors, struct verify_side y,
                      struct vectors y_vectors, OPTIONAL GLOBAL const u32 *x_positions,
                      GLOBAL const u32 *y_positions, u32 turned, struct rule rule,
                      struct skips skips, struct matches matches)
{
    FOR_EACH (k) {
        uint2 entries = matches.pairs[k];
        uint2 pair = 0;
        struct amount dot = {0, 0, 0};
        if (entries.x != NONE) {
            uint2 sets = (uint2)(x.entry_sets[entries.x], y.entry_sets[entries.y]);
            pair = sets + (uint2)(x.base, y.base);
            if (!is_skipped(skips, pair)) {
                float norms = x_vectors.squares[sets.x].value * y_vectors.squares[sets.y].value;
                uint2 positions =
                    x_positions ? (uint2)(x_positions[entries.x], y_positions[entries.y]) : 0;
                dot = first_dot(x_vectors, y_vectors, sets, positions, least_cosine(rule) * norms);
                dot.value /= norms;
            }
        }
        matches.pairs[k] = turned ? pair.yx : pair;
        matches.dots[k] = dot;
    }
}

/* Decides those exactly. Its long numbers would take the merge's registers. */
KERNEL settle_dots(RANGE, struct matches matches, struct candidates x, struct candidates y,
                   struct rule rule, GLOBAL u32 *counters)
{
    LOCAL u32 sum[2];
    struct score threshold = {rule.num, rule.den};
    u64 total = 0;
    FOR_EACH (k) {
        bool reaches = matches.dots[k].value > 0;
        if (reaches) {
            uint2 sets = matches.pairs[k] - (uint2)(x.base, y.base);
            struct weighted_score score = {matches.dots[k], x.squares[sets.x], y.squares[sets.y]};
            reaches = estimate_reaches(score, threshold);
            total += reaches ? (u64)x.sets[sets.x].records * y.sets[sets.y].records : 0;
        }
        if (matches.overlaps)
            matches.overlaps[k] = reaches;
    }
    add_for_group(counters + COUNT_PAIRS, total, sum);
}
