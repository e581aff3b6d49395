/* Pairs by band of score, with the first few of each as examples.
 *
 * Bands are a twentieth wide, and 1 has its own. For the overlap measure the first few are one
 * token wide, and each later one is twice the last. */
#ifndef SSJOIN_ANSWER_BANDS_H
#define SSJOIN_ANSWER_BANDS_H

#include "answer/question.h"
#include "answer/row.h"

struct examples {
    ssjoin_batch batch;
    u64 left[EXAMPLES];
    u64 right[EXAMPLES];
    double similarity[EXAMPLES];
    double confidence[EXAMPLES];
};

/* Points into itself, so it must not be moved. */
struct bands {
    u32 measure;
    u32 count;
    struct score floors[MAX_BANDS]; /* where each band starts */
    ssjoin_band at[MAX_BANDS];
    struct examples examples[MAX_BANDS];
};

/* Empty bands from the question's threshold up. `bands` is zeroed. */
void bands_start(struct bands *bands, const struct question *question);

u32 band_of_row(const struct bands *bands, struct row_format format, const struct row *row);
u32 band_of_score(const struct bands *bands, struct score score);

/* Keeps the pair as an example if it is among the band's first. Does not count it. */
void bands_offer(struct bands *bands, u32 band, struct pair pair);

void bands_report(const struct bands *bands, ssjoin_summary *summary);

#endif
