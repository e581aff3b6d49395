/* An index as a file. */
#ifndef SSJOIN_INDEX_FILE_H
#define SSJOIN_INDEX_FILE_H

#include "index/settings.h"
#include "index/version.h"
#include "platform/file.h"

/* What a file held at one moment. Start it zeroed. */
struct stored {
    struct index_file *file;
    struct header header;
    struct trailer trailer;
    struct segment_entry entries[MAX_SEGMENTS];
    struct text settings; /* in the present format */
};

/* Reads only the header. Close it even after a failure. */
bool stored_open(struct stored *stored, const char *path, ssjoin_error *error);
void stored_close(struct stored *stored);

/* Then the settings and the entries. */
bool stored_read(struct stored *stored, ssjoin_error *error);

/* Whether its segments cannot be used where they lie, so that the next save writes all anew. */
bool stored_is_stale(const struct stored *stored);

/* The file that an index was last loaded from or saved to. */
struct origin {
    char *path; /* without links; NULL if there is none */
    struct stored stored;
    struct version *base;       /* what it had; unless it is stale, a segment for each entry */
    int lock;                   /* a descriptor while it is this index's turn to write, else -1 */
    atomic_uint denied;         /* the permissions that a copy lacks */
    atomic_uint unsaved_denied; /* those that this file must lose to take the changes */
};

/* Its records, with the segments that `known` has read already. NULL on failure. */
struct version *stored_version(const struct stored *stored, const struct origin *known,
                               u64 numbering, struct record_shape shape, const struct work *work);

/* ---- format1.c ---- */

bool format1_read_settings(struct stored *stored, ssjoin_error *error);

/* Reads and checks the whole file. */
struct segment *format1_read_records(const struct stored *stored, struct record_shape shape,
                                     const struct work *work);

/* ---- write.c ---- */

/* Writes what the file lacks of the version to its end. `stored` has what `base` does, and gets
 * what `version` does. A failure sets errno or the error, and leaves the file as it was. */
bool stored_append(int file, struct stored *stored, const struct version *base,
                   const struct version *version, ssjoin_error *error);

/* The same into an empty file. A header's `birth` of 0 makes it a new index. */
bool stored_write(int file, struct stored *stored, const struct version *version,
                  ssjoin_error *error);

#endif
