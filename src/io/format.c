#include "format.h"

#include "io.h"

#include <string.h>
#include <strings.h>

struct extension {
    const char *text;
    int meaning;
};

/* The meaning of the extension that ends at path[*length], or 0. Takes it off the length. */
static int take_extension(const char *path, size_t *length, const struct extension *known)
{
    for (; known->text; known++) {
        size_t size = strlen(known->text);
        if (*length >= size && strncasecmp(path + *length - size, known->text, size) == 0) {
            *length -= size;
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

static const struct extension formats[] = {{".csv", FORMAT_CSV},    {".tsv", FORMAT_TSV},
                                           {".tab", FORMAT_TSV},    {".jsonl", FORMAT_JSONL},
                                           {".json", FORMAT_JSONL}, {".ndjson", FORMAT_JSONL},
                                           {NULL, FORMAT_UNKNOWN}};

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
