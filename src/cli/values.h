/* Reads the values of options. Each function leaves its result alone if the option is not given,
 * and fails with a message that names the option if the value is bad. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "arguments.h"
#include "choices.h"

#define MAX_DEVICES 64

struct values {
    const struct arguments *arguments;
    ssjoin_error *error;
};

bool value_number(const struct values *from, enum option option, uint32_t least, uint32_t most,
                  uint32_t *number);
bool value_size(const struct values *from, enum option option, uint64_t least, uint64_t *bytes);
bool value_choice(const struct values *from, enum option option, const struct choice *choices,
                  unsigned *value);

/* Any of the choices between commas, whose values are bits. */
bool value_bits(const struct values *from, enum option option, const struct choice *choices,
                uint32_t *bits);

/* A --require, taken apart. */
struct required {
    char column[256];
    const char *right_column;
    const char *measure; /* its name */
};

/* Reads use `number` of that option, as COL:MEASURE:T. The library judges T. */
bool value_requirement(const struct values *from, size_t number, struct required *names,
                       ssjoin_requirement *requirement);

bool value_delimiter(const struct values *from, char *delimiter);
bool value_shard(const struct values *from, ssjoin_options *join);
bool value_devices(const struct values *from, uint32_t devices[MAX_DEVICES],
                   ssjoin_context_options *context);

#endif
