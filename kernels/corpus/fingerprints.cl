/* Makes sketches and fingerprints; see fingerprints.h.
 *
 * By tokens, the fingerprints are a prefix, as in a prefix index. By parts: sets that differ in at
 * most d tokens agree wholly on all but d of the parts that the tokens are dealt into, so the d + 1
 * rarest parts of each have one in common (Arasu, Ganti and Kaushik, 2006). Sizes fall into
 * classes, each with its number of parts, and a pair meets in the class of its larger set.
 *
 * Any order of the elements is exact, and so is taking too many. */
#include "corpus/hashes.cl"

#define TIE_BITS (RATING_BITS - 4)
#define UNRATED 0xFFFF
#define SKETCH_WORDS 8U

/* ---- Runs of elements, of however many lists ---- */

struct walk {
    u32 list;
    u32 from; /* the list's elements in the run */
    u32 to;
    u32 stop;
    bool whole; /* so no other work-item has any */
};

/* These spare each run a search among all lists. */
KERNEL list_hints(RANGE, GLOBAL const u32 *starts, u32 lists, GLOBAL u32 *hints)
{
    u32 end = 0;
    FOR_EACH (i) {
        end = lower_bound_from(starts, end, lists, (u32)min((u64)i * HINT_SPAN + 1, (u64)NONE));
        hints[i] = end - 1;
    }
}

INLINE void walk_start(struct walk *walk, u32 item, u32 length, u32 elements)
{
    walk->to = item * length;
    walk->stop = min(walk->to + length, elements);
}

INLINE bool walk_on(struct walk *walk, GLOBAL const u32 *starts, GLOBAL const u32 *hints)
{
    walk->from = walk->to;
    if (walk->from >= walk->stop)
        return false;
    hints += walk->from / HINT_SPAN;
    walk->list =
        lower_bound_from(starts, max(walk->list, hints[0]), hints[1] + 1, walk->from + 1) - 1;
    u32 end = starts[walk->list + 1];
    walk->to = min(end, walk->stop);
    walk->whole = walk->from == starts[walk->list] && walk->to == end;
    return true;
}

INLINE void flip(GLOBAL u32 *word, u32 bits, bool alone)
{
    if (alone)
        *word ^= bits;
    else
        atomic_xor(word, bits);
}

/* ---- Elements ---- */

INLINE u32 largest_match(struct fingerprint_rule rule, u32 size)
{
    u64 largest = ((u64)size << FRACTION_BITS) / rule.least;
    return (u32)(largest < (u64)2 * MAX_SET_SIZE ? largest : (u64)2 * MAX_SET_SIZE);
}

/* The largest size of the next class. `growth` is a fraction. */
INLINE u32 next_top(u32 top, u32 growth)
{
    return top + max((u32)((u64)top * growth >> FRACTION_BITS), 1U);
}

/* A few more than are needed, so that the commonest can be left out. */
INLINE u32 part_count(struct fingerprint_rule rule, u32 top)
{
    u32 needed = most_apart(rule, top, top) + 1;
    return needed + (needed + 3) / 7;
}

/* Writes how many sketches each record takes, and the lists' needs. By parts, `starts` gets the
 * lists' lengths and `tops` their classes. */
KERNEL plan_lists(RANGE, struct fingerprint_rule rule, GLOBAL const u32 *sizes,
                  GLOBAL u32 *sketch_counts, GLOBAL u32 *starts, GLOBAL uint2 *needs,
                  OPTIONAL GLOBAL u32 *tops)
{
    struct rule jaccard = {rule.least, 1U << FRACTION_BITS, MEASURE_JACCARD, 0, 0};
    u32 growth = max(NONE / rule.least + 1 - (1U << FRACTION_BITS), 1U << (FRACTION_BITS - 3));
    FOR_EACH (r) {
        u32 size = sizes[r];
        sketch_counts[r] = 1 + wide_sketches(rule, size);
        if (!rule.by_parts) {
            needs[r] =
                size ? (uint2)(probe_prefix(jaccard, size), index_prefix(jaccard, size)) : (uint2)0;
            continue;
        }
        u32 top = 1;
        while (top < size)
            top = next_top(top, growth);
        u32 partner = largest_match(rule, size);
        u32 own = most_apart(rule, size, min(partner, top)) + 1;
        tops[2 * r] = top;
        starts[2 * r] = size ? part_count(rule, top) : 0;
        needs[2 * r] = (uint2)(own, own);
        tops[2 * r + 1] = next_top(top, growth);
        starts[2 * r + 1] = partner > top ? part_count(rule, tops[2 * r + 1]) : 0;
        needs[2 * r + 1] = (uint2)(most_apart(rule, size, partner) + 1, 0);
    }
}

