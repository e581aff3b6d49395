/* File formats and compressions, and how a file's name tells them. */
#ifndef IO_FORMAT_H
#define IO_FORMAT_H

#include "base/span.h"

enum file_format {
    FORMAT_UNKNOWN,
    FORMAT_LINES,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_JSONL,
    FORMAT_PARQUET,
    FORMAT_XLSX
};

enum compression {
    COMPRESSION_NONE,
    COMPRESSION_GZIP,
    COMPRESSION_ZSTD,
    COMPRESSION_XZ
};

enum compression compression_of_path(const char *path);

/* By the extension, which a compression's extension may follow. */
enum file_format format_of_path(const char *path);

/* Such as "csv". NULL and FORMAT_UNKNOWN stand for each other. */
enum file_format format_of_name(const char *name);
const char *format_name(enum file_format format);

/* Those that only a plugin reads and writes; see plugin.h. */
static inline bool format_is_binary(enum file_format format)
{
    return format >= FORMAT_PARQUET;
}

#define PARQUET_MAGIC "PAR1" /* starts and ends every such file */
#define PARQUET_MAGIC_SIZE 4

/* The end of `path` that tells its format and compression. */
const char *format_extensions(const char *path);

/* The extension of `path`, if it promises a format that is not written here, such as Feather. */
const char *format_not_written(const char *path);

#endif
