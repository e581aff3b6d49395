/* The step of rows.cl that needs a TF-IDF score. */
#include "answer/layout.h"

/* As list_sort_keys, for KEY_SCORE. */
KERNEL list_weighted_keys(RANGE, GLOBAL const struct row *rows, u32 limbs, u32 score_limbs,
                          GLOBAL const u32 *order, struct sort_key key, GLOBAL u32 *keys)
{
    FOR_EACH (i) {
        FETCH(rows + order[min(i + 8, last - 1)] * limbs);
        keys[i] =
            weighted_digits(weighted_row(rows + order[i] * limbs, score_limbs), key.from, key.to) ^
            NONE >> (32 - (key.to - key.from));
    }
}
