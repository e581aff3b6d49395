/* Saving an index. Writers take turns by a lock on its file. */
#include <errno.h>
#include <stdlib.h>

#include "index/catalog.h"
#include "index/change.h"
#include "platform/draft.h"
#include "platform/file.h"

#define LEAST_WASTE MIB /* in a file that is compacted unasked */

/* Returns the file that has the name once it is locked, or -1 with errno. */
static int open_locked(const char *path)
{
    for (;;) {
        struct file_status status;
        struct file_status named;
        int file = file_open(path, ACCESS_UPDATE);
        if (file < 0)
            return -1;
        bool locked =
            file_status_of(file, &status) && file_lock(file) && path_status_of(path, &named);
        if (locked && same_file(&status, &named))
            return file;
        int number = errno;
        file_close(file);
        errno = number;
        if (!locked)
            return -1;
    }
}

static void unlock(struct origin *origin)
{
    if (origin->lock >= 0)
        file_close(origin->lock);
    origin->lock = -1;
}

static bool has_file(const struct origin *origin, ssjoin_error *error)
{
    return origin->path || error_misuse(error, "the index has no file yet; save it first");
}

bool catalog_begin(struct catalog *catalog, ssjoin_error *error)
{
    struct origin *origin = &catalog->origin;
    if (!origin->path || origin->lock >= 0)
        return has_file(origin, error);
    origin->lock = open_locked(origin->path);
    if (origin->lock < 0)
        return fail_system("write", origin->path, error);
    if (catalog_refresh(catalog, error))
        return true;
    unlock(origin);
    return false;
}

static void set_base(struct catalog *catalog, struct version *version)
{
    version_release(catalog->origin.base);
    catalog->origin.base = version_share(version);
    catalog->origin.unsaved_denied = 0;
    catalog_publish(catalog, version);
}

bool catalog_roll_back(struct catalog *catalog, ssjoin_error *error)
{
    struct version *base = catalog->origin.base;
    unlock(&catalog->origin);
    if (!base || base == catalog->latest)
        return true;
    /* The next records will have the numbers of those that go. */
    base = version_new(++catalog->numberings, base->shape, base, base->count, error);
    if (base)
        set_base(catalog, base);
    return base != NULL;
}

/* Writes only the live records, to a file that then takes the draft's name. A `birth` of 0 makes it
 * a new index. */
static bool write_anew(struct catalog *catalog, struct draft *draft, u64 birth, const char *path,
                       ssjoin_error *error)
{
    struct origin *origin = &catalog->origin;
    struct work work = catalog_work(catalog, error);
    struct version *version = catalog->latest;
    if (!version_prepare(version, error))
        return false;
    version = version->count > 1 || version->removed
                  ? version_compact(version, ++catalog->numberings, &work)
                  : version_share(version);
    struct stored stored = {.header.birth = birth};
    text_add(&stored.settings, catalog->settings.bytes.bytes, catalog->settings.bytes.length);
    char *real = malloc(PATH_SIZE);
    bool ready = version && real && !stored.settings.failed;
    if (!ready)
        error_no_memory(error);
    int file = ready ? draft_open(draft, birth ? 0 : origin->denied) : -1;
    bool whole = file >= 0 && stored_write(file, &stored, version, error);
    bool named = (whole && draft_commit(draft, file) &&
                  (birth ? copy_bytes(real, origin->path, strlen(origin->path) + 1) != NULL
                         : path_resolve(draft->target, real))) ||
                 fail_system("write", path, error);
    if (file >= 0 && !whole)
        file_close(file);
    draft_discard(draft);
    if (!ready || !named) {
        version_release(version);
        stored_close(&stored);
        free(real);
        return false;
    }
    stored_close(&origin->stored);
    free(origin->path);
    origin->stored = stored;
    origin->path = real;
    set_base(catalog, version);
    return true;
}

/* Whether over half of the file is removed records, merged segments and old manifests. */
static bool is_wasteful(const struct origin *origin, const struct version *version)
{
    double live =
        (double)version->bytes * version_rows(version) / (double)max64(version_records(version), 1);
    return (double)origin->stored.header.length > 2 * live + LEAST_WASTE;
}

