/* The parts of an index's file, for the code that reads it and the code that writes it;
 * docs/index.md has the format. */
#ifndef SSJOIN_INDEX_FORMAT_H
#define SSJOIN_INDEX_FORMAT_H

#include <stdatomic.h>

#include "base/error.h"
#include "base/store.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as they lie");

#define INDEX_MAGIC "\x89SSJIDX\n"
#define INDEX_VERSION 2
#define FILE_STEP (256 * KIB) /* read or written at a time, so that it is checked in the cache */
#define FILE_BLOCK (4 * KIB)  /* of a segment; each has a check of its own */
#define MAX_SEGMENTS 64
#define SKETCH_RECIPE 3 /* raise it with any change to the tokens, or to the bits of sketch.c */

/* It is rewritten in one piece, once what it counts is on the disk. */
struct header {
    char magic[8];
    u32 version;
    u32 rows;
    u64 length;     /* of the file; any more is left from a writer that did not finish */
    u64 body_check; /* of the bytes from the header's end up to there */
    u64 birth;      /* the first `body_check`, which tells indexes apart */
    u64 check;      /* of the members above */
};

struct segment_entry {
    u64 offset;
    u64 seed; /* the check of its blocks' checks */
    u64 string_bytes;
    u64 batch_bytes;
    u32 count;
    u32 removed;
    u32 classes;
    u32 unused;
};

/* Ends the file. The segments' entries and the settings come before it: together, the manifest. */
struct trailer {
    u64 stamp; /* of the sketches */
    u32 segments;
    u32 settings_bytes;
    u64 check; /* of the manifest up to here */
};

/* CRC-64 as in xz, continued from `check`, which starts as 0. */
u64 checksum(const void *bytes, size_t size, u64 check);

/* As it is stored. A sound block of another place or segment thus fails too. */
static inline u64 seeded_check(u64 check, u64 seed, u64 block)
{
    return check ^ (seed + block);
}

/* Differs between releases whose sketches do. */
u64 sketch_stamp(void);

/* A file that is open for reading, for any threads. Another may since have taken its name. */
struct index_file {
    atomic_uint users;
    int descriptor;
    char path[];
};

/* NULL on failure. */
struct index_file *index_file_open(const char *path, ssjoin_error *error);

static inline struct index_file *index_file_share(struct index_file *file)
{
    file->users++;
    return file;
}

/* Closes it with its last use. `file` may be NULL. */
void index_file_release(struct index_file *file);

bool index_file_read(const struct index_file *file, void *out, u64 size, u64 offset,
                     ssjoin_error *error);

/* Reads and checks the header, and that the file is as long as that says. */
bool header_read(const struct index_file *file, struct header *header, ssjoin_error *error);

/* Reads all that the header counts, and compares its check. `out` gets it, unless that is NULL. */
bool body_read(const struct index_file *file, const struct header *header, char *out,
               struct store *store, ssjoin_error *error);

void header_seal(struct header *header);

/* These record SSJOIN_ERROR_IO, the first for errno, and return false. */
bool fail_system(const char *verb, const char *path, ssjoin_error *error);
bool fail_damaged(const char *path, ssjoin_error *error);

#endif
