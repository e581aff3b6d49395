/* Tells a misspelling from another word. Trigrams cannot: those of a typo are rare, and so weigh
 * as much as those of a different name. */
#ifndef SSJOIN_LINK_WORDS_H
#define SSJOIN_LINK_WORDS_H

#include "link/frequencies.h"

#define MAX_LISTED_WORDS 128U /* of a record; any later ones are left out */

struct word_list {
    u32 count;
    u32 hashes[MAX_LISTED_WORDS];
    struct listed_word {
        const u8 *symbols;
        const u32 *counter;
        u8 length; /* of its first 64 symbols */
        u8 column;
        bool has_digit;
    } words[MAX_LISTED_WORDS];
    const u8 *values[MAX_COLUMNS];
    const struct figures *figures;
};

void list_words(const struct link_records *records, const struct link_frequencies *frequencies,
                u32 record, struct word_list *list);

/* The words of one record that the other has in no form: whole, in full, misspelt, or spaced
 * otherwise. Columns in which either has no value do not count. */
struct lacking_words {
    double bits; /* their rarity, each times its column's weight */
    double all;  /* the same of all the words */
    u32 columns; /* a bit for each that has one */
    bool has_number;
};

/* Of each record. Looks only at the columns that have a weight. */
void find_lacking_words(const struct link_frequencies *frequencies, const double *weights,
                        const struct word_list lists[2], struct lacking_words lacking[2]);

#endif
