/* Where the answer goes. A regular file appears whole or not at all. */
#ifndef IO_OUTFILE_H
#define IO_OUTFILE_H

#include "format.h"
#include "io.h"
#include "platform/draft.h"
#include "reservation.h"

enum outfile_kind {
    OUTFILE_CLOSED,
    OUTFILE_STREAM, /* a pipe, a device or an open descriptor, written in place */
    OUTFILE_DRAFT
};

struct outfile {
    struct io *io;
    const char *name; /* for messages */
    enum outfile_kind kind;
    int fd;
    bool is_terminal;
    bool reader_gone; /* the failure is a closed pipe */
    atomic_bool failed;
    atomic_size_t guarded_ids; /* see escape_id; the commit warns of them */
    struct codec *encoder;
    struct draft draft;
    struct reservation reservation;
};

/* Fails unless a file in this format can be written, and may have this name, which may be NULL.
 * FORMAT_UNKNOWN is any text. */
bool outfile_check_name(struct io *io, const char *path, enum file_format format);

/* `path` NULL or "-" is standard output. `output` starts zeroed; always call outfile_close. */
bool outfile_open(struct outfile *output, struct io *io, const char *path);

/* The same for a path, whose extension does not choose the compression. */
bool outfile_open_as(struct outfile *output, struct io *io, const char *path,
                     enum compression compression);

/* Whether writing to the output `path` would change the input `input_path`. */
bool outfile_is_input(const char *path, const char *input_path);

/* Whether two paths lead to the same file, or would once it is made. */
bool paths_name_one_file(const char *a, const char *b);

/* After a failure, does nothing. One thread at a time. */
void outfile_write(struct outfile *output, const char *bytes, size_t size);

/* Whether its bytes can be written in any order, from its start, and then by no other call. */
static inline bool outfile_has_places(const struct outfile *output)
{
    return output->kind == OUTFILE_DRAFT && !output->encoder;
}

/* Lets an output that is still empty prepare for up to `size` bytes in the background. */
void outfile_expect(struct outfile *output, uint64_t size);

/* Begins to write an output that has places, of exactly `size` bytes. Returns a mapping to fill, or
 * NULL if they go through outfile_write_at. */
char *outfile_map(struct outfile *output, uint64_t size);

/* Must follow such a mapping, and may run while others fill it. */
void outfile_cut(struct outfile *output, uint64_t size);

/* For an output that has places. Several threads may call this at once. */
void outfile_write_at(struct outfile *output, const char *bytes, size_t size, uint64_t offset);

/* Fails the output if it is a pipe that nobody reads any more. Returns whether it is still good. */
bool outfile_poll(struct outfile *output);

/* Gives the file its name. False if this or any write failed. */
bool outfile_commit(struct outfile *output);

/* Discards what was not committed. */
void outfile_close(struct outfile *output);

#endif
