/* JSON: an object on each line, or one array of objects. Their keys are the columns. */
#include "json_path.h"
#include "parts.h"
#include "scan.h"
#include "stages.h"

#include <inttypes.h>
#include <stdlib.h>

#define ROWS_TO_LIST 1000    /* the rows whose keys a message lists, */
#define KEYS_TO_LIST 128     /* and more keys than it has room for */
#define MAX_OWN_COLUMNS 1024 /* each takes memory for every row, however few have it */

/* The wanted columns come first, and then any of the file's own. */
struct jsonl_reader {
    struct table_reader *table;
    size_t wanted;
    struct json_lookup *lookups; /* for each of those, in this row */
    struct cell *defaults;       /* and the cell of a row that lacks it */
    size_t next_own;             /* the column that likely has the next key */
    bool is_part;                /* of the text, so its keys are never listed */
    bool failed;
    char *scratch; /* for values that are gathered from arrays */
    size_t scratch_capacity;
    struct cell keys[KEYS_TO_LIST]; /* those seen so far */
    size_t key_count;
};

static void note_key(struct jsonl_reader *reader, const struct cell *key, struct span name)
{
    if (reader->key_count < KEYS_TO_LIST &&
        !name_find(reader->keys, reader->key_count, name, &(size_t){0}))
        reader->keys[reader->key_count++] = *key;
}

static bool take_own(struct jsonl_reader *reader, const struct cell *key, struct span name,
                     const struct cell *value)
{
    struct input *input = reader->table->input;
    struct text_columns *columns = &input->columns;
    size_t found = reader->next_own;
    if (found >= columns->count || !span_is(name, columns->items[found]->name))
        found = columns_find(columns, reader->wanted, name, NAME_ALIKE);
    if (found == columns->count) {
        note_key(reader, key, name);
        if (found - reader->wanted == MAX_OWN_COLUMNS)
            return table_fail_at(reader->table, key->bytes,
                                 "the objects have more than " IO_TEXT(
                                     MAX_OWN_COLUMNS) " keys, so choose with --column");
        if (!table_add_own(reader->table, name))
            return false;
    }
    columns->items[found]->cell = *value;
    reader->next_own = found + 1;
    return true;
}

static void take_member(void *user, const struct cell *key, const struct cell *value)
{
    struct jsonl_reader *reader = user;
    const struct input *input = reader->table->input;
    char buffer[NAME_MAX_SIZE];
    struct span name = name_of_cell(key, buffer);
    if (input->count < ROWS_TO_LIST && !reader->is_part)
        note_key(reader, key, name);
    for (size_t i = 0; i < reader->wanted; i++)
        json_lookup_offer(&reader->lookups[i], name, value);
    if (spec_takes_all(input->spec) && !input->spec->whole_objects && !reader->failed)
        reader->failed = !take_own(reader, key, name, value);
}

static bool read_object(struct jsonl_reader *reader, struct json_parser *parser)
{
    const struct text_columns *columns = &reader->table->input->columns;
    for (size_t i = 0; i < reader->wanted; i++)
        reader->lookups[i] = (struct json_lookup){.name = reader->lookups[i].name};
    for (size_t i = reader->wanted; i < columns->count; i++)
        columns->items[i]->cell = (struct cell){0};
    reader->next_own = reader->wanted;
    return json_read_object(parser, take_member, reader);
}

static bool set_wanted_cells(struct jsonl_reader *reader)
{
    struct input *input = reader->table->input;
    size_t room = 0;
    for (size_t i = 0; i < reader->wanted; i++)
        room += reader->lookups[i].rest.bytes ? reader->lookups[i].cell.size : 0;
    if (room > 0 && !array_reserve(&reader->scratch, &reader->scratch_capacity, room, 1))
        return error_no_memory(&input->io->error);
    char *out = reader->scratch;
    for (size_t i = 0; i < reader->wanted; i++) {
        const struct json_lookup *lookup = &reader->lookups[i];
        struct text_column *column = input->columns.items[i];
        column->is_found |= lookup->rank > 0;
        column->cell = lookup->rank > 0 ? lookup->cell : reader->defaults[i];
        if (lookup->rest.bytes) {
            column->cell = (struct cell){out, (size_t)(json_lookup_write(lookup, out) - out), NULL};
            out += column->cell.size;
        }
    }
    return true;
}

/* Adds the object that was just read. */
static bool add_row(struct jsonl_reader *reader, const char *start, const char *end)
{
    struct input *input = reader->table->input;
    if (input->spec->whole_objects) {
        input->columns.items[0]->cell = (struct cell){start, (size_t)(end - start), NULL};
    } else if (!input->spec->columns.needs_all && input->columns.count > reader->wanted + 1) {
        table_note_names(reader->table, reader->keys, reader->key_count);
        return input_fail_column(input, NULL);
    }
    return !reader->failed && set_wanted_cells(reader) && table_add_row(reader->table, start, end);
}

/* Steps over spaces and tabs, and returns whether the line ends there. */
static bool at_line_end(struct json_parser *parser)
{
    while (parser->at < parser->end && (*parser->at == ' ' || *parser->at == '\t'))
        parser->at++;
    return parser->at == parser->end || *parser->at == '\r';
}

