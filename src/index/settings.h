/* What an index fixes when it is made, in the bytes that its file has for that. */
#ifndef SSJOIN_INDEX_SETTINGS_H
#define SSJOIN_INDEX_SETTINGS_H

#include "base/text.h"
#include "base/util.h"

#define NAME_LISTS 6
#define MAX_SETTINGS_BYTES (16 * MIB)

/* Start it zeroed. It points into itself. */
struct settings {
    struct text bytes;
    ssjoin_options options; /* only the tokenization */
    ssjoin_layout layout;
    const char *unicode;
    const char *names[NAME_LISTS * SSJOIN_MAX_NAMES];
};

/* Checks the layout, and fills in everything. */
bool settings_make(struct settings *settings, const ssjoin_layout *layout,
                   const ssjoin_options *options, ssjoin_error *error);

/* Fills in the rest from `bytes`. False if they make no sense. */
bool settings_parse(struct settings *settings);

/* Gives the options of a call the tokenization, as far as their measures use one. Refuses those
 * that set another. */
bool settings_apply(const struct settings *settings, ssjoin_options *options, ssjoin_error *error);

#endif
