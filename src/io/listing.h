/* The files that an input's path stands for: itself, or the shards of a folder or a pattern. */
#ifndef IO_LISTING_H
#define IO_LISTING_H

#include "io.h"
#include "spec.h"

struct shard {
    char *path;
    const char *name; /* the end of `path`, below the folder or from the pattern's first wildcard */
    struct file_status
        status;              /* when it was listed; zero for a lone file that could not be found */
    enum file_format format; /* FORMAT_UNKNOWN leaves it to the text */
};

struct listing {
    struct shard *shards; /* in natural order: part-2 before part-10 */
    size_t count;         /* at least 1, until listing_keep */
    size_t capacity;
    bool is_lone;           /* the path names one file, pipe or device, or nothing */
    bool is_folder;         /* neither that nor a pattern */
    bool has_binary;        /* a shard needs the plugin */
    struct shard *left_out; /* the files and folders that are taken for no data */
    size_t left_out_count;
    size_t left_out_capacity;
};

/* A path that exists is never a pattern. Adds to the io's `denied`. `listing` starts zeroed; always
 * call listing_free. */
bool listing_make(struct listing *listing, struct io *io, const char *given);
void listing_free(struct listing *listing);

/* Adds "3 files: a, b, c" to a message, with only the first few names of many. */
void listing_name_files(char *text, size_t size, const struct shard *files, size_t count);

/* Whether any files were left out. If so, writes a sentence that names them. */
bool listing_describe_left_out(const struct listing *listing, char text[MESSAGE_SIZE]);

/* Gives each shard its format. Unless the spec states one, fails if only some shards are named as
 * tables, since the others are then likely not data. */
bool listing_choose_formats(struct listing *listing, struct io *io, const struct input_spec *spec);

/* Drops the other shards. */
void listing_keep(struct listing *listing, const bool *keep);

/* Whether the first shard is known to be a table before it is read. */
static inline bool listing_is_table(const struct listing *listing)
{
    return listing->count == 0 || listing->shards[0].format > FORMAT_LINES;
}

/* Whether a file or folder of this name is taken for no data. */
bool listing_leaves_out(const char *name);

/* Compares as strcmp does, but runs of digits by their value. */
int listing_compare_names(const char *a, const char *b);

#endif
