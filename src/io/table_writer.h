/* Writes Arrow batches of int64, float64 and large strings, with nulls, in any format of tables.
 *
 * A field whose role (arrow/export.h) is "position" counts from 1 in the file, and one whose role
 * is "id" is written as escape_id says. Fractions have six decimals. */
#ifndef IO_TABLE_WRITER_H
#define IO_TABLE_WRITER_H

#include "writer.h"

/* Starts zeroed. Always call table_writer_close. */
struct table_writer {
    struct writer writer;
    enum file_format format;
    struct written_column *columns;
    size_t width;
    struct plugin_output *plugged;
    const struct ArrowArray *batch; /* the one being written */
};

/* FORMAT_UNKNOWN is TSV, which has no header. The schema must last until the close. */
bool table_writer_open(struct table_writer *table, struct outfile *output, enum file_format format,
                       const struct ArrowSchema *schema);

/* Borrows the batch. False if the output has failed. */
bool table_writer_write(struct table_writer *table, const struct ArrowArray *batch);

/* Ends the table, after which the output can be committed. */
bool table_writer_finish(struct table_writer *table);

void table_writer_close(struct table_writer *table);

/* All of those, for the stream of a file's own rows. Whether they get a header is the file's. */
bool table_write_stream(struct outfile *output, enum file_format format, bool has_header,
                        struct ArrowArrayStream *stream);

#endif
