/* Writes each entry's signature; see signature.cl. This program has a variant for each width. */
#include "search/signature.cl"

#define WORDS (1 << VARIANT)

/* `places` has each entry's place after the sort. */
KERNEL sign_entries(RANGE, struct set_listing listing, GLOBAL const u32 *places,
                    GLOBAL u64 *signatures)
{
    FOR_EACH (owner) {
        u32 start = listing.starts[owner];
        u32 count = listing.starts[owner + 1] - start;
        if (count == 0)
            continue;
        struct set set = listing.sets.at[listed_set(listing, owner)];
        GLOBAL const uint4 *quads = listing.sets.quads + set.start;
        GLOBAL const u32 *tokens = (GLOBAL const u32 *)quads;
        u64 signature[MAX_WORDS] = {0};
        u32 i = set.size;
        for (; i > set.unshared + count && i % 4; i--)
            flip(signature, WORDS, tokens[i - 1]);
        for (; i >= set.unshared + count + 4; i -= 4) {
            uint4 quad = quads[i / 4 - 1];
            flip(signature, WORDS, quad.x);
            flip(signature, WORDS, quad.y);
            flip(signature, WORDS, quad.z);
            flip(signature, WORDS, quad.w);
        }
        for (; i > set.unshared; i--) {
            flip(signature, WORDS, tokens[i - 1]);
            if (i <= set.unshared + count)
                store_signature(signature, VARIANT, signatures,
                                places[start + i - 1 - set.unshared]);
        }
    }
}
