#include "folder_keys.h"

#include "base/unicode.h"

#include <ctype.h>
#include <stdlib.h>

#define HIVE_NULL "__HIVE_DEFAULT_PARTITION__"

/* Decodes %20 and its like. A byte that is no part of a UTF-8 character becomes a question mark. */
static char *decode_percents(struct span cell, char *out)
{
    char *start = out;
    for (const char *at = cell.bytes, *end = at + cell.size; at < end; at++) {
        if (*at == '%' && end - at > 2 && isxdigit((unsigned char)at[1]) &&
            isxdigit((unsigned char)at[2])) {
            *out++ = (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *out++ = *at;
        }
    }
    while (start < out) {
        size_t size = unicode_read(start, out, &(uint32_t){0});
        if (size == 0)
            *start++ = '?';
        start += size;
    }
    return out;
}

void folder_keys_read(struct folder_keys *keys, const char *shard_name)
{
    keys->count = 0;
    const char *slash = NULL;
    for (const char *at = shard_name; at && (slash = strchr(at, '/')); at = slash + 1) {
        const char *equals = memchr(at, '=', (size_t)(slash - at));
        if (!equals || equals == at || keys->count == MAX_FOLDER_KEYS)
            continue;
        struct span value = {equals + 1, (size_t)(slash - equals - 1)};
        keys->names[keys->count] = (struct cell){at, (size_t)(equals - at), decode_percents};
        keys->values[keys->count++] = span_is(value, HIVE_NULL)
                                          ? (struct cell){0}
                                          : (struct cell){value.bytes, value.size, decode_percents};
    }
}

const struct cell *folder_keys_find(const struct folder_keys *keys, struct span name)
{
    size_t found = 0;
    return name_find(keys->names, keys->count, name, &found) ? &keys->values[found] : NULL;
}

void folder_keys_remove(struct folder_keys *keys, const struct cell *names, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < keys->count; i++) {
        char buffer[NAME_MAX_SIZE];
        if (name_find(names, count, name_of_cell(&keys->names[i], buffer), &(size_t){0}))
            continue;
        keys->names[kept] = keys->names[i];
        keys->values[kept++] = keys->values[i];
    }
    keys->count = kept;
}
