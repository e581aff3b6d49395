/* One input: what is asked of it, what the stages of pipeline.h make of it, and places in it. */
#ifndef IO_INPUT_H
#define IO_INPUT_H

#include "format.h"
#include "io.h"
#include "missing.h"

#include <ssjoin.h>
#include <sys/stat.h>

#define INPUT_MAX_LINE ((size_t)SSJOIN_MAX_RECORD_BYTES)
#define INPUT_MAX_COLUMNS 65536
#define INPUT_MAX_NESTING 1000

/* The joined text, the keys, the id and the shown columns. */
#define INPUT_MAX_FIELDS (2 * INPUT_MAX_NAMES + 2)

/* The compared columns, the keys, the id and the shown columns. */
#define INPUT_MAX_WANTED (3 * INPUT_MAX_NAMES + 1)

#define INPUT_CHANGED "%s changed while it was being read; join a copy of it"

/* For messages, which name the options of that side. */
enum input_side {
    INPUT_ONLY,
    INPUT_LEFT,
    INPUT_RIGHT
};

struct input_spec {
    const char *path;        /* "-" is standard input */
    const char *shard_name;  /* as in struct shard, or NULL */
    enum file_format format; /* FORMAT_UNKNOWN: by extension */
    enum input_side side;
    const char *encoding; /* NULL: UTF-8. A byte-order mark wins. */
    char delimiter;       /* 0: by content */
    bool no_header;
    bool no_quotes;
    bool backslash_quotes; /* within quotes, \" is a quote and \\ a backslash */
    bool needs_columns;    /* no shard may lack a compared, key or required column */
    struct names na;       /* a compared value or a key that is one of these is empty */
    struct names columns;
    struct names blocks; /* the keys, and then the columns that requirements are on */
    size_t required;     /* how many of those there are */
    struct names shows;
    const char *id;
    bool shows_optional; /* the other input may be the one that has them */
    bool may_be_lines;   /* the names are meant for the other input if this is no table */
    bool may_lack;       /* a named column that is missing is empty, and noted in `lacks` */
    bool skip_values;    /* only find the rows; the results are of no use */
    bool keep_cells;     /* fill `cells` */
    bool keep_rows;      /* rows_write will be called */
};

static inline size_t spec_key_count(const struct input_spec *spec)
{
    return spec->blocks.count - spec->required;
}

/* A string for each record, copied out of the text. */
struct field {
    struct area bytes;
    struct area offsets;
};

struct input {
    struct io *io;
    const struct input_spec *spec;
    const char *name; /* for messages */

    struct area file; /* as it lies on disk or came down the pipe */
    struct stat file_status;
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
    bool is_array;     /* JSON: the objects are in one array, and a row is just its object */
    bool is_blank;     /* it has neither records nor a header */
    size_t header_end; /* CSV and TSV: where the header's row ends in `text`, or 0 */
    uint64_t first;    /* the number of its first record among those of all shards */
    uint64_t count;
    struct area starts; /* of each record's row in `text`; for lines, one more */
    struct area ends;   /* tables with keep_rows; a row includes its line break */
    struct field fields[INPUT_MAX_FIELDS];
    struct field cell_field;

    /* The results. `offsets` is NULL in a column that the input does not have. */
    ssjoin_column records;
    ssjoin_column keys[INPUT_MAX_NAMES];
    ssjoin_column ids;
    ssjoin_column shows[INPUT_MAX_NAMES];
    /* With keep_cells. CSV and TSV: `width` for each row, any header's first. JSON: each object. */
    ssjoin_column cells;
    size_t width;
    const char *lacks[INPUT_MAX_WANTED]; /* the name of each wanted column that is missing */
    struct missing_counts markers;       /* among the compared values */
    char column_list[MESSAGE_SIZE / 2];  /* a table's columns, for messages */
};

/* Warns of each marker of a missing value that several compared values are. `second` may be NULL.
 */
void input_warn_of_markers(const struct input *first, const struct input *second);

/* The input as the library takes it. */
ssjoin_input input_for_library(const struct input *input);

/* Fails unless the library can take so many records. */
bool input_check_count(const struct input *input, uint64_t count);

/* Fails if the file was written to after it was mapped, since the answer may then be wrong. */
bool input_check_unchanged(const struct input *input);

/* The same, by what its status was and is. */
bool input_check_status(const struct input *input, const struct stat *then, const struct stat *now);
bool input_fail_changed(const struct input *input);

/* The line, from 1, that holds byte `offset` of `text`. */
uint64_t input_line_at(const struct input *input, struct span text, size_t offset);
uint64_t input_line_of_record(const struct input *input, uint64_t record);

/* Fails with "NAME, line N: PROBLEM", for the line that holds byte `offset` of `text`. */
bool input_fail_at(const struct input *input, struct span text, size_t offset, const char *problem);
bool input_fail_record(const struct input *input, uint64_t record, const char *problem);
bool input_fail_long_line(const struct input *input, struct span text, size_t offset);

static inline struct span span_of_area(const struct area *area)
{
    return (struct span){area->bytes ? area->bytes : "", area->size};
}

#endif
