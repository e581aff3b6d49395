#include "index/sheet.h"

#include <stdlib.h>

#define TRIM_BYTES (4 * MIB)

bool sheet_open(struct sheet *sheet, struct store *store, u32 width, ssjoin_error *error)
{
    *sheet = (struct sheet){store, .strings = calloc(width, sizeof(struct stored_strings)),
                            .columns = calloc(width, sizeof(ssjoin_column))};
    if (!sheet->strings || !sheet->columns)
        return error_no_memory(error);
    for (sheet->width = width; width-- > 0;)
        if (!area_push(store, &sheet->strings[width].offsets, 0, error))
            return false;
    sheet_settle(sheet, 0);
    return true;
}

void sheet_close(struct sheet *sheet)
{
    for (u32 i = 0; i < sheet->width; i++) {
        area_free(sheet->store, &sheet->strings[i].bytes);
        area_free(sheet->store, &sheet->strings[i].offsets);
    }
    free(sheet->strings);
    free(sheet->columns);
}

static bool copy_column(struct store *store, struct stored_strings *to, const ssjoin_column *from,
                        struct records rows, const struct source *source, ssjoin_error *error)
{
    u64 size = 0;
    for (u32 i = 0; i < rows.count; i++)
        size += column_excerpt(from, record_at(rows, i)).length;
    if (!area_reserve(store, &to->bytes, size + 1, error) ||
        !area_reserve(store, &to->offsets, rows.count * sizeof(u64), error))
        return false;
    u64 *end = area_numbers(&to->offsets) + to->offsets.size / sizeof(u64);
    for (u64 i = 0, untrimmed = 0; i < rows.count; i++) {
        struct excerpt string = column_excerpt(from, record_at(rows, (u32)i));
        memcpy(to->bytes.bytes + to->bytes.size, string.bytes, string.length);
        end[i] = to->bytes.size += string.length;
        untrimmed += string.length + (rows.ids ? 4 * KIB : sizeof(u64));
        if (untrimmed >= TRIM_BYTES) {
            untrimmed = 0;
            source_trim(source);
            store_trim(store);
        }
    }
    to->offsets.size += rows.count * sizeof(u64);
    return true;
}

bool sheet_copy(struct sheet *sheet, const ssjoin_column *from, struct records rows,
                const struct source *source, ssjoin_error *error)
{
    for (u32 i = 0; i < sheet->width; i++)
        if (!copy_column(sheet->store, &sheet->strings[i], &from[i], rows, source, error))
            return false;
    return true;
}

void sheet_settle(struct sheet *sheet, u32 count)
{
    sheet->count = count;
    for (u32 i = 0; i < sheet->width; i++) {
        struct stored_strings *strings = &sheet->strings[i];
        const u64 *offsets = area_numbers(&strings->offsets);
        strings->offsets.size = (count + (u64)1) * sizeof(u64);
        strings->bytes.size = offsets[count];
        sheet->columns[i] =
            (ssjoin_column){strings->bytes.bytes ? strings->bytes.bytes : "", offsets, 0};
    }
}

static void trim(void *store)
{
    store_trim(store);
}

ssjoin_input columns_as_input(const ssjoin_column *columns, u32 count, u32 keys,
                              struct store *store)
{
    return (ssjoin_input){.struct_size = sizeof(ssjoin_input),
                          .count = count,
                          .text = columns[0],
                          .keys = columns + 1,
                          .key_count = keys,
                          .trim = store->paged ? trim : NULL,
                          .user = store,
                          .values = columns + 1 + keys};
}
