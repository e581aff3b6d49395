/* Turns the library's rows into the output that was asked for. */
#ifndef CLI_ANSWER_H
#define CLI_ANSWER_H

#include "report.h"

struct answer {
    const struct request *request;
    const struct input *left;
    const struct input *right; /* `left` again if there is one input */
    struct writer writer;
    struct report report;
    unsigned char *marks; /* --dedup and --unmatched: a bit for each left record */
    uint64_t set_record;  /* --export-sets: the record whose line is open, counted from 1 */
};

/* `answer` starts zeroed. Call answer_free whether or not this succeeds. */
bool answer_begin(struct answer *answer, const struct request *request, const struct input *left,
                  const struct input *right, struct outfile *output);

/* Whether the rows are needed, or only the summary. */
bool answer_needs_rows(const struct request *request);

void answer_batch(struct answer *answer, const ssjoin_batch *batch);
void answer_finish(struct answer *answer, const ssjoin_summary *summary);

/* What --count prints: the pairs, the clusters, or the rows that would be copied. */
uint64_t answer_count(const struct answer *answer, const ssjoin_summary *summary);

void answer_free(struct answer *answer);

#endif
