/* The parts of an index's file, for the code that reads it and the code that writes it. */
#ifndef SSJOIN_INDEX_FORMAT_H
#define SSJOIN_INDEX_FORMAT_H

#include "base/error.h"
#include "base/util.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as they lie");

#define INDEX_MAGIC "\x89SSJIDX\n"
#define INDEX_VERSION 1
#define FILE_STEP (256 * KIB) /* read or written at a time, so that it is checked in the cache */

/* It is rewritten in one piece, once what it counts is on the disk. */
struct header {
    char magic[8];
    u32 version;
    u32 records;
    u64 length;     /* of the file; any more is left from a writer that did not finish */
    u64 body_check; /* of the bytes from the header's end up to there */
    u64 birth;      /* the first `body_check`, which tells indexes apart */
    u64 check;      /* of the members above */
};

struct section {
    u64 kind;
    u64 size; /* of what follows */
};

enum {
    SECTION_SETTINGS = 1,
    SECTION_RECORDS = 2,
    FIRST_CACHE = 256, /* any kind from here on may be skipped */
    SECTION_SKETCHES = FIRST_CACHE
};

/* CRC-64 as in xz, continued from `check`, which starts as 0. */
u64 checksum(const void *bytes, size_t size, u64 check);

/* Differs between releases whose sketches do. */
u64 sketch_stamp(void);

/* Reads and checks the header of an open file, and that the file is as long as that says. */
bool header_read(int file, const char *path, struct header *header, ssjoin_error *error);

void header_seal(struct header *header);

/* These record SSJOIN_ERROR_IO, the first for errno, and return false. */
bool fail_system(const char *verb, const char *path, ssjoin_error *error);
bool fail_damaged(const char *path, ssjoin_error *error);

#endif
