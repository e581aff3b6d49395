/* One text file: what the stages of pipeline.h make of it, and places in it. */
#ifndef IO_INPUT_H
#define IO_INPUT_H

#include "columns.h"
#include "folder_keys.h"
#include "platform/file.h"
#include "spec.h"

#define INPUT_MAX_LINE ((size_t)SSJOIN_MAX_RECORD_BYTES)
#define INPUT_MAX_COLUMNS 65536
#define INPUT_MAX_NESTING 1000

#define INPUT_CHANGED "%s changed while it was being read; join a copy of it"

struct input {
    struct io *io;
    const struct input_spec *spec;
    const char *name; /* for messages */

    struct area file; /* as it lies on disk or came down the pipe */
    struct file_status status;
    int fd; /* open while `file` is mapped */
    enum compression compression;
    bool needs_memory; /* the failure is that the archive needs more to unpack */
    struct area unpacked;
    struct span raw; /* after decompression */

    struct area decoded;
    struct span text; /* UTF-8, without a byte-order mark */
    size_t mark_size; /* of the byte-order mark in `raw` */
    size_t unit_size; /* of a code unit in `raw`; 0 if `text` lies within `raw` */
    bool big_endian;

    enum file_format format;
    bool is_array; /* JSON: the objects are in one array, and a row is just its object */
    bool is_blank; /* it has neither records nor a header */
    size_t header_start;
    size_t header_end; /* CSV and TSV: where the header's row ends in `text`, or 0 */
    char delimiter;    /* CSV and TSV: how rows are split, */
    bool lf_rows;      /* as in struct csv_parser, */
    size_t width;      /* and their cells */
    uint64_t first;    /* the number of its first record among those of all shards */
    uint64_t count;
    struct area starts; /* of each record's row in `text`; for lines, one more */
    struct area ends;   /* tables with keep_rows; a row includes its line break */

    struct text_columns columns;
    struct folder_keys folder_keys;   /* but for those that the file has itself */
    char own_names[MESSAGE_SIZE / 2]; /* the file's columns, for messages */
};

/* Fails unless the library can take so many records. */
bool input_check_count(const struct input *input, uint64_t count);

/* Fails if the file was written to after it was mapped, since the answer may then be wrong. */
bool input_check_unchanged(const struct input *input);

/* The same, by what its status was and is. */
bool input_check_status(const struct input *input, const struct file_status *then,
                        const struct file_status *now);
bool input_fail_changed(const struct input *input);

/* The line, from 1, that holds byte `offset` of `text`. */
uint64_t input_line_at(const struct input *input, struct span text, size_t offset);
uint64_t input_line_of_record(const struct input *input, uint64_t record);

/* Fails with "NAME, line N: PROBLEM", for the line that holds byte `offset` of `text`. */
bool input_fail_at(const struct input *input, struct span text, size_t offset, const char *problem);
bool input_fail_record(const struct input *input, uint64_t record, const char *problem);
bool input_fail_long_line(const struct input *input, struct span text, size_t offset);

/* Fails with "NAME has no column ...", or for a NULL `column` that it has several. */
bool input_fail_column(const struct input *input, const char *column);

/* Ends the columns of a file, or of all shards: finishes them, drops the optional ones that were
 * not found, and gives one with neither rows nor a header all that are wanted. */
bool input_finish_columns(struct input *input);

/* Makes a stream of one batch that borrows the columns. */
bool input_export(const struct input *input, struct ArrowArrayStream *stream);

#endif
