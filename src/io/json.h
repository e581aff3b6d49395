/* A JSON parser that checks an object and hands out its members where they lie. */
#ifndef IO_JSON_H
#define IO_JSON_H

#include "input.h"

struct json_parser {
    const char *at;
    const char *end;
    const char *problem;
};

/* A value decodes to text: an array or object to its values between spaces. */
typedef void json_member_fn(void *user, const struct cell *key, const struct cell *value);

/* Parses the object at `at`. On failure, sets `problem`, and leaves `at` at its place. */
bool json_read_object(struct json_parser *parser, json_member_fn *on_member, void *user);

/* Steps over blanks, and returns whether anything is left. */
bool json_has_more(struct json_parser *parser);

/* Steps over blanks, and over `byte` if that comes next. Returns whether it did. */
bool json_take(struct json_parser *parser, char byte);

bool json_is_object(const struct cell *value);
bool json_is_array(const struct cell *value);

/* For an array that was checked: reads the next value that is no array itself, at any depth. */
bool json_next_element(struct json_parser *parser, struct cell *element);

#endif