/* Enters each token's hash in its record's sketch and parts, which start zeroed. */
KERNEL deal_tokens(RANGE, struct fingerprint_rule rule, struct slots slots,
                   GLOBAL const u32 *slot_hints, struct lists lists,
                   GLOBAL const u32 *sketch_starts, GLOBAL u32 *sketches)
{
    struct walk walk = {0};
    FOR_EACH (item) {
        walk_start(&walk, item, lists.length, slots.count);
        while (walk_on(&walk, slots.starts, slot_hints)) {
            u32 r = walk.list;
            GLOBAL u32 *sketch = sketches + (size_t)sketch_starts[r] * SKETCH_WORDS;
            u32 wide_words = (sketch_starts[r + 1] - sketch_starts[r] - 1) * SKETCH_WORDS;
            uint3 parts = rule.by_parts ? vload3(0, lists.starts + 2 * r) : (uint3)0;
            ROLLED
            for (u32 at = walk.from; at < walk.to; at++) {
                u32 low = slots.tokens[2 * (size_t)at];
                u32 high = slots.tokens[2 * (size_t)at + 1];
                if (high == 0)
                    continue;
                u32 bit = scale_bits(low, HEAD_WORDS * 64);
                flip(&sketch[2 + bit / 32], 1U << bit % 32, walk.whole);
                if (wide_words)
                    flip(&sketch[SKETCH_WORDS + (low / 32 & (wide_words - 1))], 1U << low % 32,
                         walk.whole);
                if (parts.y > parts.x)
                    flip(&lists.words[2 * (size_t)(parts.x + scale_bits(high, parts.y - parts.x))],
                         low, walk.whole);
                if (parts.z > parts.y)
                    flip(&lists.words[2 * (size_t)(parts.y + scale_bits(high, parts.z - parts.y))],
                         low, walk.whole);
            }
        }
    }
}

KERNEL label_sketches(RANGE, u32 first_record, GLOBAL const u32 *sizes,
                      GLOBAL const u32 *sketch_starts, GLOBAL u32 *sketches)
{
    FOR_EACH (r)
        vstore2((uint2)(first_record + r, sizes[r]), 0,
                sketches + (size_t)sketch_starts[r] * SKETCH_WORDS);
}

/* Turns each element into its key and bin, and rates it by how common those are. */
KERNEL rate_elements(RANGE, struct lists lists, OPTIONAL GLOBAL const u32 *tops,
                     OPTIONAL GLOBAL const u32 *blocks, OPTIONAL GLOBAL const u8 *commonness,
                     u32 span, GLOBAL u16 *ratings)
{
    struct walk walk = {0};
    FOR_EACH (item) {
        walk_start(&walk, item, lists.length, lists.elements);
        while (walk_on(&walk, lists.starts, lists.hints)) {
            u32 block = blocks ? blocks[tops ? walk.list / 2 : walk.list] : 0;
            u64 salt = mix_long((u64)block << 32 | (tops ? tops[walk.list] : 0));
            bool is_used = lists.needs[walk.list].x > 0;
            u32 start = lists.starts[walk.list];
            ROLLED
            for (u32 at = walk.from; at < walk.to; at++) {
                uint2 words = vload2(at, lists.words);
                u32 high = tops ? at - start + 1 : words.y;
                u64 hash = mix_long(upsample(high, words.x) ^ salt);
                vstore2((uint2)((u32)hash & ~1U, (u32)(hash >> 32)), at, lists.words);
                ratings[at] = (u16)(high && is_used ? hash >> (64 - TIE_BITS) : UNRATED);
            }
            /* In a loop of its own, many more of these loads overlap. */
            for (u32 at = walk.from; commonness && at < walk.to; at++) {
                uint2 words = vload2(at, lists.words);
                u32 place = words.y % (1U << SAMPLE_BIN_BITS) * span + place_in_span(words.x, span);
                ratings[at] |= (u16)((commonness[place / 2] >> place % 2 * 4 & 15) << TIE_BITS);
            }
        }
    }
}