/* Saves to the locked file that the index came from. */
static bool update(struct catalog *catalog, struct draft *draft, int file, bool compacts,
                   const char *path, ssjoin_error *error)
{
    struct origin *origin = &catalog->origin;
    if (!catalog_refresh(catalog, error))
        return false;
    if (!compacts && catalog->latest == origin->base)
        return true;
    if (!file_deny(file, origin->unsaved_denied))
        return error_set(error, SSJOIN_ERROR_IO,
                         "cannot add to %s: more users can read it than can read the input, and "
                         "it is another user's; to share the rows, chmod the input",
                         path);
    u64 birth = origin->stored.header.birth;
    if (compacts || stored_is_stale(&origin->stored))
        return write_anew(catalog, draft, birth, path, error);
    /* That needs room for a copy and leave to write in the folder, which appending does not. */
    if (is_wasteful(origin, catalog->latest) &&
        write_anew(catalog, draft, birth, path, &(ssjoin_error){0}))
        return true;
    if (!stored_append(file, &origin->stored, origin->base, catalog->latest, error))
        return fail_system("write", path, error);
    set_base(catalog, version_share(catalog->latest));
    return true;
}

static bool is_origin(const struct origin *origin, const char *path)
{
    char real[PATH_SIZE];
    return origin && origin->path && path_resolve(path, real) && strcmp(real, origin->path) == 0;
}

static bool save(struct catalog *catalog, const char *path, bool compacts, ssjoin_error *error)
{
    struct origin *origin = &catalog->origin;
    struct draft draft = {0};
    if (!draft_aim(&draft, path))
        return fail_system("write", path, error);
    if (origin->lock >= 0 && is_origin(origin, path))
        return update(catalog, &draft, origin->lock, compacts, path, error);
    unlock(origin); /* `path` may be another name of the same file */
    int file = open_locked(draft.target);
    if (file < 0)
        return errno == ENOENT && *path ? write_anew(catalog, &draft, 0, path, error)
                                        : fail_system("write", path, error);
    bool saved =
        draft_is_stream(&draft)
            ? error_set(error, SSJOIN_ERROR_IO, "cannot write the index %s: it is no file", path)
        : is_origin(origin, path) ? update(catalog, &draft, file, compacts, path, error)
                                  : write_anew(catalog, &draft, 0, path, error);
    file_close(file);
    return saved;
}

/* `path` may be the origin's own, which saving replaces. */
static bool save_and_unlock(struct catalog *catalog, const char *path, bool compacts,
                            ssjoin_error *error)
{
    struct text copy = {0};
    text_format(&copy, "%s", path);
    bool saved = copy.failed ? error_no_memory(error) : save(catalog, copy.bytes, compacts, error);
    unlock(&catalog->origin);
    free(copy.bytes);
    return saved;
}

bool catalog_save(struct catalog *catalog, const char *path, ssjoin_error *error)
{
    return save_and_unlock(catalog, path, false, error);
}

bool catalog_commit(struct catalog *catalog, ssjoin_error *error)
{
    return has_file(&catalog->origin, error) && catalog_save(catalog, catalog->origin.path, error);
}

bool catalog_compact(struct catalog *catalog, ssjoin_error *error)
{
    struct work work = catalog_work(catalog, error);
    if (catalog->origin.path)
        return save_and_unlock(catalog, catalog->origin.path, true, error);
    return version_prepare(catalog->latest, error) &&
           catalog_publish(catalog, version_compact(catalog->latest, ++catalog->numberings, &work));
}

/* Whether there is a file with any bytes. Its header is zero where it cannot be read. */
static bool peek(const char *path, struct header *header)
{
    struct file_status status;
    *header = (struct header){0};
    if (!path_status_of(path, &status) || status.kind != KIND_REGULAR || status.size == 0)
        return false;
    struct index_file *file = index_file_open(path, &(ssjoin_error){0});
    if (file)
        (void)header_read(file, header, &(ssjoin_error){0});
    index_file_release(file);
    return true;
}

bool is_index_file(const char *path)
{
    struct header header;
    return peek(path, &header) && memcmp(header.magic, INDEX_MAGIC, sizeof header.magic) == 0;
}

bool origin_may_overwrite(const struct origin *origin, const char *path, ssjoin_error *error)
{
    struct header header;
    if (is_origin(origin, path) || !peek(path, &header))
        return true;
    if (!is_index_file(path))
        return error_misuse(error, "%s is not an index, and saving would destroy it", path);
    return (header.version <= INDEX_VERSION && header.birth == header.body_check) ||
           error_misuse(error,
                        "the index %s has changed since it was first saved, and saving would lose "
                        "those changes",
                        path);
}
