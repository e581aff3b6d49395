/* The reader of an index's file. The checks are made right first, or little would get past them. */
#include "index/format.h"
#include "target.h"

#include <unistd.h>

static void seal(uint8_t *bytes, size_t size)
{
    struct header header;
    if (size < sizeof header)
        return;
    memcpy(&header, bytes, sizeof header);
    header.length = header.length % 2 ? size : header.length;
    if (header.length >= sizeof header && header.length <= size)
        header.body_check = checksum(bytes + sizeof header, header.length - sizeof header, 0);
    header_seal(&header);
    memcpy(bytes, &header, sizeof header);
}

/* Reads all that the index says it has. */
static u64 digest(const ssjoin_index *index)
{
    const ssjoin_index_info *info = ssjoin_index_describe(index);
    const ssjoin_input *records = info->records;
    u32 keys = info->layout->keys.count;
    u64 check = checksum(info->unicode, strlen(info->unicode), records->count);
    for (u32 i = 0; i <= keys + info->layout->values.count; i++) {
        const ssjoin_column *column = i == 0      ? &records->text
                                      : i <= keys ? &records->keys[i - 1]
                                                  : &records->values[i - 1 - keys];
        for (const u64 *at = column->offsets; at < column->offsets + records->count; at++) {
            REQUIRE(at[0] <= at[1]);
            check = checksum(column->bytes + at[0], at[1] - at[0], check);
        }
    }
    return check;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[] = "/tmp/ssjoin-fuzz-XXXXXX";
    uint8_t *bytes = malloc(size + 1);
    int file = mkstemp(path);
    REQUIRE(bytes && file >= 0);
    seal(memcpy(bytes, data, size), size);
    REQUIRE(write(file, bytes, size) == (ssize_t)size && close(file) == 0);
    free(bytes);

    ssjoin_index *index = NULL;
    ssjoin_error error = {0};
    if (ssjoin_index_load(path, NULL, &index, &error) == SSJOIN_OK) {
        u64 first = digest(index);
        char copy[sizeof path + 1];
        snprintf(copy, sizeof copy, "%s+", path);
        REQUIRE(ssjoin_index_save(index, copy, NULL) == SSJOIN_OK);
        ssjoin_index_free(index);
        REQUIRE(ssjoin_index_load(copy, NULL, &index, NULL) == SSJOIN_OK && digest(index) == first);
        unlink(copy);
    } else {
        REQUIRE(!index && error.status == SSJOIN_ERROR_IO && strstr(error.message, path));
    }
    ssjoin_index_free(index);
    unlink(path);
    return 0;
}
