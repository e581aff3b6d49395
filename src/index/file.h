/* An index as a file; docs/index.md has the format. */
#ifndef SSJOIN_INDEX_FILE_H
#define SSJOIN_INDEX_FILE_H

#include "index/catalog.h"

/* The file that an index was last loaded from or saved to. Start it zeroed, and free `path`. */
struct origin {
    char *path; /* without links */
    u64 birth;  /* as in its header */
    u32 saved;  /* the first records, which it has */
    bool stale; /* it lacks sketches that this release can use */
    u32 denied; /* the permissions that a new file lacks */
};

/* Gives a zeroed catalog its settings, opens it, and fills it. */
bool catalog_load(struct catalog *catalog, struct origin *origin, const char *path,
                  ssjoin_error *error);

bool catalog_save(struct catalog *catalog, struct origin *origin, const char *path,
                  ssjoin_error *error);

/* As ssjoin_index_check_overwrite. */
bool origin_may_overwrite(const struct origin *origin, const char *path, ssjoin_error *error);

bool is_index_file(const char *path);

#endif
