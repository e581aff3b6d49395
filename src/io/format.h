/* File formats and compressions, and how a file's name tells them. */
#ifndef IO_FORMAT_H
#define IO_FORMAT_H

enum file_format {
    FORMAT_UNKNOWN,
    FORMAT_LINES,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_JSONL,
    FORMAT_PARQUET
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

/* The end of `path` that tells its format and compression. */
const char *format_extensions(const char *path);

/* The extension of `path`, if it promises a format that is not written here, such as Excel's. */
const char *format_not_written(const char *path);

#endif
