/* The postings of some neighbouring records, removed ones included. */
#ifndef SSJOIN_INDEX_POSTING_BLOCK_H
#define SSJOIN_INDEX_POSTING_BLOCK_H

#include "index/version.h"

#define BLOCK_RECORDS 16384U /* their sums stay in a core's cache */

/* Start it zeroed. */
struct posting_block {
    u32 count;
    struct bag tokens;
    u64 *starts;  /* of each token's postings */
    u16 *records; /* rising; under weights, once for each time that the record has the token */
    float *norms; /* by record; without weights, its size */
};

/* Of the `count` records from `first`, whose texts have been fetched. */
bool posting_block_build(struct posting_block *block, const struct version *version,
                         struct records records, struct tokenization tokenization,
                         struct work_lane *lane);

/* Takes the norms. `sums` has room for BLOCK_RECORDS. */
void posting_block_weigh(struct posting_block *block, const struct vocabulary *vocabulary,
                         double *sums);

/* Sets each record's sum to the gains of its postings. `gains` are by the query's tokens. */
void posting_block_add_up(const struct posting_block *block, const struct bag *query,
                          const double *gains, double *sums);

void posting_block_free(struct posting_block *block);

#endif
