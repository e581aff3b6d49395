/* The signatures of texts; see signature.cl. A token is a gram's class, with the number of times
 * that it has come before. Grams are characters, or pairs of neighbours with the ends included.
 *
 * A *full* signature has GRAM_WORDS words. Its upper half is held as it is, after the two halves
 * XORed, which are the widest signature of an entry. */
#include "measure/distance.cl"
#include "search/sampling.cl"

#define CHARACTER_CLASSES 64
#define PAIR_CLASSES (28 * 31 + 4)

/* Takes GRAM_WORDS words. */
INLINE void flip_grams(u64 *signature, struct rule rule, struct letters text)
{
    /* Pairs count modulo 16, or a GPU's cache would not hold its work-items' counts. */
    u32 repeats[PAIR_CLASSES / 8];
    bool pairs = signed_gram(rule) == 2;
    u32 count_bits = pairs ? 4 : 8;
    u32 highest = (1U << count_bits) - 1;
    for (u32 i = 0; i < (pairs ? PAIR_CLASSES / 8 : CHARACTER_CLASSES / 4); i++)
        repeats[i] = 0;
    ROLLED
    for (u32 i = 0, before = 0; i < text.size + pairs; i++) {
        u32 code = i < text.size ? character(text, i) : 0;
        /* A swap changes only two pairs if their order is left out. */
        uint2 two = rule.measure == MEASURE_OSA && before > code ? (uint2)(code, before)
                                                                 : (uint2)(before, code);
        /* No two pairs of the 26 letters and the space have one class, which a hash would give. */
        u32 kind = pairs ? two.x % 32 * 27 + two.y % 32 : code % CHARACTER_CLASSES;
        u32 place = kind * count_bits;
        u32 repeat = repeats[place / 32] >> place % 32 & highest;
        repeats[place / 32] ^= ((repeat ^ (repeat + 1)) & highest) << place % 32;
        /* A repeat goes far from its pair, or just past those 27. */
        u32 bit = kind + repeat * (pairs ? 157 : 27);
        u64 upper = (u64)(bit / 64 / MAX_WORDS % 2) << bit % 64;
        flip_bits(signature, MAX_WORDS, bit / 64, 1UL << bit % 64);
        flip_bits(signature + MAX_WORDS, MAX_WORDS, bit / 64, upper);
        before = code;
    }
}

/* Of a word of two full signatures XORed, and that word of their second halves. */
INLINE u32 full_bits(u64 both, u64 upper)
{
    return (u32)(popcount(both ^ upper) + popcount(upper));
}

/* Each set's full signature. */
KERNEL list_grams(RANGE, struct sets sets, struct rule rule, GLOBAL ulong2 *grams)
{
    FOR_EACH (s) {
        u64 signature[GRAM_WORDS] = {0};
        flip_grams(signature, rule, letters_of(sets.quads, sets.at[s]));
#pragma unroll
        for (u32 w = 0; w < GRAM_WORDS / 2; w++)
            grams[(size_t)s * (GRAM_WORDS / 2) + w] = vload2(w, signature);
    }
}

/* As sign_entries, with signatures of 2^width words. Takes them from `grams` if there are any. */
KERNEL sign_texts(RANGE, struct set_listing listing, struct rule rule,
                  OPTIONAL GLOBAL const ulong2 *grams, GLOBAL const u32 *places, u32 width,
                  GLOBAL u64 *signatures)
{
    FOR_EACH (owner) {
        u32 end = listing.starts[owner + 1];
        if (listing.starts[owner] == end)
            continue;
        u32 s = listed_set(listing, owner);
        u64 signature[GRAM_WORDS] = {0};
        if (grams) {
#pragma unroll
            for (u32 w = 0; w < MAX_WORDS / 2; w++)
                vstore2(grams[(size_t)s * (GRAM_WORDS / 2) + w], w, signature);
        } else {
            flip_grams(signature, rule, letters_of(listing.sets.quads, listing.sets.at[s]));
        }
#pragma unroll
        for (u32 w = MAX_WORDS - 1; w > 0; w--)
            if (w >> width)
                signature[w ^ 1U << (bit_length(w) - 1)] ^= signature[w];
        for (u32 e = listing.starts[owner]; e < end; e++)
            store_signature(signature, width, signatures, places[e]);
    }
}

/* As sample_tiles. A character costs the verification as much as three tokens, for each square,
 * unless the full signatures drop the pair. */
