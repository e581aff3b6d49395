/* Parquet, as requests to the helper. Nothing here knows the format but for its first bytes. */
#ifndef IO_PARQUET_H
#define IO_PARQUET_H

#include "input.h"
#include "outfile.h"

bool parquet_is_content(const struct input *input);

/* A stage of input_read, in place of all those after raw_unpack. */
bool parquet_read(struct input *input);

/* Writes the rows of some files as one file. They are the records from `first` up to `end`, and
 * `marks` and `dropped` are as for rows_write. Folders such as year=2020 in `name` add columns. */
bool parquet_sift_begin(struct io *io, const unsigned char *marks, uint64_t first, uint64_t end,
                        bool dropped);
bool parquet_sift_add(struct io *io, const char *path, const char *name);
bool parquet_sift_end(struct outfile *output);

struct parquet_column {
    const char *name;
    const char *type; /* "int64", "double" or "string" */
};

/* From now on the output takes JSON Lines with these keys, and writes them as Parquet. */
bool parquet_convert(struct outfile *output, const struct parquet_column *columns, size_t count);

#endif
