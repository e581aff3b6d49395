#include "index/catalog.h"

#include <stdlib.h>

#include "index/change.h"
#include "platform/file.h"
#include "platform/path.h"

#define SMALL_FILE FILE_STEP /* one read checks it whole, so opening does */

void catalog_init(struct catalog *catalog)
{
    mutex_init(&catalog->publishing);
    mutex_init(&catalog->writing);
    catalog->origin.lock = -1;
}

void catalog_close(struct catalog *catalog)
{
    struct origin *origin = &catalog->origin;
    if (origin->lock >= 0)
        file_close(origin->lock);
    version_release(catalog->latest);
    version_release(origin->base);
    stored_close(&origin->stored);
    free(origin->path);
    free(catalog->settings.bytes.bytes);
    mutex_destroy(&catalog->publishing);
    mutex_destroy(&catalog->writing);
}

struct version *catalog_version(struct catalog *catalog)
{
    mutex_lock(&catalog->publishing);
    struct version *version = version_share(catalog->latest);
    mutex_unlock(&catalog->publishing);
    return version;
}

bool catalog_publish(struct catalog *catalog, struct version *version)
{
    if (!version)
        return false;
    mutex_lock(&catalog->publishing);
    struct version *older = catalog->latest;
    catalog->latest = version;
    mutex_unlock(&catalog->publishing);
    version_release(older);
    return true;
}

bool catalog_read_settings(struct catalog *catalog, const char *path, ssjoin_error *error)
{
    struct origin *origin = &catalog->origin;
    struct file_status status;
    if (!stored_open(&origin->stored, path, error) || !stored_read(&origin->stored, error))
        return false;
    origin->path = malloc(PATH_SIZE);
    if (!origin->path)
        return error_no_memory(error);
    if (!path_resolve(path, origin->path) ||
        !file_status_of(origin->stored.file->descriptor, &status))
        return fail_system("read", path, error);
    origin->denied = status.denied;
    text_add(&catalog->settings.bytes, origin->stored.settings.bytes,
             origin->stored.settings.length);
    if (catalog->settings.bytes.failed)
        return error_no_memory(error);
    return settings_parse(&catalog->settings) || fail_damaged(path, error);
}

static bool check_whole(struct catalog *catalog, ssjoin_error *error)
{
    const struct stored *stored = &catalog->origin.stored;
    const struct version *version = catalog->latest;
    struct record_list removed = {0};
    bool ok =
        stored->header.version == 1 || body_read(stored->file, &stored->header, NULL, NULL, error);
    for (u32 i = 0; ok && i < version->count; i++)
        ok = segment_fetch_parts(version->segments[i], SEGMENT_WHOLE, error);
    ok = ok && version_prepare(version, error) &&
         version_list_removed(version, 0, &removed, error) &&
         (removed.count == version->removed || segment_fail(version->segments[0], error));
    free(removed.ids);
    return ok;
}

bool catalog_read_records(struct catalog *catalog, bool whole, ssjoin_error *error)
{
    struct origin *origin = &catalog->origin;
    struct work work = catalog_work(catalog, error);
    origin->base = stored_version(&origin->stored, NULL, 0, catalog->shape, &work);
    return origin->base && catalog_publish(catalog, version_share(origin->base)) &&
           ((!whole && origin->stored.header.length > SMALL_FILE) || check_whole(catalog, error));
}

/* Whether `now` has only had bytes appended since it was `old`. */
static bool extends(const struct stored *now, const struct stored *old)
{
    struct trailer trailer;
    return !stored_is_stale(old) && !stored_is_stale(now) &&
           now->header.length >= old->header.length &&
           index_file_read(now->file, &trailer, sizeof trailer, old->header.length - sizeof trailer,
                           &(ssjoin_error){0}) &&
           trailer.check == old->trailer.check;
}

static bool is_same_index(const struct stored *now, const struct stored *old, ssjoin_error *error)
{
    return (now->header.birth == old->header.birth &&
            now->settings.length == old->settings.length &&
            !memcmp(now->settings.bytes, old->settings.bytes, old->settings.length)) ||
           error_set(error, SSJOIN_ERROR_IO,
                     "the index %s was replaced by another after it was read, so nothing was "
                     "written to it",
                     now->file->path);
}

/* Makes what the file has now the base, and makes the unsaved changes again on top of it. */
static bool catch_up(struct catalog *catalog, const struct stored *now, ssjoin_error *error)
{
    struct origin *origin = &catalog->origin;
    struct work work = catalog_work(catalog, error);
    bool changed = catalog->latest != origin->base;
    u64 numbering =
        !changed && extends(now, &origin->stored) ? origin->base->numbering : ++catalog->numberings;
    struct version *theirs = stored_version(now, origin, numbering, catalog->shape, &work);
    struct version *next = NULL;
    if (theirs && !changed)
        next = version_share(theirs);
    else if (theirs && version_prepare(theirs, error))
        next = version_rebase(origin->base, catalog->latest, theirs, &work);
    if (error->status == SSJOIN_ERROR_INPUT) {
        error->status = SSJOIN_ERROR_IO;
        error_append(error, ", which another writer has added to %s meanwhile", origin->path);
    }
    version_release(next ? origin->base : theirs);
    origin->base = next ? theirs : origin->base;
    return catalog_publish(catalog, next);
}

bool catalog_refresh(struct catalog *catalog, ssjoin_error *error)
{
    struct origin *origin = &catalog->origin;
    struct stored now = {0};
    if (!origin->path)
        return true;
    bool ok = stored_open(&now, origin->path, error);
    if (ok && now.header.check != origin->stored.header.check) {
        ok = stored_read(&now, error) && is_same_index(&now, &origin->stored, error) &&
             catch_up(catalog, &now, error);
        if (ok) {
            stored_close(&origin->stored);
            origin->stored = now;
            return true;
        }
    }
    stored_close(&now);
    return ok;
}
