/* JSON: an object on each line, or one array of objects. Their keys are the columns. */
#include "json.h"
#include "names.h"
#include "scan.h"
#include "stages.h"

#include <inttypes.h>

#define ROWS_TO_LIST 1000 /* the rows whose keys a message lists */

/* Looks among an object's members for a name, whose dots may lead into objects within it. */
struct member_lookup {
    struct span name;
    size_t rank; /* of the best key so far; 0 if there is none */
    struct cell cell;
};

struct jsonl_reader {
    struct table_reader table;
    struct member_lookup lookups[INPUT_MAX_WANTED]; /* in this row */
    struct cell keys[TABLE_MAX_LISTED + 1];         /* those seen so far */
    size_t key_count;
};

static void note_key(struct jsonl_reader *reader, const struct cell *key, struct span name)
{
    for (size_t i = 0; i < reader->key_count; i++) {
        char buffer[NAME_MAX_SIZE];
        if (name_compare(name_of_cell(&reader->keys[i], buffer), name) != NAME_DIFFERENT)
            return;
    }
    if (reader->key_count < COUNT_OF(reader->keys))
        reader->keys[reader->key_count++] = *key;
}

static json_member_fn search_within;

/* The key that covers more of the name wins, so one that really has a dot beats a path. */
static size_t rank_of(struct span key, struct span name)
{
    enum name_match match = name_compare(key, name);
    return match == NAME_DIFFERENT ? 0 : name.size * NAME_SAME + match;
}

static void search_member(struct member_lookup *lookup, struct span key, const struct cell *value)
{
    struct span name = lookup->name;
    size_t rank = name.bytes ? rank_of(key, name) : 1;
    if (rank > 0 && rank >= lookup->rank) {
        lookup->rank = rank;
        lookup->cell = *value;
    }
    if (!name.bytes || !json_is_object(value))
        return;
    for (size_t dot = 0; dot < name.size; dot++) {
        rank = name.bytes[dot] == '.' ? rank_of(key, (struct span){name.bytes, dot}) : 0;
        if (rank == 0 || rank < lookup->rank)
            continue;
        struct member_lookup inner = {.name = {name.bytes + dot + 1, name.size - dot - 1}};
        struct json_parser parser = {.at = value->bytes, .end = value->bytes + value->size};
        if (json_read_object(&parser, search_within, &inner) && inner.rank > 0) {
            lookup->rank = rank;
            lookup->cell = inner.cell;
        }
    }
}

static void search_within(void *user, const struct cell *key, const struct cell *value)
{
    char buffer[NAME_MAX_SIZE];
    search_member(user, name_of_cell(key, buffer), value);
}

static void take_member(void *user, const struct cell *key, const struct cell *value)
{
    struct jsonl_reader *reader = user;
    struct table_reader *table = &reader->table;
    char buffer[NAME_MAX_SIZE];
    struct span name = name_of_cell(key, buffer);
    if (table->input->count < ROWS_TO_LIST || !table->wanted[0].name.bytes)
        note_key(reader, key, name);
    for (size_t i = 0; i < table->wanted_count; i++)
        search_member(&reader->lookups[i], name, value);
}

static bool read_object(struct jsonl_reader *reader, struct json_parser *parser)
{
    for (size_t i = 0; i < reader->table.wanted_count; i++)
        reader->lookups[i] = (struct member_lookup){.name = reader->table.wanted[i].name};
    return json_read_object(parser, take_member, reader);
}

/* Adds the object that was just read. */
static bool add_row(struct jsonl_reader *reader, const char *start, const char *end)
{
    struct table_reader *table = &reader->table;
    if (!table->wanted[0].name.bytes && reader->key_count > 1) {
        table_list_columns(table, reader->keys, reader->key_count);
        return table_miss_column(table, &table->wanted[0]);
    }
    for (size_t i = 0; i < table->wanted_count; i++) {
        table->wanted[i].cell = reader->lookups[i].cell;
        table->wanted[i].found |= reader->lookups[i].rank > 0;
    }
    return table_add_row(table, start, end) &&
           table_keep_cells(table, &(struct cell){.bytes = start, .size = (size_t)(end - start)},
                            1);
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
    struct table_reader *table = &reader->table;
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

static bool read_lines(struct jsonl_reader *reader, struct span text)
{
    const char *end = text.bytes + text.size;
    struct json_parser parser = {.at = text.bytes, .end = text.bytes};
    while (parser.at < end) {
        /* The bound keeps one line from walking over all of a huge file. */
        const char *bound = parser.at + min64((size_t)(end - parser.at), INPUT_MAX_LINE + 1);
        parser.end =
            scan_find(parser.end > parser.at ? parser.end : parser.at, bound, '\n', '\n', '\n');
        if ((size_t)(parser.end - parser.at) > INPUT_MAX_LINE &&
            scan_line_end(parser.at, bound) == bound)
            return input_fail_long_line(reader->table.input, text,
                                        (size_t)(parser.at - text.bytes));
        if (!read_line(reader, &parser, end))
            return false;
    }
    return true;
}

/* An array may be one long line, so the message counts its objects too. */
static bool fail_array(struct jsonl_reader *reader, struct json_parser *parser, const char *problem)
{
    const struct input *input = reader->table.input;
    const char *at = parser->at;
    table_fail_at(&reader->table, at,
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

bool jsonl_read(struct input *input)
{
    struct jsonl_reader reader = {0};
    struct table_reader *table = &reader.table;
    struct json_parser whole = {.at = input->text.bytes,
                                .end = input->text.bytes + input->text.size};
    input->is_array = json_take(&whole, '[');
    input->width = 1;
    if (!table_begin(table, input) ||
        !(input->is_array ? read_array(&reader, &whole) : read_lines(&reader, input->text)))
        return false;
    table_list_columns(table, reader.keys, reader.key_count);
    for (size_t i = 0; i < table->wanted_count && input->count > 0; i++) {
        struct wanted *wanted = &table->wanted[i];
        wanted->found |= !wanted->name.bytes;
        if (!wanted->found && !table_miss_column(table, wanted))
            return false;
    }
    table_finish(table);
    return true;
}
