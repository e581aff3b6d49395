/* Checks what the user asks for, and fills a question and a source with it. */
#ifndef SSJOIN_API_REQUEST_H
#define SSJOIN_API_REQUEST_H

#include "answer/question.h"

/* Copies a struct that starts with `struct_size` into ours of `size`, whose first release had
 * `least` bytes. A caller from a later release may pass more, as long as the rest is zero. */
bool read_sized_struct(void *ours, size_t size, size_t least, const void *theirs, const char *name,
                       ssjoin_error *error);

#define END_OF(type, member) (offsetof(type, member) + sizeof(((type *)NULL)->member))

/* `options` and `right` may be NULL. */
bool read_options(struct question *question, const ssjoin_options *options, bool two_inputs,
                  ssjoin_error *error);
bool read_inputs(struct source *source, const ssjoin_input *left, const ssjoin_input *right,
                 u32 values, struct pool *pool, ssjoin_error *error);

/* Hands an outcome to the user. `error` may be NULL. */
ssjoin_status conclude(const ssjoin_error *outcome, ssjoin_error *error);

#endif
