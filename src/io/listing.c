#include "listing.h"

#include "base/span.h"
#include "base/text.h"
#include "platform/file.h"
#include "platform/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define MAX_NAMED 10 /* files in a message */

static const char *last_name(const char *path)
{
    const char *name = path;
    for (const char *at = path; *at; at++)
        if (at[0] == '/' && at[1] && at[1] != '/')
            name = at + 1;
    return name;
}

static bool is_among(const char *word, size_t length, const char *const *words)
{
    for (; *words; words++)
        if (span_is_any_case((struct span){word, length}, *words))
            return true;
    return false;
}

/* What lies beside shards and is none: Hadoop's markers, Excel's locks, notes and checksums. */
bool listing_leaves_out(const char *name)
{
    static const char *const stems[] = {"readme",  "license",    "licence",
                                        "md5sums", "sha256sums", NULL};
    static const char *const extensions[] = {".md", ".crc", ".md5", ".sha1", ".sha256", NULL};
    const char *extension = strrchr(name, '.');
    return name[0] == '.' || name[0] == '_' || strncmp(name, "~$", 2) == 0 ||
           (extension && is_among(extension, strlen(extension), extensions)) ||
           (!format_of_path(name) && is_among(name, strcspn(name, "."), stems));
}

static bool append(struct shard **files, size_t *count, size_t *capacity, const char *path,
                   size_t name_start, const struct file_status *status)
{
    size_t size = strlen(path) + 1;
    char *copy = array_reserve(files, capacity, *count + 1, sizeof **files) ? malloc(size) : NULL;
    if (copy)
        (*files)[(*count)++] =
            (struct shard){memcpy(copy, path, size), copy + name_start, *status, FORMAT_UNKNOWN};
    return copy != NULL;
}

static bool add_shard(struct listing *listing, struct io *io, const char *path, size_t name_start,
                      const struct file_status *status)
{
    return append(&listing->shards, &listing->count, &listing->capacity, path, name_start,
                  status) ||
           error_no_memory(&io->error);
}

static bool leave_out(struct listing *listing, struct io *io, const char *path, size_t name_start)
{
    struct file_status status = {0};
    (void)path_status_of(path, &status);
    return append(&listing->left_out, &listing->left_out_count, &listing->left_out_capacity, path,
                  name_start, &status) ||
           error_no_memory(&io->error);
}

static bool is_dots(const char *name)
{
    return name[0] == '.' && name[strspn(name, "./")] == '\0';
}

/* A private folder hides the files in it, whatever their own modes. */
static void note_folder_of(struct io *io, const char *path)
{
    char folder[PATH_SIZE + 1];
    struct file_status status;
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)(last_name(path) - path), path);
    if (path_status_of(folder, &status))
        io->denied |= status.denied;
}

static bool add_path(struct listing *listing, struct io *io, const char *path, size_t name_start);

static const char *separator_after(const char *folder)
{
    return folder[strlen(folder) - 1] == '/' ? "" : "/";
}

/* A folder or a pattern whose entries are being added. */
struct entry_source {
    struct listing *listing;
    struct io *io;
    const char *path;
    size_t name_start;
};

static bool add_entry(void *user, const char *name)
{
    const struct entry_source *source = user;
    struct text inner = {0};
    text_format(&inner, "%s%s%s", source->path, separator_after(source->path), name);
    bool ok = inner.failed ? error_no_memory(&source->io->error)
                           : (listing_leaves_out(name) ? leave_out : add_path)(
                                 source->listing, source->io, inner.bytes, source->name_start);
    free(inner.bytes);
    return ok;
}

static bool add_folder(struct listing *listing, struct io *io, const char *path, size_t name_start)
{
    return folder_list(path, add_entry, &(struct entry_source){listing, io, path, name_start}) ||
           io_fail_system(io, "read", path, errno);
}

/* Links are followed. One that leads in a circle ends in ELOOP. */
static bool add_path(struct listing *listing, struct io *io, const char *path, size_t name_start)
{
    struct file_status status;
    if (!path_status_of(path, &status))
        return io_fail_system(io, "read", path, errno);
    io->denied |= status.denied;
    if (status.kind == KIND_FOLDER)
        return add_folder(listing, io, path, name_start);
    if (status.kind != KIND_REGULAR)
        return error_set(&io->error, SSJOIN_ERROR_IO,
                         "cannot read %s as a shard: it is not a regular file", path);
    return add_shard(listing, io, path, name_start, &status);
}