KERNEL sample_texts(RANGE, struct tiles tiles, struct sets row_sets, struct entries rows,
                    struct sets column_sets, struct entries columns, struct rule rule,
                    GLOBAL u32 *counters)
{
    FOR_EACH (sample) {
        uint2 test = sampled_test(tiles, sample, counters);
        if (test.x == NONE)
            continue;
        u64 difference[GRAM_WORDS] = {0};
        u32 size = row_sets.at[rows.sets[test.x]].size;
        ROLLED
        for (u32 side = 0; side < 2 && size <= SAMPLE_TOKENS; side++)
            flip_grams(difference, rule,
                       side ? letters_of(column_sets.quads, column_sets.at[columns.sets[test.y]])
                            : letters_of(row_sets.quads, row_sets.at[rows.sets[test.x]]));
        int slack = rows.slacks[test.x].x + columns.slacks[test.y].y;
        int bits = 0;
#pragma unroll
        for (u32 w = 0; w < MAX_WORDS; w++)
            bits += (int)full_bits(difference[w], difference[MAX_WORDS + w]);
        bool is_dropped = size >= LEAST_SIZE_FOR_GRAMS && bits > slack;
        count_survivors(difference, slack,
                        is_dropped ? 2 * GRAM_WORDS : 3 * size * (size / LANES + 1), counters);
    }
}

/* Prime, so that the full ends of the runs fall to all groups of the kernels that follow. */
#define RUN_ROUNDS 13

INLINE bool grams_are_close(struct verify_side x, struct verify_side y, struct rule rule,
                            struct skips skips, uint2 entries)
{
    uint2 sets = (uint2)(x.entry_sets[entries.x], y.entry_sets[entries.y]);
    GLOBAL const ulong4 *mine = x.commons + (size_t)sets.x * (GRAM_WORDS / 4);
    GLOBAL const ulong4 *theirs = y.commons + (size_t)sets.y * (GRAM_WORDS / 4);
    u32 bits = 0;
#pragma unroll
    for (u32 i = 0; i < MAX_WORDS / 4; i++) {
        ulong4 both = mine[i] ^ theirs[i];
        ulong4 upper = mine[MAX_WORDS / 4 + i] ^ theirs[MAX_WORDS / 4 + i];
        bits += full_bits(both.x, upper.x) + full_bits(both.y, upper.y) +
                full_bits(both.z, upper.z) + full_bits(both.w, upper.w);
    }
    u32 a = x.sets[sets.x].size;
    u32 b = y.sets[sets.y].size;
    float wanted = wanted_score(rule, (float)rule.num / (float)rule.den, skips,
                                sets + (uint2)(x.base, y.base));
    u32 insertions = rule.measure == MEASURE_INDEL ? 0 : abs_diff(a, b);
    return bits + insertions <= edit_change(rule) * most_edits(rule, wanted, a, b);
}

/* Drops the pairs whose full signatures are too far apart. Those that are left move to the start of
 * each run, so that a GPU verifies them side by side. */
KERNEL keep_close_grams(struct verify_side x, struct verify_side y, struct rule rule,
                        struct skips skips, GLOBAL uint2 *pairs, u32 count)
{
    LOCAL u32 kept;
    const u32 run = RUN_ROUNDS * (GROUP == 1 ? 256 : GROUP);
    for (u32 start = GROUP_ID * run; start < count; start += GROUPS * run) {
        SYNC();
        if (LOCAL_ID == 0)
            kept = 0;
        ROLLED
        for (u32 round = start; round < min(start + run, count); round += GROUP) {
            uint2 entries = NONE;
            if (round + LOCAL_ID < count) {
                entries = pairs[round + LOCAL_ID];
                pairs[round + LOCAL_ID].x = NONE;
            }
            uint2 ahead =
                GROUP == 1 ? pairs[min(round + AHEAD, min(start + run, count) - 1)] : NONE;
            for (u32 i = 0; i < GRAM_WORDS / 4 && ahead.x != NONE; i += 2) {
                FETCH(x.commons + (size_t)x.entry_sets[ahead.x] * (GRAM_WORDS / 4) + i);
                FETCH(y.commons + (size_t)y.entry_sets[ahead.y] * (GRAM_WORDS / 4) + i);
            }
            bool keeps = entries.x != NONE && grams_are_close(x, y, rule, skips, entries);
#if GROUP > 1
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
            if (keeps)
                pairs[start + LOCAL_ADD(&kept, 1)] = entries;
        }
    }
}
