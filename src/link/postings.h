/* An inverted index of the right originals' keys, and the search for a record's candidates in it.
 *
 * A search reads its keys' postings, shortest first, until its *budget* is spent. Each posting is
 * a vote, and the records with most votes for their length are the candidates. */
#ifndef SSJOIN_LINK_POSTINGS_H
#define SSJOIN_LINK_POSTINGS_H

#include "link/keys.h"

#define PARTITIONS 1024U
#define MAX_CANDIDATES 20U

struct link_postings {
    struct key_maker maker;
    u32 budget;
    /* 24 bits of a key, a byte for the record's length, and the record. A key's other bits choose
     * the partition, which is sorted by key and then record. */
    u64 *entries;
    u64 partitions[PARTITIONS + 1];
    u32 *directory; /* for each partition, where each of its buckets starts, and its end */
    u32 buckets;
};

bool index_records(const struct link_records *records, const struct link_frequencies *frequencies,
                   u32 budget, struct link_postings *postings);

/* One thread's memory for searches. */
struct ballot;

struct ballot *ballot_new(const struct link_postings *postings);

/* Writes originals other than `record`, the most likely first, and returns how many. */
u32 find_candidates(const struct link_postings *postings, struct ballot *ballot, u32 record,
                    u32 candidates[MAX_CANDIDATES]);

#endif
