/* Signatures: bitmaps in which each token flips the bit of its rank modulo the width, so that the
 * commonest tokens fall on different bits. The popcount of two signatures XORed is at most the size
 * of the sets' symmetric difference (Sandes, Teodoro and Melo, "Bitmap Filter", 2017).
 *
 * An entry's signature covers its set from its own position on. A pair counts only at its first
 * common token, and there all earlier tokens are known to differ. */

#include "search/layout.h"

#define MAX_WORDS (1 << (WIDTHS - 1))

/* `words` is a constant in every caller, so that the signature stays in registers. */
INLINE void flip(u64 *signature, u32 words, u32 token)
{
#if GROUP == 1
    signature[token / 64 % words] ^= 1UL << token % 64;
#else
#pragma unroll
    for (u32 w = 0; w < MAX_WORDS; w++)
        if (w < words)
            signature[w] ^= token / 64 % words == w ? 1UL << token % 64 : 0;
#endif
}
