/* The entries of texts (Li, Deng, Wang and Feng, "Pass-Join", 2011).
 *
 * A text that may have k edits is cut into k + 1 *fragments*, and a match has one of them whole,
 * near its place. Those are its entries in the first section. In the second, it has the fragments
 * that a text no longer than itself could have in common with it. A bucket is a hash of the cut
 * text's size, the fragment's number and its characters; a collision only adds tests. */
#include "measure/distance.cl"
#include "search/layout.h"

/* A size that needs more fragments has a count of 0, and one empty fragment. */
INLINE u32 fragment_count(GLOBAL const struct size_rule *rules, u32 size)
{
    return rules[size].index_prefix;
}

/* Where fragment i of `count` starts and ends. Under OSA a character lies between two, so that one
 * swap cannot change both. */
INLINE uint2 fragment_span(u32 measure, u32 size, u32 count, u32 i)
{
    u32 gap = measure == MEASURE_OSA;
    u32 start = count ? i * (size + gap) / count : 0;
    return (uint2)(start, count ? max(start + gap, (i + 1) * (size + gap) / count) - gap : 0);
}

/* The least and the greatest shift of fragment i in a text of size a. The first whole fragment that
 * has i edits before it has the others after it. */
INLINE int2 fragment_shifts(u32 a, u32 b, u32 edits, u32 i, uint2 span)
{
    int excess = (int)(a - b);
    int after = (int)edits - (int)i;
    return (int2)(max(-(int)min(i, span.x), excess - after),
                  min((int)min(i, a - span.y), excess + after));
}

/* What an entry has in place of its remaining tokens. */
INLINE u32 fragment_mark(u32 size, u32 i, int shift)
{
    return size << MARK_BITS | i << 4 | (u32)(shift + MAX_FRAGMENTS);
}

/* The mark of the first entry of x that meets one of y, which is no longer, if they match. */
INLINE u32 first_meeting(struct rule rule, GLOBAL const struct size_rule *rules, struct letters x,
                         struct letters y)
{
    u32 count = fragment_count(rules, y.size);
    u32 edits = allowed_edits(rule, x.size, y.size);
    ROLLED
    for (u32 i = 0; i < count; i++) {
        uint2 span = fragment_span(rule.measure, y.size, count, i);
        int2 shifts = fragment_shifts(x.size, y.size, edits, i, span);
        ROLLED
        for (int shift = shifts.x; shift <= shifts.y; shift++) {
            u32 at = span.x;
            while (at < span.y && character(y, at) == character(x, at + shift))
                at++;
            if (at == span.y)
                return fragment_mark(y.size, i, shift);
        }
    }
    return fragment_mark(y.size, 0, 0);
}

/* Where a text's entries go. Without `keys` they are only counted. */
struct lister {
    GLOBAL u32 *keys;
    GLOBAL u32 *marks;
    u32 buckets;
    u32 count;
};

INLINE void list_fragment(struct lister *lister, struct letters text, u32 size, u32 i, int shift,
                          uint2 span)
{
    if (lister->keys) {
        u32 hash = size * MAX_FRAGMENTS + i;
        ROLLED
        for (u32 at = span.x; at < span.y; at++)
            hash = hash * 0x9E3779B1U + character(text, at + shift);
        bool own = size == text.size && shift == 0;
        lister->keys[lister->count] =
            (mix_bits(hash) & (lister->buckets - 1)) + (own ? 0 : lister->buckets);
        lister->marks[lister->count] = fragment_mark(size, i, shift);
    }
    lister->count++;
}

INLINE void list_text(struct lister *lister, struct rule rule, GLOBAL const struct size_rule *rules,
                      struct letters text)
{
    ROLLED
    for (u32 size = rules[text.size].smallest_partner; size <= text.size; size++) {
        u32 count = fragment_count(rules, size);
        u32 edits = count ? allowed_edits(rule, text.size, size) : 0;
        ROLLED
        for (u32 i = 0; i < max(count, 1U); i++) {
            uint2 span = fragment_span(rule.measure, size, count, i);
            int2 shifts = count ? fragment_shifts(text.size, size, edits, i, span) : 0;
            if (size == text.size && i > edits)
                shifts = 0; /* for longer texts, which may have more edits */
            ROLLED
            for (int shift = shifts.x; shift <= shifts.y; shift++)
                list_fragment(lister, text, size, i, shift, span);
        }
    }
}

INLINE u32 longest_partner(struct rule rule, u32 size)
{
    u32 low = size;
    ROLLED
    for (u32 high = MAX_TEXT_SIZE; low < high;) {
        u32 middle = (low + high + 1) / 2;
        if (smallest_partner(rule, middle) <= size)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* A substitution or a swap changes a text's grams by twice their length, and an insertion by one
 * less; at least as many edits as the sizes differ are insertions. */
KERNEL make_text_rules(RANGE, struct rule rule, GLOBAL struct size_rule *rules)
{
    FOR_EACH (size) {
        u32 smallest = smallest_partner(rule, size);
        u32 most = allowed_edits(rule, longest_partner(rule, size), size);
        int change = rule.measure == MEASURE_INDEL ? 1 : 2 * (int)signed_gram(rule);
        int2 slacks = (int2)(change * (int)allowed_edits(rule, size, size) - (int)size, size);
        if (rule.measure == MEASURE_INDEL) {
            struct rule unlimited = rule;
            unlimited.edit_limit = 0;
            u32 least = allowed_edits(rule, smallest, smallest) / 2;
            slacks = (int2)(min(allowed_edits(unlimited, size, 0) + 1, rule.edit_limit - 1 - least),
                            allowed_edits(rule, size, size) / 2);
        }
        struct size_rule out = {smallest,
                                1,
                                most < MAX_FRAGMENTS ? most + 1 : 0,
                                (int)size - slacks.x,
                                (int)size - slacks.y,
                                (int)size - (change * (int)most + 1) / 2};
        rules[size] = out;
    }
}

/* Sets each size's number of entries, for a prefix index that is not dense. */
KERNEL count_fragments(RANGE, struct rule rule, GLOBAL struct size_rule *rules)
{
    FOR_EACH (size) {
        struct lister lister = {0, 0, 0, 0};
        struct letters text = {0, size};
        list_text(&lister, rule, rules, text);
        rules[size].probe_prefix = lister.count;
    }
}

/* As list_entries, and writes each entry's mark. */
KERNEL list_fragments(RANGE, struct set_listing listing, struct rule rule, GLOBAL u32 *keys,
                      GLOBAL u32 *owners, GLOBAL u32 *marks)
{
    FOR_EACH (owner) {
        u32 start = listing.starts[owner];
        u32 count = listing.starts[owner + 1] - start;
        struct lister lister = {keys + start, marks + start, listing.shape.buckets, 0};
        if (listing.shape.dense && count)
            keys[start] = marks[start] = 0;
        else if (count)
            list_text(&lister, rule, listing.rules,
                      letters_of(listing.sets.quads, listing.sets.at[owner]));
        for (u32 i = 0; i < count; i++)
            owners[start + i] = owner;
    }
}
