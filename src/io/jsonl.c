/* JSON Lines: an object on each line, whose keys are the columns. */
#include "json.h"
#include "names.h"
#include "scan.h"
#include "stages.h"

#define ROWS_TO_LIST 1000 /* the rows whose keys a message lists */

struct reader {
    struct table table;
    enum name_match matches[TABLE_MAX_WANTED]; /* of the key that gave each cell of this row */
    struct cell keys[TABLE_MAX_LISTED + 1];    /* those seen so far */
    size_t key_count;
};

static void note_key(struct reader *reader, const struct cell *key, struct span name)
{
    for (size_t i = 0; i < reader->key_count; i++) {
        char buffer[NAME_MAX_SIZE];
        if (name_compare(name_of_cell(&reader->keys[i], buffer), name) != NAME_DIFFERENT)
            return;
    }
    if (reader->key_count < COUNT_OF(reader->keys))
        reader->keys[reader->key_count++] = *key;
}

static void take_member(void *user, const struct cell *key, const struct cell *value)
{
    struct reader *reader = user;
    struct table *table = &reader->table;
    char buffer[NAME_MAX_SIZE];
    struct span name = name_of_cell(key, buffer);
    if (table->input->count < ROWS_TO_LIST || !table->wanted[0].name.bytes)
        note_key(reader, key, name);
    for (size_t i = 0; i < table->wanted_count; i++) {
        struct wanted *wanted = &table->wanted[i];
        enum name_match match = wanted->name.bytes ? name_compare(name, wanted->name) : NAME_SAME;
        if (match != NAME_DIFFERENT && match >= reader->matches[i]) {
            reader->matches[i] = match;
            wanted->cell = *value;
            wanted->found = true;
        }
    }
}

static bool read_line(struct reader *reader, const char *start, const char *stop, const char *next)
{
    struct table *table = &reader->table;
    struct json_parser parser = {.at = start, .end = stop};
    if (!json_has_more(&parser)) {
        table_skip_empty_row(table, start, next);
        return true;
    }
    for (size_t i = 0; i < table->wanted_count; i++) {
        table->wanted[i].cell = (struct cell){0};
        reader->matches[i] = NAME_DIFFERENT;
    }
    if (!json_read_object(&parser, take_member, reader))
        return table_fail_at(table, start, parser.problem);
    if (!table->wanted[0].name.bytes && reader->key_count > 1) {
        table_list_columns(table, reader->keys, reader->key_count);
        return table_fail_column(table, &table->wanted[0]);
    }
    return table_add_row(table, start, next);
}

bool jsonl_read(struct input *input)
{
    struct reader reader = {0};
    struct table *table = &reader.table;
    if (!table_begin(table, input))
        return false;
    const char *end = input->text.bytes + input->text.size;
    for (const char *at = input->text.bytes; at < end;) {
        const char *stop = scan_line_end(at, at + min64((size_t)(end - at), INPUT_MAX_LINE + 1));
        if ((size_t)(stop - at) > INPUT_MAX_LINE)
            return input_fail_long_line(input, input->text, (size_t)(at - input->text.bytes));
        const char *next = scan_next_line(stop, end);
        if (!read_line(&reader, at, stop, next))
            return false;
        at = next;
    }
    table_list_columns(table, reader.keys, reader.key_count);
    for (size_t i = 0; i < table->wanted_count && input->count > 0; i++) {
        struct wanted *wanted = &table->wanted[i];
        wanted->found |= !wanted->name.bytes;
        if (!wanted->found && !wanted->optional)
            return table_fail_column(table, wanted);
    }
    table_finish(table);
    return true;
}
