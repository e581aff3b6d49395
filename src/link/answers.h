/* Turns links into each kind of answer. All count the links that they rest on in the summary. */
#ifndef SSJOIN_LINK_ANSWERS_H
#define SSJOIN_LINK_ANSWERS_H

#include "answer/answer.h"
#include "link/links.h"

/* A left record's one link. */
struct partner {
    u32 record; /* + 1, or 0 if it has none */
    u32 link;   /* in the list, or NONE for that of its copies */
};

struct link_answer {
    struct link_list list;
    u32 cut;
    struct output *output;
    ssjoin_link_summary *summary;
    ssjoin_summary *totals; /* for the clusters */
};

/* These return an array by left record, or NULL on failure. */

/* The likeliest, for two inputs. */
struct partner *choose_best(const struct link_answer *answer);

/* Greedily, so that no record is used twice. Copies pair off in their order. */
struct partner *choose_one_to_one(const struct link_answer *answer);

/* For one input: the kept record that each dropped one goes to. Records that have a partner in
 * `gone`, which may be NULL, take no turn. None goes to a record that has too few values to tell it
 * from others. */
struct partner *choose_keepers(const struct link_answer *answer, const struct partner *gone);

/* Writes a left record's row, with this number for its partner, or only counts its link. */
void write_partner(const struct link_answer *answer, u32 left, struct partner partner, u64 right);
void count_partner(const struct link_answer *answer, u32 left, struct partner partner);

/* For one input. */
void write_all_pairs(const struct link_answer *answer);
void write_unlinked(const struct link_answer *answer);
void write_clusters(const struct link_answer *answer);

#endif
