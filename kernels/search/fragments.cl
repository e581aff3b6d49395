/* The entries of texts (Li, Deng, Wang and Feng, "Pass-Join", 2011).
 *
 * A text that may have k edits is cut into k + 1 *fragments*, and a match that is no longer has one
 * of them whole, near its place. Those are its entries in the first section. In the second, it has
 * the fragments that a longer text could have in common with it. So a row is the shorter of a pair.
 *
 * Fragments are laid at a fixed *pitch* from the two ends in turn: number f is the (f / 2)th from
 * the start if f is even, and else from the end. Sizes with the same pitch then share a probe's
 * entries, which are k * k / 2 and not k * k * k / 3. A bucket is a hash of the pitch, the number
 * and the characters; a collision only adds tests. */
#include "measure/distance.cl"
#include "search/layout.h"

/* A pitch counts in this many parts of a character. For a few edits that is exact. */
INLINE u32 pitch_parts(struct rule rule)
{
    return rule.edit_limit - 1 < 4 ? rule.edit_limit : 2;
}

/* Under OSA a character lies between two fragments, so that one swap cannot change both. */
INLINE u32 fragment_gap(struct rule rule)
{
    return rule.measure == MEASURE_OSA;
}

/* It never falls as the size rises: it is at most that of the next size with one more edit. It is 0
 * if a fragment would be empty, and NONE if there would be too many. */
INLINE u32 pitch_of(struct rule rule, u32 size)
{
    u32 parts = pitch_parts(rule);
    u32 gap = fragment_gap(rule);
    u32 count = allowed_edits(rule, size, size) + 1;
    if (count > MAX_FRAGMENTS)
        return NONE;
    u64 pitch = parts * (size + gap) / count;
    u64 rate = (rule.den - rule.num) * edit_span(rule.measure, 1, 1);
    if (count != rule.edit_limit && rate)
        pitch = min(pitch, (parts * count * rule.den / rate + parts * gap) / (count + 1));
    return pitch < parts * (1 + gap) ? 0 : (u32)pitch;
}

/* One entry of a text: fragment `number` of the sizes from its own up to `longest` that have this
 * pitch, `shift` characters nearer to the end that it is counted from. */
struct fragment_probe {
    u32 number;
    int shift;
    u32 longest;
    u32 cut_start; /* counted from that end */
    u32 length;
};

/* Fragment `number`, before it has a shift. */
INLINE struct fragment_probe place_probe(struct rule rule, struct cut cut, u32 number)
{
    u32 parts = pitch_parts(rule);
    u32 before = number / 2 * cut.pitch + number % 2 * (parts - 1);
    u32 start = before / parts;
    struct fragment_probe probe = {
        number, 0, 0, start, sub_sat((before + cut.pitch) / parts, fragment_gap(rule)) - start};
    return probe;
}

/* The first whole fragment with as many edits before it as there are fragments has at most
 * number / 2 edits on the near side. Those move it, and the others make up the sizes' difference.
 * This is the least shift in a text of `size`, for a cut text that its edits can shorten to
 * `shortest`. The greatest is number / 2. */
INLINE int least_shift(struct fragment_probe probe, u32 size, u32 shortest)
{
    int near = probe.number / 2;
    return max(-near, max((int)(probe.cut_start + probe.length), near + (int)shortest) - (int)size);
}

INLINE struct fragment_probe shift_probe(GLOBAL const struct cut *cuts, struct cut cut, u32 size,
                                         struct fragment_probe probe, int shift)
{
    probe.shift = shift;
    probe.longest = min(cut.last, cuts[size - probe.number / 2 + shift].longest_partner);
    return probe;
}

/* The probe's characters in `text`, which are the fragment itself with a shift of 0. */
INLINE GLOBAL const u32 *characters_at(struct letters text, struct fragment_probe probe, int shift)
{
    u32 start = probe.cut_start - shift;
    return (GLOBAL const u32 *)text.quads +
           (probe.number % 2 ? text.size - start - probe.length : start);
}

/* What an entry has in place of its remaining tokens. */
INLINE u32 mark_of(struct fragment_probe probe)
{
    return probe.longest << MARK_BITS | probe.number * MAX_FRAGMENTS |
           (u32)(probe.shift + MAX_FRAGMENTS / 2);
}

INLINE u32 marked_number(u32 mark)
{
    return mark / MAX_FRAGMENTS % MAX_FRAGMENTS;
}

/* The mark of the first entry of x that meets one of y, which is no shorter, or NONE. */
INLINE u32 first_meeting(struct rule rule, GLOBAL const struct cut *cuts, struct letters x,
                         struct letters y)
{
    struct cut cut = cuts[y.size];
    ROLLED
    for (u32 number = 0; number < cut.count; number++) {
        struct fragment_probe probe = place_probe(rule, cut, number);
        GLOBAL const u32 *theirs = characters_at(y, probe, 0);
        int least = least_shift(probe, x.size, cut.shortest);
        ROLLED
        for (int shift = number / 2; shift >= least; shift--) {
            GLOBAL const u32 *mine = characters_at(x, probe, shift);
            u32 same = 0;
            ROLLED
            while (same < probe.length && mine[same] == theirs[same])
                same++;
            if (same == probe.length)
                return mark_of(shift_probe(cuts, cut, x.size, probe, shift));
        }
    }
    return NONE;
}

