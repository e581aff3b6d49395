/* Writes a dataset again without some of its rows: into one file, or each shard into its own. */
#ifndef IO_SIFT_H
#define IO_SIFT_H

#include "outfolder.h"
#include "writer.h"

/* Fails unless the rows can go into one file, whose name promises the format `named`. */
bool sift_check(const struct dataset *dataset, const struct outfile *output,
                enum file_format named);

/* `marks` and `dropped` are as for rows_write. A lone file keeps its bytes. Shards become UTF-8,
 * with one header. */
bool sift_to_file(const struct dataset *dataset, const unsigned char *marks, bool dropped,
                  struct writer *writer);

/* Each shard keeps its bytes and its compression, and appears whole or not at all. */
bool sift_to_folder(const struct dataset *dataset, const unsigned char *marks, bool dropped,
                    const struct outfolder *folder);

#endif
