/* Finds a column's value in a JSON object. Dots in its name may lead into the objects within that,
 * and through arrays of them. */
#ifndef IO_JSON_PATH_H
#define IO_JSON_PATH_H

#include "json.h"

/* Set the name, and zero the rest. */
struct json_lookup {
    struct span name;
    size_t rank; /* of the best key so far; 0 if there is none */
    struct cell cell;
    struct span
        rest; /* if it has bytes: the cell is an array, and this is the name in each element */
};

/* Offers one member of the object. */
void json_lookup_offer(struct json_lookup *lookup, struct span key, const struct cell *value);

/* For a lookup with a `rest`: writes the elements' values between spaces, which are no longer than
 * its cell, and returns their end. */
char *json_lookup_write(const struct json_lookup *lookup, char *out);

#endif
