/* An open index: its settings, its latest version, and its file. Any thread may take a version to
 * read. All other functions here need the turn to write. */
#ifndef SSJOIN_INDEX_CATALOG_H
#define SSJOIN_INDEX_CATALOG_H

#include "index/file.h"
#include "platform/thread.h"

/* It must not be moved. */
struct catalog {
    struct allowance allowance;
    struct settings settings;
    struct record_shape shape;

    struct mutex publishing; /* for `latest` alone, and never held for long */
    struct version *latest;

    struct mutex writing; /* the turn, among this process's threads */
    u64 numberings;
    struct origin origin;
};

/* For a zeroed one. */
void catalog_init(struct catalog *catalog);
void catalog_close(struct catalog *catalog);

/* The caller releases it. */
struct version *catalog_version(struct catalog *catalog);

/* Takes over the caller's use of `version`. Returns whether there is one. */
bool catalog_publish(struct catalog *catalog, struct version *version);

/* For a call that has no context. */
static inline struct work catalog_work(struct catalog *catalog, ssjoin_error *error)
{
    return (struct work){&catalog->allowance, .error = error};
}

/* The first step of opening a file: it gives the catalog its settings. The second needs a shape. */
bool catalog_read_settings(struct catalog *catalog, const char *path, ssjoin_error *error);
bool catalog_read_records(struct catalog *catalog, bool whole, ssjoin_error *error);

/* As the public function of the same name. */
bool catalog_refresh(struct catalog *catalog, ssjoin_error *error);

/* ---- save.c: likewise ---- */

bool catalog_begin(struct catalog *catalog, ssjoin_error *error);
bool catalog_roll_back(struct catalog *catalog, ssjoin_error *error);
bool catalog_save(struct catalog *catalog, const char *path, ssjoin_error *error);
bool catalog_commit(struct catalog *catalog, ssjoin_error *error);
bool catalog_compact(struct catalog *catalog, ssjoin_error *error);

/* As ssjoin_index_check_overwrite. `origin` may be NULL. */
bool origin_may_overwrite(const struct origin *origin, const char *path, ssjoin_error *error);

bool is_index_file(const char *path);

#endif
