/* An index on the host: its settings, its records, and what has been worked out from them. */
#ifndef SSJOIN_INDEX_CATALOG_H
#define SSJOIN_INDEX_CATALOG_H

#include "exec/worker.h"
#include "index/settings.h"
#include "index/sheet.h"

#define MAX_INDEX_COLUMNS (1 + 2 * SSJOIN_MAX_NAMES)

/* By record; see kernels/corpus/sketch.cl. */
struct sketches {
    struct area sizes;
    struct area signatures;
};

static inline u32 sketch_count(const struct sketches *sketches)
{
    return (u32)(sketches->sizes.size / sizeof(u32));
}

/* Start it zeroed. It must not be moved. */
struct catalog {
    struct store store;
    struct settings settings;
    struct question question; /* of its tokenization */
    struct sheet sheet;       /* the text, the keys and the values */
    struct sketches sketches; /* of the first records, and nearly always of all */

    struct vocabulary vocabulary; /* of the first `counted` records, under `grammar` */
    struct grammar grammar;
    u32 counted;
};

/* A call at work on an index. These functions leave failures in its monitor. */
struct visitor {
    struct catalog *catalog;
    struct worker *worker;
    struct answer base; /* with the call's question, and its own records as the only input */
};

/* Once it has its settings. */
bool catalog_open(struct catalog *catalog, ssjoin_error *error);
void catalog_close(struct catalog *catalog);

/* Its records from `first` on, as the only input. */
struct source catalog_source(const struct visitor *visitor, u32 first);

/* Appends the sketches of the call's records. `store` has the areas. */
bool sketch_input(const struct visitor *visitor, struct store *store, struct sketches *sketches);
void sketches_free(struct store *store, struct sketches *sketches);

/* Makes the sketches that a file lacked, or had from another recipe. */
bool catalog_sketch(const struct visitor *visitor);

/* Adds the call's records, or those with a bit in `chosen`, or after a failure none. */
bool catalog_add(const struct visitor *visitor, const u8 *chosen);

/* Takes back an addition, which came after `count` records. */
void catalog_cut(struct catalog *catalog, u32 count);

/* Brings the vocabulary up to date, for the question's tokens. */
bool catalog_count(const struct visitor *visitor);

#endif
