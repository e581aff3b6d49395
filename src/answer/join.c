#include "answer/join.h"

#include "base/temp_file.h"
#include "device/primitives.h"
#include "platform/memory.h"

struct set_table set_table_make(const struct search *search, u32 left_records)
{
    struct device *device = search->device;
    const struct corpus *const *sides = search->sides;
    if (is_self_join(search))
        return (struct set_table){sides[0]->sets.at, sides[0]->vectors.squares, sides[0]->members,
                                  sides[0]->sets.count, left_records};
    const u32 set_words = sizeof(struct set) / sizeof(u32);
    const u32 square_words = sizeof(struct amount) / sizeof(u32);
    u32 count = sides[0]->sets.count + sides[1]->sets.count;
    u32 members = sides[0]->members.count + sides[1]->members.count;
    struct set_table set_table = {
        buffer_new(device, count, sizeof(struct set)),
        sides[0]->vectors.squares ? buffer_new(device, count, sizeof(struct amount)) : NULL,
        {words_new(device, count + (u64)1), words_new(device, members), members},
        count,
        left_records};
    for (u32 side = 0; side < 2; side++) {
        const struct corpus *corpus = sides[side];
        u32 base = search->bases[side];
        u32 before = side ? sides[0]->members.count : 0;
        FOR_ITEMS(device, copy, corpus->sets.count * set_words, .in = corpus->sets.at, .addend = 0,
                  .place = base * set_words, .out = set_table.sets);
        if (set_table.squares)
            FOR_ITEMS(device, copy, corpus->sets.count * square_words,
                      .in = corpus->vectors.squares, .addend = 0, .place = base * square_words,
                      .out = set_table.squares);
        FOR_ITEMS(device, copy, corpus->sets.count + side, .in = corpus->members.starts,
                  .addend = before, .place = base, .out = set_table.members.starts);
        FOR_ITEMS(device, copy, corpus->members.count, .in = corpus->members.records, .addend = 0,
                  .place = before, .out = set_table.members.records);
    }
    return set_table;
}

struct buffer *groups_new(const struct join *join)
{
    struct buffer *groups = words_new(join->device, join->set_table.count);
    FOR_ITEMS(join->device, start_groups, join->set_table.count, .set_table = join->set_table,
              .rule = join->search.rule, .groups = groups);
    return groups;
}

struct host_set_table set_table_download(const struct join *join, struct buffer *words)
{
    struct device *device = join->device;
    struct members members = join->set_table.members;
    u64 count = join->set_table.count;
    struct host_set_table host = {.size = (2 * count + 1 + members.count) * sizeof(u32)};
    host.starts = device_ok(device) ? pages_allocate(host.size) : NULL;
    if (!host.starts) {
        error_no_memory(&device->error);
        return host;
    }
    host.words = host.starts + count + 1;
    host.records = host.words + count;
    buffer_read(device, members.starts, 0, (count + 1) * sizeof(u32), host.starts);
    buffer_read(device, members.records, 0, members.count * sizeof(u32), host.records);
    buffer_read(device, words, 0, words ? count * sizeof(u32) : 0, host.words);
    host.count = device_ok(device) ? (u32)count : 0;
    return host;
}

void host_set_table_free(struct host_set_table *set_table)
{
    pages_free(set_table->starts, set_table->size);
}
