#include "outfolder.h"

#include "platform/file.h"
#include "platform/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static int compare_identities(const void *first, const void *second)
{
    const struct file_status *a = first;
    const struct file_status *b = second;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static bool is_same(const char *a, const char *b)
{
    struct file_status x;
    struct file_status y;
    return path_status_of(a, &x) && path_status_of(b, &y) && same_file(&x, &y);
}

bool outfolder_is_meant(const char *path)
{
    struct file_status status;
    if (!path || !*path || strcmp(path, "-") == 0)
        return false;
    char last[] = {path[strlen(path) - 1], '\0'};
    path_use_slashes(last);
    return *last == '/' || (path_status_of(path, &status) && status.kind == KIND_FOLDER);
}

/* Makes each folder whose slash lies after path[from]. Notes the first new one in `*made`. */
static bool make_folders(struct io *io, char *path, size_t from, size_t *made)
{
    char *slash = strrchr(path, '/');
    if (slash <= path + from)
        return true;
    struct file_status status;
    *slash = '\0';
    bool ok = true;
    int number = ENOTDIR;
    if (!path_status_of(path, &status)) {
        ok = !strchr(path, '/') || make_folders(io, path, from, made);
        number = ok && folder_make(path, io->denied) ? 0 : errno;
        *made = number == 0 && *made == 0 ? (size_t)(slash - path) : *made;
    }
    ok = ok && ((path_status_of(path, &status) && status.kind == KIND_FOLDER) ||
                io_fail_system(io, "make the folder", path, number == EEXIST ? ENOTDIR : number));
    *slash = '/';
    return ok;
}

static bool name_target(const struct outfolder *folder, struct io *io, const struct shard *shard,
                        char path[PATH_SIZE])
{
    return snprintf(path, PATH_SIZE, "%s%s", folder->path, shard->name) < PATH_SIZE ||
           io_fail_system(io, "write", path, ENAMETOOLONG);
}

bool outfolder_place(const struct outfolder *folder, struct io *io, const struct shard *shard,
                     char path[PATH_SIZE])
{
    size_t made = 0;
    return name_target(folder, io, shard, path) &&
           make_folders(io, path, strlen(folder->path) - 1, &made);
}

/* Whether the folder is `outer` or lies below it, where it would be read the next time. */
static bool lies_within(const struct outfolder *folder, const char *outer)
{
    char path[PATH_SIZE];
    if (!path_resolve(folder->path, path))
        return false;
    for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
        *end = '\0';
        if (is_same(*path ? path : "/", outer))
            return true;
    }
    return false;
}

static bool check_place(const struct outfolder *folder, const struct dataset *input, bool is_left)
{
    if (input->listing.count == 0)
        return true;
    const struct shard *shard = &input->listing.shards[0];
    char own[PATH_SIZE + 1];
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
    struct file_status *known = malloc((read->count + 1) * sizeof *known);
    if (!known)
        return error_no_memory(&folder->io->error);
    for (size_t i = 0; i < read->count; i++)
        known[i] = read->shards[i].status;
    qsort(known, read->count, sizeof *known, compare_identities);
    bool ok = true;
    for (size_t i = 0; i < written->count && ok; i++) {
        char path[PATH_SIZE];
        struct file_status status;
        ok = name_target(folder, folder->io, &written->shards[i], path);
        if (!ok || !path_status_of(path, &status))
            continue;
        if (bsearch(&status, known, read->count, sizeof *known, compare_identities))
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
    char target[PATH_SIZE];
    for (size_t i = 0; i < written->count; i++)
        if (name_target(folder, &(struct io){0}, &written->shards[i], target) &&
            paths_name_one_file(target, path))
            return true;
    return paths_name_one_file(folder->path, path);
}

bool outfolder_would_list(const struct outfolder *folder, const char *path)
{
    char rest[PATH_SIZE];
    (void)snprintf(rest, sizeof rest, "%s", path);
    path_use_slashes(rest);
    for (char *slash; (slash = strrchr(rest, '/'));) {
        *slash = '\0';
        if (listing_leaves_out(slash + 1))
            return false;
        if (is_same(rest, folder->path))
            return true;
    }
    return !listing_leaves_out(rest) && is_same(".", folder->path) && *path != '/';
}

bool outfolder_open(struct outfolder *folder, struct io *io, const char *path,
                    const struct dataset *inputs, size_t count)
{
    const struct listing *written = &inputs[0].listing;
    const struct shard *first = &written->shards[0];
    folder->io = io;
    if (written->count == 0)
        return error_misuse(&io->error, "%s has no current shard to write", inputs[0].spec.path);
    if (written->is_lone && first->status.kind != KIND_REGULAR &&
        (first->status.kind || strcmp(first->path, "-") == 0))
        return error_misuse(&io->error,
                            "cannot write into the folder %s: the input is a stream, which has no "
                            "name of its own; give -o a file",
                            path);
    size_t length = strlen(path);
    if (length + 1 >= PATH_SIZE)
        return io_fail_system(io, "write", path, ENAMETOOLONG);
    path_use_slashes(memcpy(folder->path, path, length));
    if (folder->path[length - 1] != '/')
        folder->path[length] = '/';
    if (!make_folders(io, folder->path, 0, &folder->made))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!check_place(folder, &inputs[i], i == 0) ||
            !check_targets(folder, written, &inputs[i].listing))
            return false;
    if (!path_is_writable(folder->path))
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
        if (!folder_remove(folder->path) && !(name && name[1] == '\0'))
            break;
    }
    folder->made = 0;
}
