#include "json_path.h"

/* The key that covers more of the name wins, so one that really has a dot beats a path. */
static size_t rank_of(struct span key, struct span name)
{
    enum name_match match = name_compare(key, name);
    return match == NAME_DIFFERENT ? 0 : name.size * NAME_SAME + match;
}

static void offer_member(void *user, const struct cell *key, const struct cell *value)
{
    char buffer[NAME_MAX_SIZE];
    json_lookup_offer(user, name_of_cell(key, buffer), value);
}

static struct json_parser parser_of(const struct cell *cell)
{
    return (struct json_parser){.at = cell->bytes, .end = cell->bytes + cell->size};
}

static struct json_lookup look_in_object(const struct cell *value, struct span name)
{
    struct json_lookup inner = {.name = name};
    if (json_is_object(value)) {
        struct json_parser parser = parser_of(value);
        json_read_object(&parser, offer_member, &inner);
    }
    return inner;
}

static struct json_lookup look_in(const struct cell *value, struct span name)
{
    if (!json_is_array(value))
        return look_in_object(value, name);
    struct json_parser parser = parser_of(value);
    for (struct cell element; json_next_element(&parser, &element);)
        if (look_in_object(&element, name).rank > 0)
            return (struct json_lookup){name, 1, *value, name};
    return (struct json_lookup){.name = name};
}

void json_lookup_offer(struct json_lookup *lookup, struct span key, const struct cell *value)
{
    struct span name = lookup->name;
    size_t rank = rank_of(key, name);
    if (rank > 0 && rank >= lookup->rank)
        *lookup = (struct json_lookup){name, rank, *value, {0}};
    if (!json_is_object(value) && !json_is_array(value))
        return;
    for (size_t dot = 0; dot < name.size; dot++) {
        rank = name.bytes[dot] == '.' ? rank_of(key, (struct span){name.bytes, dot}) : 0;
        if (rank == 0 || rank < lookup->rank)
            continue;
        struct json_lookup inner =
            look_in(value, (struct span){name.bytes + dot + 1, name.size - dot - 1});
        if (inner.rank > 0)
            *lookup = (struct json_lookup){name, rank, inner.cell, inner.rest};
    }
}

char *json_lookup_write(const struct json_lookup *lookup, char *out)
{
    const char *start = out;
    struct json_parser parser = parser_of(&lookup->cell);
    for (struct cell element; json_next_element(&parser, &element);) {
        struct json_lookup inner = look_in_object(&element, lookup->rest);
        if (!inner.cell.bytes)
            continue;
        char *value = out + (out > start);
        char *end =
            inner.rest.bytes ? json_lookup_write(&inner, value) : cell_write(&inner.cell, value);
        if (end > value && value > out)
            *out = ' ';
        out = end > value ? end : out;
    }
    return out;
}
