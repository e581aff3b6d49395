/* Signatures: bitmaps in which each token flips the bit of its rank modulo the width, so that the
 * commonest tokens fall on different bits. The popcount of two signatures XORed is at most the size
 * of the sets' symmetric difference (Sandes, Teodoro and Melo, "Bitmap Filter", 2017).
 *
 * An entry's signature covers its set from its own position on. A pair counts only at its first
 * common token, and there all earlier tokens are known to differ. */

#include "search/layout.h"

#define MAX_WORDS (1 << (WIDTHS - 1))

/* `words` is a power of two. No index is computed on a GPU, so that the signature stays in
 * registers. */
INLINE void flip_bits(u64 *signature, u32 words, u32 word, u64 bits)
{
#if GROUP == 1
    signature[word & (words - 1)] ^= bits;
#else
#pragma unroll
    for (u32 w = 0; w < MAX_WORDS; w++)
        if (w < words)
            signature[w] ^= (word & (words - 1)) == w ? bits : 0;
#endif
}

INLINE void flip(u64 *signature, u32 words, u32 token)
{
    flip_bits(signature, words, token / 64, 1UL << token % 64);
}

INLINE void store_signature(const u64 *signature, u32 width, GLOBAL u64 *signatures, u32 entry)
{
    GLOBAL u64 *out = signatures + ((size_t)entry << width);
    if (width == 0)
        out[0] = signature[0];
#pragma unroll
    for (u32 w = 0; w < MAX_WORDS; w += 2)
        if (!((w + 1) >> width))
            *(GLOBAL ulong2 *)(out + w) = (ulong2)(signature[w], signature[w + 1]);
}