/* The parser ends at the next LF. A CR ends the line too, but not within the object. */
static bool read_line(struct jsonl_reader *reader, struct json_parser *parser, const char *end)
{
    struct table_reader *table = reader->table;
    const char *start = parser->at;
    bool empty = at_line_end(parser);
    if (!empty && !read_object(reader, parser))
        return table_fail_at(table, start,
                             json_has_more(parser)
                                 ? parser->problem
                                 : "the line ends within a JSON object; give one on each line, or "
                                   "one array of them");
    if (!at_line_end(parser))
        return table_fail_at(table, start, "text follows the line's JSON object");
    parser->at = scan_next_line(parser->at, end);
    if (empty)
        table_skip_empty_row(table, start, parser->at);
    return empty || add_row(reader, start, parser->at);
}

static bool read_lines(struct jsonl_reader *reader, const char **at, const char *until)
{
    struct span text = reader->table->input->text;
    const char *end = text.bytes + text.size;
    struct json_parser parser = {.at = *at, .end = *at};
    for (; parser.at < until; *at = parser.at) {
        /* The bound keeps one line from walking over all of a huge file. */
        const char *bound = parser.at + min64((size_t)(end - parser.at), INPUT_MAX_LINE + 1);
        parser.end =
            scan_find(parser.end > parser.at ? parser.end : parser.at, bound, '\n', '\n', '\n');
        if ((size_t)(parser.end - parser.at) > INPUT_MAX_LINE &&
            scan_line_end(parser.at, bound) == bound)
            return input_fail_long_line(reader->table->input, text,
                                        (size_t)(parser.at - text.bytes));
        if (!read_line(reader, &parser, end))
            return false;
    }
    return true;
}

/* An array may be one long line, so the message counts its objects too. */
static bool fail_array(struct jsonl_reader *reader, struct json_parser *parser, const char *problem)
{
    const struct input *input = reader->table->input;
    const char *at = parser->at;
    table_fail_at(reader->table, at,
                  json_has_more(parser) ? problem : "the file ends within its JSON array");
    return error_append(&input->io->error, " (after %" PRIu64 " object%s)", input->count,
                        io_plural(input->count));
}

/* The opening bracket has been taken. */
static bool read_array(struct jsonl_reader *reader, struct json_parser *parser)
{
    if (!json_take(parser, ']')) {
        do {
            json_has_more(parser);
            const char *start = parser->at;
            if (!read_object(reader, parser))
                return fail_array(reader, parser, parser->problem);
            if (!add_row(reader, start, parser->at))
                return false;
        } while (json_take(parser, ','));
        if (!json_take(parser, ']'))
            return fail_array(reader, parser, "expected ',' or ']' in the JSON array");
    }
    return !json_has_more(parser) || fail_array(reader, parser, "text follows the JSON array");
}

static size_t count_wanted(const struct input_spec *spec)
{
    return spec->whole_objects ? 0 : spec->columns.names.count;
}

/* The input has its wanted columns. Always call close_reader. */
static bool open_reader(struct jsonl_reader *reader, struct table_reader *table)
{
    const struct input *input = table->input;
    reader->table = table;
    reader->wanted = count_wanted(input->spec);
    reader->lookups = calloc(reader->wanted + 1, sizeof *reader->lookups);
    reader->defaults = calloc(reader->wanted + 1, sizeof *reader->defaults);
    if (!reader->lookups || !reader->defaults)
        return error_no_memory(&input->io->error);
    for (size_t i = 0; i < reader->wanted; i++) {
        reader->lookups[i].name = span_of(input->columns.items[i]->name);
        const struct cell *key = folder_keys_find(&input->folder_keys, reader->lookups[i].name);
        reader->defaults[i] = key ? *key : (struct cell){0};
    }
    return true;
}

static void close_reader(struct jsonl_reader *reader)
{
    free(reader->lookups);
    free(reader->defaults);
    free(reader->scratch);
}

static bool read_rows(void *user, struct table_reader *table, const char **at, const char *until)
{
    if (user)
        return read_lines(user, at, until);
    struct jsonl_reader own = {.is_part = true};
    bool ok = open_reader(&own, table) && read_lines(&own, at, until);
    close_reader(&own);
    return ok;
}

static bool add_columns(const struct table_reader *table)
{
    const struct input_spec *spec = table->input->spec;
    for (size_t i = 0; i < count_wanted(spec); i++)
        if (!table_add_wanted(table, i))
            return false;
    return !spec->whole_objects || table_add_own(table, span_of(""));
}

static bool read_objects(struct jsonl_reader *reader, struct input *input)
{
    struct json_parser whole = {.at = input->text.bytes,
                                .end = input->text.bytes + input->text.size};
    input->is_array = json_take(&whole, '[');
    if (input->is_array ? !read_array(reader, &whole)
                        : !table_read_rows(reader->table, input->text.bytes, read_rows, reader))
        return false;
    table_note_names(reader->table, reader->keys, reader->key_count);
    struct text_columns *columns = &input->columns;
    for (size_t i = reader->wanted; i-- > 0;) {
        struct span name = span_of(columns->items[i]->name);
        if (columns_find(columns, reader->wanted, name, NAME_ALIKE) < columns->count) {
            columns_remove(columns, input->io, i);
            reader->wanted--;
        }
    }
    table_finish(reader->table);
    return input->count == 0 || table_complete_columns(reader->table);
}

bool jsonl_read(struct input *input)
{
    struct table_reader table = {.input = input};
    struct jsonl_reader reader = {0};
    bool ok = add_columns(&table) && open_reader(&reader, &table) && read_objects(&reader, input);
    close_reader(&reader);
    return ok;
}
