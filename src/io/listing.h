/* The files that an input's path stands for: itself, or the shards of a folder or a pattern. */
#ifndef IO_LISTING_H
#define IO_LISTING_H

#include "format.h"
#include "io.h"

#include <sys/stat.h>

struct shard {
    char *path;
    const char *name; /* the end of `path`, below the folder or from the pattern's first wildcard */
    struct stat status; /* when it was listed; zero for a lone file that could not be found */
};

struct listing {
    struct shard *shards; /* in natural order: part-2 before part-10 */
    size_t count;         /* at least 1 */
    size_t capacity;
    bool is_lone;   /* the path names one file, pipe or device, or nothing */
    bool is_folder; /* neither that nor a pattern */
};

/* A path that exists is never a pattern. `listing` starts zeroed; always call listing_free. */
bool listing_make(struct listing *listing, struct io *io, const char *path);
void listing_free(struct listing *listing);

/* Fails if only some shards are named as tables, since the others are then likely not data. */
bool listing_check_formats(const struct listing *listing, struct io *io);

/* What the first shard's name says of its format. */
static inline enum file_format listing_format(const struct listing *listing)
{
    return format_of_path(listing->shards[0].path);
}

/* Compares as strcmp does, but runs of digits by their value. */
int listing_compare_names(const char *a, const char *b);

#endif