/* The length in `match` of the folders that `pattern` spells out before its first wildcard. */
static size_t fixed_length(const char *pattern, const char *match)
{
    const char *wildcard = path_find_wildcard(pattern);
    const char *name = match;
    for (const char *at = pattern; at < wildcard; at++) {
        if (at[0] == '/' && at[1] != '/') {
            name += strcspn(name, "/");
            name += strspn(name, "/");
        }
    }
    return (size_t)(name - match);
}

static bool add_match(void *user, const char *match)
{
    const struct entry_source *source = user;
    const char *name = last_name(match);
    if (is_dots(name))
        return true;
    if (name > match)
        note_folder_of(source->io, match);
    /* A pattern such as *.md asks for what is otherwise left out. */
    bool is_wanted = listing_leaves_out(last_name(source->path)) || !listing_leaves_out(name);
    return (is_wanted ? add_path : leave_out)(source->listing, source->io, match,
                                              fixed_length(source->path, match));
}

static bool add_matches(struct listing *listing, struct io *io, const char *pattern)
{
    /* Other programs search all levels for it, so one level would leave shards out unnoticed. */
    if (strstr(pattern, "**/"))
        return error_misuse(&io->error,
                            "%s: ** is not understood; give a folder, which is read with all that "
                            "lies below it, or a * for each level",
                            pattern);
    if (path_match(pattern, add_match, &(struct entry_source){listing, io, pattern, 0}))
        return true;
    if (errno != ENOENT)
        return io_fail_system(io, "list the folders of", pattern, errno);
    io_fail_system(io, "read", pattern, ENOENT);
    return error_append(&io->error, ", and nothing matches it as a pattern");
}

int listing_compare_names(const char *a, const char *b)
{
    const char *x = a;
    const char *y = b;
    while (*x || *y) {
        size_t size = 1;
        if (strspn(x, DIGITS) && strspn(y, DIGITS)) {
            x += strspn(x, "0");
            y += strspn(y, "0");
            size = strspn(x, DIGITS);
            if (size != strspn(y, DIGITS))
                return size < strspn(y, DIGITS) ? -1 : 1;
        } else if (!strspn(x, DIGITS) != !strspn(y, DIGITS) && *x && *y) {
            return strspn(x, DIGITS) ? -1 : 1; /* a number comes before any other character */
        }
        int order = memcmp(x, y, size);
        if (order)
            return order;
        x += size;
        y += size;
    }
    return strcmp(a, b);
}

static int compare_shards(const void *a, const void *b)
{
    return listing_compare_names(((const struct shard *)a)->path, ((const struct shard *)b)->path);
}

/* Hidden files are the least likely to be data, so they are the last to be named. */
static int compare_left_out(const void *a, const void *b)
{
    int order = (*last_name(((const struct shard *)a)->path) == '.') -
                (*last_name(((const struct shard *)b)->path) == '.');
    return order ? order : compare_shards(a, b);
}

bool listing_make(struct listing *listing, struct io *io, const char *given)
{
    char path[PATH_SIZE];
    if (snprintf(path, sizeof path, "%s", given) >= PATH_SIZE)
        return io_fail_system(io, "read", given, ENAMETOOLONG);
    path_use_slashes(path);
    struct file_status status = {0};
    bool exists = strcmp(path, "-") != 0 && path_status_of(path, &status);
    struct file_status redirected;
    if (strcmp(path, "-") == 0 && file_status_of(STANDARD_INPUT, &redirected))
        io->denied |= redirected.denied;
    io->denied |= status.denied;
    listing->is_folder = exists && status.kind == KIND_FOLDER;
    listing->is_lone = exists ? !listing->is_folder : !path_find_wildcard(path);
    if (listing->is_lone)
        return add_shard(listing, io, path, (size_t)(last_name(path) - path), &status);
    if (exists ? !add_folder(listing, io, path, strlen(path) + strlen(separator_after(path)))
               : !add_matches(listing, io, path))
        return false;
    if (listing->count == 0)
        return error_set(&io->error, SSJOIN_ERROR_IO,
                         "%s has no file to read; notes, checksums and names that start with . or "
                         "_ are left out",
                         path);
    qsort(listing->shards, listing->count, sizeof *listing->shards, compare_shards);
    if (listing->left_out_count > 0)
        qsort(listing->left_out, listing->left_out_count, sizeof *listing->left_out,
              compare_left_out);
    return true;
}

