#include "format.h"

#include "base/util.h"

#include <string.h>

struct extension {
    const char *text;
    int meaning;
};

static bool ends_in(const char *path, size_t length, const char *extension)
{
    size_t size = strlen(extension);
    return length >= size && span_is_any_case((struct span){path + length - size, size}, extension);
}

/* The meaning of the extension that ends at path[*length], or 0. Takes it off the length. */
static int take_extension(const char *path, size_t *length, const struct extension *known)
{
    for (; known->text; known++) {
        if (ends_in(path, *length, known->text)) {
            *length -= strlen(known->text);
            break;
        }
    }
    return known->meaning;
}

static const struct extension compressions[] = {{".gz", COMPRESSION_GZIP},
                                                {".zst", COMPRESSION_ZSTD},
                                                {".zstd", COMPRESSION_ZSTD},
                                                {".xz", COMPRESSION_XZ},
                                                {NULL, COMPRESSION_NONE}};

static const struct extension formats[] = {
    {".csv", FORMAT_CSV},         {".tsv", FORMAT_TSV},      {".tab", FORMAT_TSV},
    {".jsonl", FORMAT_JSONL},     {".json", FORMAT_JSONL},   {".ndjson", FORMAT_JSONL},
    {".parquet", FORMAT_PARQUET}, {".parq", FORMAT_PARQUET}, {".pq", FORMAT_PARQUET},
    {".xlsx", FORMAT_XLSX},       {NULL, FORMAT_UNKNOWN}};

static const char *const names[] = {NULL, "lines", "csv", "tsv", "jsonl", "parquet", "xlsx"};

enum file_format format_of_name(const char *name)
{
    for (size_t i = 1; name && i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return (enum file_format)i;
    return FORMAT_UNKNOWN;
}

const char *format_name(enum file_format format)
{
    return names[format];
}

enum compression compression_of_path(const char *path)
{
    size_t length = strlen(path);
    return (enum compression)take_extension(path, &length, compressions);
}

enum file_format format_of_path(const char *path)
{
    size_t length = strlen(path);
    take_extension(path, &length, compressions);
    return (enum file_format)take_extension(path, &length, formats);
}

const char *format_extensions(const char *path)
{
    size_t length = strlen(path);
    take_extension(path, &length, compressions);
    take_extension(path, &length, formats);
    return path + length;
}

const char *format_not_written(const char *path)
{
    /* Tables, databases and archives that no reader would open if they held text. */
    static const char *const extensions[] = {
        ".feather", ".arrow", ".arrows",  ".ipc",    ".orc",     ".avro",     ".xlsm",   ".xlsb",
        ".xls",     ".ods",   ".numbers", ".sqlite", ".sqlite3", ".db",       ".duckdb", ".mdb",
        ".accdb",   ".dbf",   ".h5",      ".hdf5",   ".npy",     ".npz",      ".pkl",    ".pickle",
        ".rds",     ".rda",   ".rdata",   ".dta",    ".sav",     ".sas7bdat", ".mat",    ".docx",
        ".pdf",     ".zip",   ".7z",      ".rar",    ".tar",     ".tgz",      ".bz2",    ".lz4",
        ".lzma",    ".br",    ".snappy"};
    size_t length = strlen(path);
    take_extension(path, &length, compressions);
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (ends_in(path, length, extensions[i]))
            return extensions[i];
    return NULL;
}
