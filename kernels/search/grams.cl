/* The signatures of texts; see signature.cl. A token is a gram's class, with the number of times
 * that it has come before. Grams are characters, or pairs of neighbours with the ends included. */
#include "measure/distance.cl"
#include "search/sampling.cl"

#define CHARACTER_CLASSES 64
#define PAIR_CLASSES 512

INLINE void flip_grams(u64 *signature, struct rule rule, struct letters text)
{
    union {
        u32 words[PAIR_CLASSES / 4];
        u8 of[PAIR_CLASSES];
    } repeats;
    bool pairs = signed_gram(rule) == 2;
    for (u32 i = 0; i < (pairs ? PAIR_CLASSES : CHARACTER_CLASSES) / 4; i++)
        repeats.words[i] = 0;
    ROLLED
    for (u32 i = 0, before = 0; i < text.size + pairs; i++) {
        u32 code = i < text.size ? character(text, i) : 0;
        /* A swap changes only two pairs if their order is left out. */
        uint2 two = rule.measure == MEASURE_OSA && before > code ? (uint2)(code, before)
                                                                 : (uint2)(before, code);
        u32 kind =
            pairs ? mix_bits(two.x * 0x9E3779B1U + two.y) % PAIR_CLASSES : code % CHARACTER_CLASSES;
        /* A repeat goes far from its pair, or just past the 26 letters and the space. */
        flip(signature, MAX_WORDS, kind + repeats.of[kind]++ * (pairs ? 157 : 27));
        before = code;
    }
}

/* As sign_entries, with signatures of 2^width words. */
KERNEL sign_texts(RANGE, struct set_listing listing, struct rule rule, GLOBAL const u32 *places,
                  u32 width, GLOBAL u64 *signatures)
{
    FOR_EACH (owner) {
        u32 end = listing.starts[owner + 1];
        if (listing.starts[owner] == end)
            continue;
        struct set set = listing.sets.at[listed_set(listing, owner)];
        u64 signature[MAX_WORDS] = {0};
        flip_grams(signature, rule, letters_of(listing.sets.quads, set));
#pragma unroll
        for (u32 w = MAX_WORDS - 1; w > 0; w--)
            if (w >> width)
                signature[w ^ 1U << (bit_length(w) - 1)] ^= signature[w];
        for (u32 e = listing.starts[owner]; e < end; e++)
            store_signature(signature, width, signatures, places[e]);
    }
}

/* As sample_tiles. A character costs the verification as much as three tokens, for each square. */
KERNEL sample_texts(RANGE, struct tiles tiles, struct sets row_sets, struct entries rows,
                    struct sets column_sets, struct entries columns, struct rule rule,
                    GLOBAL u32 *counters)
{
    FOR_EACH (sample) {
        uint2 test = sampled_test(tiles, sample, counters);
        if (test.x == NONE)
            continue;
        u64 difference[MAX_WORDS] = {0};
        u32 size = row_sets.at[rows.sets[test.x]].size;
        ROLLED
        for (u32 side = 0; side < 2 && size <= SAMPLE_TOKENS; side++)
            flip_grams(difference, rule,
                       side ? letters_of(column_sets.quads, column_sets.at[columns.sets[test.y]])
                            : letters_of(row_sets.quads, row_sets.at[rows.sets[test.x]]));
        count_survivors(difference, rows.slacks[test.x].x + columns.slacks[test.y].y,
                        3 * size * (size / LANES + 1), counters);
    }
}
