/* An answer reduces each unit's matches on the device, tells the search what it may skip, and at
 * the end writes the rows. Several devices may reduce at once, so what an answer keeps on the host
 * is changed only under the monitor's lock. */
#ifndef SSJOIN_ANSWER_ANSWER_H
#define SSJOIN_ANSWER_ANSWER_H

#include "answer/join.h"
#include "answer/output.h"
#include "answer/question.h"
#include "base/store.h"

/* The first member of each kind's own struct. */
struct answer {
    const struct question *question;
    const struct source *source;
    struct monitor *monitor;
    struct store *store;
    struct output *output;
    bool needs_members;
    bool skips; /* so the pairs are not counted */

    /* Searches a unit. Leaves failures in its device. */
    void (*reduce)(struct answer *answer, struct join *join);
    /* Writes the rows. `summary` has the number of pairs, and gets the answer's own figures. */
    void (*finish)(struct answer *answer, ssjoin_summary *summary);
    /* If it has this: pairs of records with one group are not needed any more. Needs the lock. */
    u32 (*group_of)(struct answer *answer, u32 record);
    /* Frees what it points to, if anything. */
    void (*release)(struct answer *answer);
};

/* The answer to `base`'s question, to be released and freed. Use it only if the monitor has no
 * error. */
struct answer *answer_create(struct answer base);

/* For each kind's constructor: `size` zeroed bytes that start with a copy of `base`. */
void *answer_allocate(struct answer base, size_t size);

/* A zeroed array that lives as long as the run, or NULL. */
void *answer_array(struct answer *answer, u64 count, size_t size);

/* Notes that the cluster whose first record is `first` has grown to `size`. */
static inline void count_member(ssjoin_summary *summary, u32 first, u64 size)
{
    summary->clusters += size == 1;
    if (size > summary->largest_cluster ||
        (size == summary->largest_cluster && first < summary->largest_cluster_first)) {
        summary->largest_cluster = size;
        summary->largest_cluster_first = first;
    }
}

struct answer *pairs_answer(struct answer base);
struct answer *top_answer(struct answer base);
struct answer *one_to_one_answer(struct answer base);
struct answer *clusters_answer(struct answer base);
struct answer *unmatched_answer(struct answer base);
struct answer *histogram_answer(struct answer base);

#endif
