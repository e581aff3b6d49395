/* A folder that gets a file for each shard of an input, under the shard's own name. */
#ifndef IO_OUTFOLDER_H
#define IO_OUTFOLDER_H

#include "dataset.h"
#include "platform/path.h"

struct outfolder {
    struct io *io;
    char path[PATH_SIZE]; /* ends in a slash */
    size_t made;          /* the length of the outermost folder in `path` that is new, or 0 */
};

/* Whether the output `path`, which may be NULL, is a folder or ends in a slash. */
bool outfolder_is_meant(const char *path);

/* Makes the folder for the shards of the first of `count` listed inputs, unless that would change
 * an input or leave stale shards among them. `folder` starts zeroed; always call outfolder_close.
 */
bool outfolder_open(struct outfolder *folder, struct io *io, const char *path,
                    const struct dataset *inputs, size_t count);

/* Gives the path for a shard, and makes the folders that it lies in. Any thread may call this with
 * an `io` of its own. */
bool outfolder_place(const struct outfolder *folder, struct io *io, const struct shard *shard,
                     char path[PATH_SIZE]);

/* Whether `path` is the folder, or the place of one of those shards. */
bool outfolder_holds(const struct outfolder *folder, const struct listing *written,
                     const char *path);

/* Whether whoever reads the folder would take a file at `path` for one of its shards. */
bool outfolder_would_list(const struct outfolder *folder, const char *path);

/* Removes a new folder that stayed empty. */
void outfolder_close(struct outfolder *folder);

#endif
