#include "listing.h"

#include "base/draft.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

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
        if (strlen(*words) == length && strncasecmp(word, *words, length) == 0)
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
                   size_t name_start, const struct stat *status)
{
    size_t size = strlen(path) + 1;
    char *copy = array_reserve(files, capacity, *count + 1, sizeof **files) ? malloc(size) : NULL;
    if (copy)
        (*files)[(*count)++] =
            (struct shard){memcpy(copy, path, size), copy + name_start, *status, FORMAT_UNKNOWN};
    return copy != NULL;
}

static void note_mode(struct io *io, const struct stat *status)
{
    if (S_ISREG(status->st_mode) || S_ISDIR(status->st_mode))
        io->denied |= file_denied_modes(status);
}

static bool add_shard(struct listing *listing, struct io *io, const char *path, size_t name_start,
                      const struct stat *status)
{
    return append(&listing->shards, &listing->count, &listing->capacity, path, name_start,
                  status) ||
           error_no_memory(&io->error);
}

static bool leave_out(struct listing *listing, struct io *io, const char *path, size_t name_start)
{
    struct stat status = {0};
    (void)stat(path, &status);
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
    char folder[PATH_MAX + 1];
    struct stat status;
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)(last_name(path) - path), path);
    if (stat(folder, &status) == 0)
        note_mode(io, &status);
}

static bool add_path(struct listing *listing, struct io *io, const char *path, size_t name_start);

static const char *separator_after(const char *folder)
{
    return folder[strlen(folder) - 1] == '/' ? "" : "/";
}

static bool add_folder(struct listing *listing, struct io *io, const char *path, size_t name_start)
{
    DIR *folder = opendir(path);
    if (!folder)
        return io_fail_system(io, "read", path, errno);
    struct text inner = {0};
    bool ok = true;
    while (ok) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry) {
            ok = errno == 0 || io_fail_system(io, "read", path, errno);
            break;
        }
        if (is_dots(entry->d_name))
            continue;
        inner.length = 0;
        text_format(&inner, "%s%s%s", path, separator_after(path), entry->d_name);
        if (inner.failed)
            ok = error_no_memory(&io->error);
        else if (listing_leaves_out(entry->d_name))
            ok = leave_out(listing, io, inner.bytes, name_start);
        else
            ok = add_path(listing, io, inner.bytes, name_start);
    }
    free(inner.bytes);
    closedir(folder);
    return ok;
}

/* Links are followed. One that leads in a circle ends in ELOOP. */
static bool add_path(struct listing *listing, struct io *io, const char *path, size_t name_start)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return io_fail_system(io, "read", path, errno);
    note_mode(io, &status);
    if (S_ISDIR(status.st_mode))
        return add_folder(listing, io, path, name_start);
    if (!S_ISREG(status.st_mode))
        return error_set(&io->error, SSJOIN_ERROR_IO,
                         "cannot read %s as a shard: it is not a regular file", path);
    return add_shard(listing, io, path, name_start, &status);
}

/* The first character that glob expands, or NULL. */
static const char *find_wildcard(const char *pattern)
{
    for (const char *at = pattern; *at; at++) {
        if (strchr("*?[", *at))
            return at;
        at += at[0] == '\\' && at[1];
    }
    return NULL;
}

/* The length in `match` of the folders that `pattern` spells out before its first wildcard. */
static size_t fixed_length(const char *pattern, const char *match)
{
    const char *wildcard = find_wildcard(pattern);
    const char *name = match;
    for (const char *at = pattern; at < wildcard; at++) {
        if (at[0] == '/' && at[1] != '/') {
            name += strcspn(name, "/");
            name += strspn(name, "/");
        }
    }
    return (size_t)(name - match);
}

/* A folder that cannot be read would hide shards. */
static int stops_matching(const char *path, int number)
{
    (void)path;
    return number != ENOENT && number != ENOTDIR;
}

static bool add_matches(struct listing *listing, struct io *io, const char *pattern)
{
    /* Other programs search all levels for it, so one level would leave shards out unnoticed. */
    if (strstr(pattern, "**/"))
        return error_misuse(&io->error,
                            "%s: ** is not understood; give a folder, which is read with all that "
                            "lies below it, or a * for each level",
                            pattern);
    glob_t matches = {0};
    int result = glob(pattern, GLOB_NOSORT, stops_matching, &matches);
    bool ok = result == 0;
    if (result == GLOB_NOMATCH) {
        io_fail_system(io, "read", pattern, ENOENT);
        error_append(&io->error, ", and nothing matches it as a pattern");
    } else if (!ok) {
        io_fail_system(io, "list the folders of", pattern, errno);
    }
    /* A pattern such as *.md asks for what is otherwise left out. */
    bool takes_all = listing_leaves_out(last_name(pattern));
    for (size_t i = 0; ok && i < matches.gl_pathc; i++) {
        const char *match = matches.gl_pathv[i];
        const char *name = last_name(match);
        if (is_dots(name))
            continue;
        if (name > match)
            note_folder_of(io, match);
        ok = (takes_all || !listing_leaves_out(name) ? add_path : leave_out)(
            listing, io, match, fixed_length(pattern, match));
    }
    globfree(&matches);
    return ok;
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

bool listing_make(struct listing *listing, struct io *io, const char *path)
{
    struct stat status = {0};
    bool exists = strcmp(path, "-") != 0 && stat(path, &status) == 0;
    struct stat redirected;
    if (strcmp(path, "-") == 0 && fstat(STDIN_FILENO, &redirected) == 0)
        note_mode(io, &redirected);
    note_mode(io, &status);
    listing->is_folder = exists && S_ISDIR(status.st_mode);
    listing->is_lone = exists ? !listing->is_folder : !find_wildcard(path);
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
                       S_ISDIR(files[i].status.st_mode) ? "/" : "");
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
        if (listing->shards[i].format || listing->shards[i].status.st_size > 0 ||
            !listing->has_binary)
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
    off_t size = shard->status.st_size;
    int fd = S_ISREG(shard->status.st_mode) && size > 2 * PARQUET_MAGIC_SIZE
                 ? open(shard->path, O_RDONLY | O_CLOEXEC)
                 : -1;
    bool found = fd >= 0;
    for (int end = 0; end < 2 && found; end++) {
        char bytes[PARQUET_MAGIC_SIZE];
        found = pread(fd, bytes, sizeof bytes, end * (size - PARQUET_MAGIC_SIZE)) == sizeof bytes &&
                memcmp(bytes, PARQUET_MAGIC, sizeof bytes) == 0;
    }
    if (fd >= 0)
        close(fd);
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
