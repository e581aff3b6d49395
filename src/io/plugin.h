/* Parquet, Delta tables and Excel's workbooks are read and written by libraries that only the
 * Python package has. Its command passes these functions; see src/python/native/plugin.c.
 *
 * Each reports a failure to the io that it is given, or to the output's. */
#ifndef IO_PLUGIN_H
#define IO_PLUGIN_H

#include "listing.h"
#include "outfile.h"

struct plugin_input;
struct plugin_output;

struct file_plugin {
    /* Takes over a listing that has such files, and sets keep[i] for each shard that is current.
     * NULL on failure. */
    struct plugin_input *(*open)(struct io *io, const struct input_spec *spec,
                                 const struct listing *listing, bool *keep);

    /* Gives the wanted columns of those shards, typed, and the first row of each and the count. */
    bool (*read)(struct io *io, struct plugin_input *input, const ssjoin_columns *columns,
                 uint64_t *firsts, struct ArrowArrayStream *stream);

    /* Writes the selected rows of one shard, or for SIZE_MAX of all, as a file of their format. Any
     * thread may call this. */
    bool (*copy)(struct outfile *output, struct plugin_input *input, size_t shard,
                 struct span selection);

    /* Gives all columns of the selected rows, to be written in another format. */
    bool (*select)(struct io *io, struct plugin_input *input, struct span selection,
                   struct ArrowArrayStream *stream);

    /* These write a table; see table_writer.h. They borrow the schema and the batch, and a NULL
     * batch ends the file. */
    struct plugin_output *(*begin)(struct outfile *output, enum file_format format, bool has_header,
                                   const struct ArrowSchema *schema);
    bool (*write)(struct outfile *output, struct plugin_output *table,
                  const struct ArrowArray *batch);

    /* Frees an input or an output. */
    void (*release)(void *either);
};

#endif
