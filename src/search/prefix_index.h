/* A prefix index is a corpus's entries at one threshold; see kernels/search/prefix_index.cl. Once
 * signed, it is only read, and any number of other indexes can be laid against it as tiles. */
#ifndef SSJOIN_SEARCH_PREFIX_INDEX_H
#define SSJOIN_SEARCH_PREFIX_INDEX_H

#include "corpus/corpus.h"
#include "search/planner.h"

struct prefix_index {
    const struct corpus *corpus;
    struct rule rule;
    struct set_listing listing;
    struct entries entries;
    struct buffer *places; /* of the listing's entries, until they are signed */
    struct buffer *signatures;
    bool too_large; /* its entries would not fit, so it has none */
};

/* Sorts an order of the sets by their blocks, if they have any, stably. */
void order_by_block(struct device *device, struct sets sets, struct buffer **order);

/* All of a prefix index but its signatures. `groups` and `base` are as in struct set_listing. */
struct prefix_index prefix_index_draft(struct device *device, const struct corpus *corpus,
                                       struct rule rule, struct shape shape, struct buffer *groups,
                                       u32 base);

/* `grams` has the full signatures of texts, or is NULL. */
void prefix_index_sign(struct device *device, struct prefix_index *index, const struct plan *plan,
                       struct buffer *grams);
void prefix_index_free(struct device *device, struct prefix_index *index);

/* Both indexes have the same ranks, rule and shape. A prefix index against itself finds all its
 * pairs. Two indexes take a sweep each way round, one of them with `ties`. */
struct tiles tiles_make(struct device *device, const struct prefix_index *rows,
                        const struct prefix_index *columns, bool ties);

#endif
