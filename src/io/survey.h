/* Checks in parallel how well bytes pass as UTF-8. */
#ifndef IO_SURVEY_H
#define IO_SURVEY_H

#include "input.h"

#define SURVEY_NONE SIZE_MAX

struct survey {
    size_t first_malformed; /* an offset, or SURVEY_NONE */
    size_t first_nul;       /* likewise */
    size_t malformed;       /* bytes */
    size_t multibyte;       /* well-formed characters beyond ASCII */
};

struct survey survey_text(struct io *io, struct span text);

#endif
