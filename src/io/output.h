/* Where the answer goes. A regular file appears whole or not at all. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "io.h"

#include <limits.h>
#include <signal.h>

enum output_kind {
    OUTPUT_CLOSED,
    OUTPUT_STREAM,  /* a pipe, a device or an open descriptor, written in place */
    OUTPUT_UNNAMED, /* a file that gets its name at the end, so that a kill leaves nothing */
    OUTPUT_DRAFT    /* where the file system has no such files: a hidden one, renamed at the end */
};

struct output {
    struct io *io;
    const char *name; /* for messages */
    enum output_kind kind;
    int fd;
    bool is_terminal;
    bool reader_gone; /* the failure is a closed pipe */
    atomic_bool failed;
    struct codec *encoder;
    char target[PATH_MAX];
    char draft[PATH_MAX + 64];
    volatile sig_atomic_t has_draft; /* a signal handler should unlink `draft` */
};

/* `path` NULL or "-" is standard output. `output` starts zeroed; always call output_close. */
bool output_open(struct output *output, struct io *io, const char *path);

/* Whether writing to the output `path` would change the input `input_path`. */
bool output_is_input(const char *path, const char *input_path);

/* After a failure, does nothing. One thread at a time. */
void output_write(struct output *output, const char *bytes, size_t size);

/* Fails the output if it is a pipe that nobody reads any more. Returns whether it is still good. */
bool output_poll(struct output *output);

/* Gives the file its name. False if this or any write failed. */
bool output_commit(struct output *output);

/* Discards what was not committed. */
void output_close(struct output *output);

#endif
