/* Writes the rows of a dataset that a selection keeps: into one file, or each shard into its own.
 * Record i is bit i % 8 of byte i / 8. */
#ifndef IO_SELECTION_H
#define IO_SELECTION_H

#include "outfolder.h"

/* Fails unless the rows of a dataset that was read can go into one file, whose name promises the
 * format `named`. */
bool selection_check(struct dataset *dataset, const struct outfile *output, enum file_format named);

/* Lets the output prepare for the rows of a dataset that is listed. */
void selection_expect(const struct dataset *dataset, struct outfile *output);

/* A lone text file keeps its bytes. Text shards become UTF-8, with one header. Only a workbook and
 * text can turn into each other. */
bool selection_write_file(const struct dataset *dataset, const uint8_t *selection,
                          struct outfile *output, enum file_format named);

/* Each shard keeps its bytes and its compression, and appears whole or not at all. */
bool selection_write_folder(const struct dataset *dataset, const uint8_t *selection,
                            const struct outfolder *folder);

#endif