/* ---- The rarest ---- */

/* A list's two *cuts* are the highest ratings that too few of its elements are below. They are
 * found a bit at a time: this counts for the next bit, into zeroed words, */
KERNEL count_below(RANGE, struct lists lists, GLOBAL const u16 *ratings, GLOBAL const uint2 *cuts,
                   u32 bit, GLOBAL u32 *below)
{
    struct walk walk = {0};
    FOR_EACH (item) {
        walk_start(&walk, item, lists.length, lists.elements);
        while (walk_on(&walk, lists.starts, lists.hints)) {
            uint2 cut = cuts[walk.list] | bit;
            u32 fingerprints = 0;
            u32 leads = 0;
            for (u32 at = walk.from; at < walk.to; at++) {
                fingerprints += ratings[at] < cut.x;
                leads += ratings[at] < cut.y;
            }
            if (walk.whole) {
                vstore2((uint2)(fingerprints, leads), walk.list, below);
            } else {
                atomic_add(&below[2 * (size_t)walk.list], fingerprints);
                atomic_add(&below[2 * (size_t)walk.list + 1], leads);
            }
        }
    }
}

/* and this decides it. */
KERNEL raise_cuts(RANGE, GLOBAL const uint2 *needs, u32 bit, GLOBAL uint2 *below,
                  GLOBAL uint2 *cuts)
{
    FOR_EACH (list) {
        cuts[list] |= as_uint2(below[list] < needs[list]) & bit;
        below[list] = 0;
    }
}

/* Writes how many fingerprints each item has to `places`; and then, given their scan, the
 * fingerprints. */
KERNEL list_fingerprints(RANGE, struct fingerprint_rule rule, struct lists lists,
                         GLOBAL const u16 *ratings, GLOBAL const uint2 *cuts,
                         GLOBAL const u32 *sketch_starts, u32 first_sketch, GLOBAL u32 *places,
                         OPTIONAL GLOBAL u32 *bins, OPTIONAL GLOBAL uint2 *fingerprints)
{
    struct walk walk = {0};
    FOR_EACH (item) {
        u32 place = fingerprints ? places[item] : 0;
        walk_start(&walk, item, lists.length, lists.elements);
        while (walk_on(&walk, lists.starts, lists.hints)) {
            uint2 cut = cuts[walk.list];
            bool may_lead = lists.needs[walk.list].y > 0;
            u32 sketch = first_sketch + sketch_starts[walk.list >> rule.by_parts];
            for (u32 at = walk.from; !fingerprints && at < walk.to; at++)
                place += ratings[at] <= cut.x;
            ROLLED
            for (u32 at = walk.from; fingerprints && at < walk.to; at++) {
                if (ratings[at] > cut.x)
                    continue;
                uint2 words = vload2(at, lists.words);
                bins[place] = words.y & ((1U << rule.bin_bits) - 1);
                fingerprints[place++] =
                    (uint2)(words.x | (may_lead && ratings[at] <= cut.y), sketch);
            }
        }
        if (!fingerprints)
            places[item] = place;
    }
}

/* Takes the sorted bins. Its items cover both the fingerprints and one more than the bins. */
KERNEL order_fingerprints(RANGE, GLOBAL const u32 *bins, GLOBAL const u32 *order,
                          GLOBAL const uint2 *fingerprints, u32 count, u32 bin_count,
                          GLOBAL uint2 *ordered, GLOBAL u32 *bin_starts)
{
    FOR_EACH (i) {
        if (i < count)
            ordered[i] = fingerprints[order[i]];
        if (i <= bin_count)
            bin_starts[i] = lower_bound(bins, 0, count, i);
    }
}
