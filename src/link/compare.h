/* Compares one record, the *probe*, with others, column by column. */
#ifndef SSJOIN_LINK_COMPARE_H
#define SSJOIN_LINK_COMPARE_H

#include "link/frequencies.h"

/* Of each two, the probe's comes first. */
struct column_comparison {
    float weights[2]; /* of the value's tokens; 0 if it is missing */
    float shared[2];  /* of those that the other record has, in any column */
    float rarity;     /* of the commoner value, in bits */
    u8 edits;         /* with swaps, and without the spaces; as `length` if they were not counted */
    u8 length;        /* of the longer value, or a limit */
    bool is_replaced; /* a name of which each has a word that the other lacks; see words.h */
    bool has_numbers; /* mostly, in the whole column */
    bool has_emails;  /* likewise */
};

struct comparison {
    float shared_digits; /* the weight of the trigrams around digits that both have */
    struct column_comparison columns[MAX_COLUMNS];
};

/* The bytes of one that are used. */
static inline size_t comparison_size(const struct link_records *records)
{
    return offsetof(struct comparison, columns) +
           records->columns.count * sizeof(struct column_comparison);
}

/* One thread's memory for comparisons. */
struct probe;

struct probe *probe_new(const struct link_records *records,
                        const struct link_frequencies *frequencies);

/* Gives originals and variants their figures, with a probe for each lane, before any comparison. */
bool write_figures(const struct link_records *records, struct probe **probes);

void probe_set(struct probe *probe, u32 record);
void probe_compare(struct probe *probe, u32 record, struct comparison *comparison);

#endif
