/* Changes to an index. Each gives a new version, or NULL on failure, and leaves the old one. */
#ifndef SSJOIN_INDEX_CHANGE_H
#define SSJOIN_INDEX_CHANGE_H

#include "index/version.h"

#define ID_IS_HELD "the index already holds the id" /* how that message starts */

struct addition {
    const struct row_source *sources;
    u32 source_count;
    bool replaces;          /* else an id that the index holds is refused */
    struct excerpt batches; /* to remember; see batch.h */
};

/* A bad record is blamed on input 0, by its place among those that are added. */
struct version *version_add(const struct version *version, struct addition addition,
                            const struct work *work);

/* Sorts the list, whose records are live. */
struct version *version_remove(const struct version *version, struct record_list *records,
                               const struct work *work);

/* The same rows and batches in one segment. If that drops any record, it has the new `numbering`.
 */
struct version *version_compact(const struct version *version, u64 numbering,
                                const struct work *work);

/* Makes the changes that led from `base` to `ours` in `theirs`. Records are removed by their ids.
 */
struct version *version_rebase(const struct version *base, const struct version *ours,
                               struct version *theirs, const struct work *work);

/* Records SSJOIN_ERROR_INPUT with a message that quotes an id. Returns false. */
bool fail_id(ssjoin_error *error, const char *before, struct excerpt id, const char *after);

#endif
