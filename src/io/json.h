/* A JSON parser that checks one line's object and hands out its members where they lie. */
#ifndef IO_JSON_H
#define IO_JSON_H

#include "table.h"

struct json_parser {
    const char *at;
    const char *end;
    const char *problem;
};

/* A value decodes to text: null to nothing, and an array or object to its values between spaces. */
typedef void json_member_fn(void *user, const struct cell *key, const struct cell *value);

/* Parses from `at` to `end`, which must be one object. On failure, sets `problem`. */
bool json_read_object(struct json_parser *parser, json_member_fn *on_member, void *user);

/* Steps over blanks, and returns whether anything is left. */
bool json_has_more(struct json_parser *parser);

#endif