void listing_name_files(char *text, size_t size, const struct shard *files, size_t count)
{
    message_append(text, size, "%zu file%s", count, io_plural(count));
    for (size_t i = 0; i < min64(count, MAX_NAMED); i++)
        message_append(text, size, "%s %s%s", i ? "," : ":", files[i].path,
                       files[i].status.kind == KIND_FOLDER ? "/" : "");
    if (count > MAX_NAMED)
        message_append(text, size, " and %zu more", count - MAX_NAMED);
}

bool listing_describe_left_out(const struct listing *listing, char text[MESSAGE_SIZE])
{
    (void)snprintf(text, MESSAGE_SIZE, "left out ");
    listing_name_files(text, MESSAGE_SIZE, listing->left_out, listing->left_out_count);
    message_append(text, MESSAGE_SIZE, "; a pattern such as '_*' or '*.md' reads such files");
    return listing->left_out_count > 0;
}

static bool check_formats(const struct listing *listing, struct io *io)
{
    const struct shard *table = NULL;
    const struct shard *other = NULL;
    for (size_t i = listing->count; i-- > 0;)
        if (listing->shards[i].format || listing->shards[i].status.size > 0 || !listing->has_binary)
            *(listing->shards[i].format ? &table : &other) = &listing->shards[i];
    if (!table || !other)
        return true;
    const char *name = last_name(table->path);
    return error_misuse(&io->error,
                        "%s is named as a table, but %s is not; choose the shards with a pattern "
                        "in quotes, such as '%.*s*%s', or read them all with --format",
                        table->path, other->path, (int)(name - table->path), table->path,
                        format_extensions(name));
}

static bool has_parquet_magic(const struct shard *shard)
{
    uint64_t size = shard->status.size;
    int fd = shard->status.kind == KIND_REGULAR && size > 2 * PARQUET_MAGIC_SIZE
                 ? file_open(shard->path, ACCESS_READ)
                 : -1;
    bool found = fd >= 0;
    for (uint64_t end = 0; end < 2 && found; end++) {
        char bytes[PARQUET_MAGIC_SIZE];
        found = file_read_at(fd, bytes, sizeof bytes, end * (size - PARQUET_MAGIC_SIZE)) ==
                    sizeof bytes &&
                memcmp(bytes, PARQUET_MAGIC, sizeof bytes) == 0;
    }
    if (fd >= 0)
        file_close(fd);
    return found;
}

/* A stated format is for both inputs, so it does not turn a binary file into text. */
static enum file_format choose_format(const struct listing *listing, const struct shard *shard,
                                      enum file_format stated)
{
    enum file_format named = format_of_path(shard->path);
    if (format_is_binary(named))
        return named;
    /* Hive and Impala give their files no extension. */
    if ((!named || listing->is_lone) && has_parquet_magic(shard))
        return FORMAT_PARQUET;
    return stated ? stated : named;
}

bool listing_choose_formats(struct listing *listing, struct io *io, const struct input_spec *spec)
{
    for (size_t i = 0; i < listing->count; i++) {
        struct shard *shard = &listing->shards[i];
        shard->format = choose_format(listing, shard, spec->format);
        listing->has_binary |= format_is_binary(shard->format);
    }
    return check_formats(listing, io);
}

void listing_keep(struct listing *listing, const bool *keep)
{
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        if (keep[i])
            listing->shards[kept++] = listing->shards[i];
        else
            free(listing->shards[i].path);
    }
    listing->count = kept;
}

void listing_free(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->shards[i].path);
    for (size_t i = 0; i < listing->left_out_count; i++)
        free(listing->left_out[i].path);
    free(listing->shards);
    free(listing->left_out);
    *listing = (struct listing){0};
}
