#include "outfolder.h"

#include "base/draft.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define NEW_FOLDER_MODE 0777

struct identity {
    dev_t device;
    ino_t number;
};

static struct identity identity_of(const struct stat *status)
{
    return (struct identity){status->st_dev, status->st_ino};
}

static int compare_identities(const void *first, const void *second)
{
    const struct identity *a = first;
    const struct identity *b = second;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static bool is_same(const char *a, const char *b)
{
    struct stat x;
    struct stat y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

bool outfolder_is_meant(const char *path)
{
    struct stat status;
    if (!path || !*path || strcmp(path, "-") == 0)
        return false;
    return path[strlen(path) - 1] == '/' || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

/* Makes each folder whose slash lies after path[from]. Notes the first new one in `*made`. */
static bool make_folders(struct io *io, char *path, size_t from, size_t *made)
{
    for (char *slash = path + from; (slash = strchr(slash + 1, '/'));) {
        struct stat status;
        *slash = '\0';
        int number = mkdir(path, NEW_FOLDER_MODE & ~io->denied) == 0 ? 0 : errno;
        bool ok = (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
                  io_fail_system(io, "make the folder", path, number == EEXIST ? ENOTDIR : number);
        *slash = '/';
        if (!ok)
            return false;
        if (number == 0 && *made == 0)
            *made = (size_t)(slash - path);
    }
    return true;
}

static bool name_target(const struct outfolder *folder, struct io *io, const struct shard *shard,
                        char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s%s", folder->path, shard->name) < PATH_MAX ||
           io_fail_system(io, "write", path, ENAMETOOLONG);
}

bool outfolder_place(const struct outfolder *folder, struct io *io, const struct shard *shard,
                     char path[PATH_MAX])
{
    size_t made = 0;
    return name_target(folder, io, shard, path) &&
           make_folders(io, path, strlen(folder->path) - 1, &made);
}

/* Whether the folder is `outer` or lies below it, where it would be read the next time. */
static bool lies_within(const struct outfolder *folder, const char *outer)
{
    char path[2 * PATH_MAX];
    char *end = stpcpy(path, folder->path);
    struct stat status;
    while (stat(path, &status) == 0 && !is_same(path, outer) && !is_same(path, "/"))
        end = stpcpy(end, "../");
    return is_same(path, outer);
}

static bool check_place(const struct outfolder *folder, const struct dataset *input, bool is_left)
{
    if (input->listing.count == 0)
        return true;
    const struct shard *shard = &input->listing.shards[0];
    char own[PATH_MAX + 1];
    (void)snprintf(own, sizeof own, "%.*s.", (int)(shard->name - shard->path), shard->path);
    if (input->listing.is_folder ? lies_within(folder, own) : is_left && is_same(folder->path, own))
        return error_misuse(
            &folder->io->error, "%s is %s folder of the input %s; write to another folder",
            folder->path, is_same(folder->path, own) ? "the" : "within the", input->spec.path);
    return true;
}

/* Through links, any target could be any shard. */
static bool check_targets(const struct outfolder *folder, const struct listing *written,
                          const struct listing *read)
{
    struct identity *known = malloc((read->count + 1) * sizeof *known);
    if (!known)
        return error_no_memory(&folder->io->error);
    for (size_t i = 0; i < read->count; i++)
        known[i] = identity_of(&read->shards[i].status);
    qsort(known, read->count, sizeof *known, compare_identities);
    bool ok = true;
    for (size_t i = 0; i < written->count && ok; i++) {
        char path[PATH_MAX];
        struct stat status;
        ok = name_target(folder, folder->io, &written->shards[i], path);
        if (!ok || stat(path, &status) != 0)
            continue;
        struct identity target = identity_of(&status);
        if (bsearch(&target, known, read->count, sizeof *known, compare_identities))
            ok = error_misuse(&folder->io->error, "%s is also an input; write to another folder",
                              path);
    }
    free(known);
    return ok;
}

static int compare_by_name(const void *a, const void *b)
{
    return listing_compare_names(((const struct shard *)a)->name, ((const struct shard *)b)->name);
}

/* Whoever reads the folder would take them for part of the answer. */
static bool check_stale(const struct outfolder *folder, const struct listing *written)
{
    struct io unheard = {0};
    struct listing present = {0};
    size_t stale = 0;
    (void)listing_make(&present, &unheard, folder->path); /* an empty folder fails */
    for (size_t i = 0; i < present.count; i++) {
        struct shard shard = present.shards[i];
        if (!bsearch(&shard, written->shards, written->count, sizeof shard, compare_by_name)) {
            present.shards[i] = present.shards[stale];
            present.shards[stale++] = shard;
        }
    }
    if (stale > 0) {
        ssjoin_error *error = &folder->io->error;
        error_misuse(error, "this run would leave stale shards among its own in %s, ",
                     folder->path);
        listing_name_files(error->message, sizeof error->message, present.shards, stale);
        error_append(error, "; remove them, or write to another folder");
    }
    listing_free(&present);
    return stale == 0;
}

bool outfolder_holds(const struct outfolder *folder, const struct listing *written,
                     const char *path)
{
    char target[PATH_MAX];
    for (size_t i = 0; i < written->count; i++)
        if (name_target(folder, &(struct io){0}, &written->shards[i], target) &&
            paths_name_one_file(target, path))
            return true;
    return paths_name_one_file(folder->path, path);
}

bool outfolder_open(struct outfolder *folder, struct io *io, const char *path,
                    const struct dataset *inputs, size_t count)
{
    const struct listing *written = &inputs[0].listing;
    const struct shard *first = &written->shards[0];
    folder->io = io;
    if (written->count == 0)
        return error_misuse(&io->error, "%s has no current shard to write", inputs[0].spec.path);
    if (written->is_lone && !S_ISREG(first->status.st_mode) &&
        (first->status.st_mode || strcmp(first->path, "-") == 0))
        return error_misuse(&io->error,
                            "cannot write into the folder %s: the input is a stream, which has no "
                            "name of its own; give -o a file",
                            path);
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    if (snprintf(folder->path, PATH_MAX, "%s%s", path, slash) >= PATH_MAX)
        return io_fail_system(io, "write", path, ENAMETOOLONG);
    if (!make_folders(io, folder->path, 0, &folder->made))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!check_place(folder, &inputs[i], i == 0) ||
            !check_targets(folder, written, &inputs[i].listing))
            return false;
    if (access(folder->path, W_OK) != 0)
        return io_fail_system(io, "write", path, errno);
    return written->is_lone || check_stale(folder, written);
}

void outfolder_close(struct outfolder *folder)
{
    for (size_t at = strlen(folder->path); folder->made && at-- > folder->made;) {
        if (folder->path[at] != '/')
            continue;
        folder->path[at] = '\0';
        const char *name = strrchr(folder->path, '/');
        /* Beyond a .., the path may lead to folders that are not ours. */
        if (rmdir(folder->path) != 0 && !(name && name[1] == '\0'))
            break;
    }
    folder->made = 0;
}