/* Where a text's entries go. Without `keys` they are only counted. */
struct lister {
    GLOBAL u32 *keys;
    GLOBAL u32 *marks;
    u32 count;
};

INLINE void list_probe(struct lister *lister, u32 buckets, struct letters text, struct cut cut,
                       struct fragment_probe probe)
{
    if (lister->keys) {
        GLOBAL const u32 *characters = characters_at(text, probe, probe.shift);
        u32 hash = cut.pitch * MAX_FRAGMENTS + probe.number;
        ROLLED
        for (u32 i = 0; i < probe.length; i++)
            hash = hash * 0x9E3779B1U + characters[i];
        bool own = cut.first <= text.size && probe.shift == 0 && probe.number < cut.count;
        lister->keys[lister->count] = (mix_bits(hash) & (buckets - 1)) + (own ? 0 : buckets);
        lister->marks[lister->count] = mark_of(probe);
    }
    lister->count++;
}

INLINE void list_text(struct lister *lister, struct rule rule, GLOBAL const struct cut *cuts,
                      struct shape shape, struct letters text)
{
    u32 longest = cuts[text.size].longest_partner;
    ROLLED
    for (u32 size = text.size; size <= longest; size = cuts[size].last + 1) {
        struct cut cut = cuts[size];
        u32 numbers = cuts[min(cut.last, longest)].count;
        ROLLED
        for (u32 number = shape.pass; number < numbers; number += shape.passes) {
            struct fragment_probe probe = place_probe(rule, cut, number);
            int least = least_shift(probe, text.size, cut.shortest);
            ROLLED
            for (int shift = number / 2; shift >= least; shift--) {
                probe = shift_probe(cuts, cut, text.size, probe, shift);
                if (number < cuts[probe.longest].count)
                    list_probe(lister, shape.buckets, text, cut, probe);
            }
        }
    }
}

/* The least size whose pitch is above `pitch`. */
INLINE u32 size_above(struct rule rule, u32 pitch)
{
    u32 low = 0;
    ROLLED
    for (u32 high = MAX_TEXT_SIZE + 1; low < high;) {
        u32 middle = (low + high) / 2;
        if (pitch_of(rule, middle) > pitch)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

KERNEL make_cuts(RANGE, struct rule rule, GLOBAL struct cut *cuts)
{
    FOR_EACH (size) {
        u32 pitch = pitch_of(rule, size);
        bool is_cut = pitch && pitch != NONE;
        struct cut cut = {is_cut ? pitch : 0,
                          is_cut ? allowed_edits(rule, size, size) + 1 : 1,
                          pitch ? size_above(rule, pitch - 1) : 0,
                          size_above(rule, pitch) - 1,
                          sub_sat(size, allowed_edits(rule, size, size)),
                          longest_partner(rule, size, MAX_TEXT_SIZE)};
        cuts[size] = cut;
    }
}

/* At least as many edits as the sizes differ are insertions. `cuts` is NULL for a dense index,
 * whose rows are the longer texts. */
KERNEL make_text_rules(RANGE, struct rule rule, OPTIONAL GLOBAL const struct cut *cuts,
                       struct shape shape, GLOBAL struct size_rule *rules)
{
    FOR_EACH (size) {
        u32 smallest = smallest_partner(rule, size);
        u32 most = allowed_edits(rule, longest_partner(rule, size, size), size);
        int change = (int)edit_change(rule);
        int2 slacks = (int2)(change * (int)allowed_edits(rule, size, size) - (int)size, size);
        if (rule.measure == MEASURE_INDEL) {
            struct rule unlimited = rule;
            unlimited.edit_limit = 0;
            u32 least = allowed_edits(rule, smallest, smallest) / 2;
            slacks = (int2)(min(allowed_edits(unlimited, size, 0) + 1, rule.edit_limit - 1 - least),
                            allowed_edits(rule, size, size) / 2);
        }
        struct lister lister = {0, 0, !cuts};
        if (cuts) {
            struct letters text = {0, size};
            list_text(&lister, rule, cuts, shape, text);
            slacks = slacks.yx;
        }
        struct size_rule out = {smallest,
                                lister.count,
                                0,
                                (int)size - slacks.x,
                                (int)size - slacks.y,
                                (int)size - (change * (int)most + 1) / 2};
        rules[size] = out;
    }
}

/* As list_entries, and writes each entry's mark. */
KERNEL list_fragments(RANGE, struct set_listing listing, struct rule rule, GLOBAL u32 *keys,
                      GLOBAL u32 *owners, GLOBAL u32 *marks)
{
    FOR_EACH (owner) {
        u32 start = listing.starts[owner];
        u32 count = listing.starts[owner + 1] - start;
        struct lister lister = {keys + start, marks + start, 0};
        if (listing.shape.dense && count)
            keys[start] = marks[start] = 0;
        else if (count)
            list_text(&lister, rule, listing.cuts, listing.shape,
                      letters_of(listing.sets.quads, listing.sets.at[owner]));
        for (u32 i = 0; i < count; i++)
            owners[start + i] = owner;
    }
}
