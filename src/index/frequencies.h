/* How many live records of a version have each token, for TF-IDF. */
#ifndef SSJOIN_INDEX_FREQUENCIES_H
#define SSJOIN_INDEX_FREQUENCIES_H

#include "index/version.h"

/* They change only while they have one user. */
struct frequencies {
    atomic_uint users;
    struct version *version;
    struct grammar grammar;
    struct store store;
    struct vocabulary vocabulary;
};

/* How frequencies have changed since some moment. Start it zeroed. */
struct frequency_changes {
    struct bag before; /* the changed tokens, with their frequencies then */
    u64 records;       /* likewise */
    bool tracked;      /* false: too much has changed to tell */
};

bool frequencies_serve(const struct frequencies *frequencies, const struct version *version,
                       struct grammar grammar);

/* Makes them those of `version`, by counting only what differs if it can. They may be NULL before,
 * and are after a failure. */
bool frequencies_update(struct frequencies **frequencies, struct version *version,
                        struct grammar grammar, struct frequency_changes *changes,
                        const struct work *work);

/* Frees them with their last use. They may be NULL. */
void frequencies_release(struct frequencies *frequencies);

/* At least 1: the factor by which a weight of that moment can be off, either way. */
double frequencies_drift(const struct frequencies *frequencies,
                         const struct frequency_changes *changes);

#endif
