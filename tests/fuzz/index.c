/* The reader of an index's file. The checks are made right first, or little would get past them. */
#include "index/segment.h"
#include "index/settings.h"
#include "target.h"

#include <unistd.h>

static void seal_segment(uint8_t *bytes, size_t size, struct segment_entry entry,
                         struct record_shape shape)
{
    if (entry.offset > size || entry.string_bytes > size || entry.batch_bytes > size)
        return;
    u64 length = segment_lay_out(entry, shape).size;
    u64 blocks = divide_up(length, FILE_BLOCK);
    for (u64 i = 0; entry.offset + length + blocks * sizeof(u64) <= size && i < blocks; i++) {
        u64 check = checksum(bytes + entry.offset + i * FILE_BLOCK,
                             min64(FILE_BLOCK, length - i * FILE_BLOCK), 0);
        check = seeded_check(check, entry.seed, i);
        memcpy(bytes + entry.offset + length + i * sizeof check, &check, sizeof check);
    }
}

static void seal_manifest(uint8_t *bytes, size_t size)
{
    struct trailer trailer;
    struct segment_entry entry;
    static struct settings settings;
    if (size < sizeof trailer)
        return;
    uint8_t *end = bytes + size - sizeof trailer;
    memcpy(&trailer, end, sizeof trailer);
    u64 length = trailer.segments * sizeof entry + trailer.settings_bytes;
    if (length > size - sizeof trailer)
        return;
    settings.bytes = (struct text){.bytes = (char *)end - trailer.settings_bytes,
                                   .length = trailer.settings_bytes};
    for (u32 i = 0; settings_parse(&settings) && i < trailer.segments; i++) {
        const ssjoin_layout *layout = &settings.layout;
        memcpy(&entry, end - length + i * sizeof entry, sizeof entry);
        seal_segment(bytes, size, entry,
                     (struct record_shape){1 + layout->keys.count + layout->values.count,
                                           .id_column = layout->has_id});
    }
    trailer.stamp = sketch_stamp() + (trailer.stamp == 0);
    trailer.check =
        checksum(&trailer, offsetof(struct trailer, check), checksum(end - length, length, 0));
    memcpy(end, &trailer, sizeof trailer);
}

static void seal(uint8_t *bytes, size_t size)
{
    struct header header;
    if (size < sizeof header)
        return;
    memcpy(&header, bytes, sizeof header);
    header.length = header.length % 2 ? size : header.length;
    if (header.version == INDEX_VERSION && header.length <= size)
        seal_manifest(bytes, header.length);
    if (header.length >= sizeof header && header.length <= size)
        header.body_check = checksum(bytes + sizeof header, header.length - sizeof header, 0);
    header_seal(&header);
    memcpy(bytes, &header, sizeof header);
}

/* Reads all that the index says it has. */
static u64 digest(const ssjoin_index *index)
{
    const ssjoin_index_info *info = ssjoin_index_describe(index);
    REQUIRE(info);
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

/* Uses its tables of ids and batches. Any call may find that they make no sense. */
static void change(ssjoin_index *index)
{
    ssjoin_index *snapshot = NULL;
    REQUIRE(ssjoin_index_snapshot(index, &snapshot, NULL) == SSJOIN_OK);
    const ssjoin_index_info *info = ssjoin_index_describe(snapshot);
    ssjoin_input records = *info->records;
    uint8_t *chosen = malloc(records.count / 8 + 1);
    const char *text;
    size_t size;
    REQUIRE(chosen);
    ssjoin_index_find_batch(index, &records, chosen, &(bool){false}, NULL);
    records.text = info->layout->has_id ? records.values[0] : records.text;
    records.count /= 2;
    ssjoin_index_remove(index, &records, SSJOIN_IF_PRESENT, NULL, NULL);
    for (u64 row = 0; row < ssjoin_index_count(index); row++)
        ssjoin_index_get(index, row, 0, &text, &size, NULL);
    ssjoin_index_free(snapshot);
    free(chosen);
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
        /* Merging its segments reads their texts, which may be bad. */
        ssjoin_status status = ssjoin_index_save(index, copy, NULL);
        REQUIRE(status == SSJOIN_OK || status == SSJOIN_ERROR_INPUT);
        ssjoin_index_free(index);
        REQUIRE(ssjoin_index_load(status ? path : copy, NULL, &index, NULL) == SSJOIN_OK &&
                digest(index) == first);
        ssjoin_index_free(index);
        REQUIRE(ssjoin_index_open(path, NULL, &index, NULL) == SSJOIN_OK);
        change(index);
        unlink(copy);
    } else {
        REQUIRE(!index && error.status == SSJOIN_ERROR_IO && strstr(error.message, path));
    }
    ssjoin_index_free(index);
    unlink(path);
    return 0;
}
