/* The work goes in rounds. Threads read shards until the slots or their memory are used up. One
 * thread then makes room for them in order, so that messages do not depend on timing. Last, each
 * thread copies its shards to their places. */
#include "concat.h"

#include "base/text.h"
#include "pipeline.h"
#include "rows.h"

#include <stdlib.h>

#define MAX_WARNINGS 10 /* a habit of the program that wrote the shards shows in all of them */

/* What a slot holds beside its input. */
struct shard_result {
    size_t thread;
    bool ok;
    struct text warnings; /* each ends in a NUL */
    struct text header;   /* see rows_describe_header */
    /* For each column that the whole had when the shard was placed: its own, or NULL. */
    const struct text_column **sources;
    size_t source_count;
};

/* The shards with records that lack a needed column. */
struct missing_column {
    const struct shard *first;
    size_t shards;
};

struct concat {
    struct input *all;
    struct shard_layout *layout;
    const struct listing *listing;
    struct shard_pool *pool;
    struct missing_column *missing; /* for each needed name */
    size_t filled_shards;
    size_t warnings;
    struct text header; /* the model's */

    size_t start;        /* the round's first shard */
    size_t size;         /* the most shards that it can have */
    size_t placed;       /* those of them that have their places */
    atomic_size_t taken; /* may pass `size` */
    atomic_bool failed;
    struct shard_result results[SHARD_SLOTS];
};

/* ---- Reading, in parallel ---- */

static void note_warning(void *user, ssjoin_message_kind kind, const char *text)
{
    (void)kind;
    text_add(user, text, strlen(text) + 1);
}

static bool read_shard(const struct concat *concat, size_t index, struct shard_result *result)
{
    struct shard_slot *slot = &concat->pool->slots[index];
    struct io *io = &concat->pool->ios[result->thread];
    const struct input_spec *spec = concat->all->spec;
    io->messenger = (struct messenger){note_warning, &result->warnings};
    if (!shard_slot_read(slot, io, spec, &concat->listing->shards[concat->start + index]) ||
        (spec->keep_rows && !rows_check(&slot->input)))
        return false;
    rows_describe_header(&slot->input, &result->header);
    if (result->header.failed || result->warnings.failed)
        return error_no_memory(&io->error);
    return input_keep_only_columns(&slot->input);
}

static void read_shards(void *user, size_t thread, size_t unused)
{
    (void)unused;
    struct concat *concat = user;
    const struct store *store = &concat->pool->ios[thread].store;
    /* Reading a shard takes several times what is then kept of it. */
    do {
        size_t index = concat->taken++;
        if (index >= concat->size)
            return;
        struct shard_result *result = &concat->results[index];
        *result = (struct shard_result){.thread = thread};
        result->ok = read_shard(concat, index, result);
        if (!result->ok)
            concat->failed = true;
    } while (!concat->failed && !store->paged && store->held < store->budget / 8);
}

/* ---- Making room, in order ---- */

static void pass_on_warnings(struct concat *concat, const struct text *warnings)
{
    for (size_t at = 0; at < warnings->length; at += strlen(warnings->bytes + at) + 1)
        if (concat->warnings++ < MAX_WARNINGS)
            io_warn(concat->all->io, "%s", warnings->bytes + at);
}

static void note_layout(struct concat *concat, const struct shard *shard, const struct input *input,
                        struct text *header)
{
    struct input *all = concat->all;
    if (concat->layout->model) {
        bool fits = !input->is_array && !all->is_array && input->format == all->format &&
                    header->length == concat->header.length &&
                    memcmp(header->bytes, concat->header.bytes, header->length) == 0;
        if (!fits && !concat->layout->different)
            concat->layout->different = shard;
        if (all->format == FORMAT_LINES)
            all->format = input->format;
        return;
    }
    concat->layout->model = shard;
    all->format = input->format;
    all->is_array = input->is_array;
    concat->header = *header;
    *header = (struct text){0};
}

static void note_missing(struct concat *concat, const struct shard *shard,
                         const struct input *input)
{
    const ssjoin_columns *wanted = &input->spec->columns;
    if (concat->filled_shards++ == 0)
        memcpy(concat->all->own_names, input->own_names, sizeof input->own_names);
    for (size_t i = 0; i < wanted->needed; i++) {
        size_t found = columns_find(&input->columns, 0, span_of(wanted->names.items[i]), NAME_SAME);
        if (found < input->columns.count && !input->columns.items[found]->is_found &&
            concat->missing[i].shards++ == 0)
            concat->missing[i].first = shard;
    }
}

/* The column of the whole that a shard's column goes to, or the count. `sources` tells those that
 * are taken. Plain lines and a table's only column are the first, whatever its name. */
static size_t find_target(const struct input *all, const struct text_column *const *sources,
                          const struct input *input, size_t column)
{
    const struct text_columns *list = &all->columns;
    if (column == 0 && input->columns.count == 1 &&
        (input->format == FORMAT_LINES || input->spec->columns.needs_only))
        return 0;
    struct span name = span_of(input->columns.items[column]->name);
    if (column < list->count && !sources[column] && span_is(name, list->items[column]->name))
        return column;
    enum name_match least = spec_takes_all(all->spec) ? NAME_ALIKE : NAME_SAME;
    size_t found = columns_find(list, 0, name, least);
    while (found < list->count && sources[found])
        found = columns_find(list, found + 1, name, least);
    return found;
}

static bool match_columns(struct input *all, const struct input *input, struct shard_result *result)
{
    result->sources = calloc(all->columns.count + input->columns.count, sizeof(void *));
    if (!result->sources)
        return error_no_memory(&all->io->error);
    for (size_t i = 0; i < input->columns.count; i++) {
        const struct text_column *own = input->columns.items[i];
        size_t target = find_target(all, result->sources, input, i);
        if (target == all->columns.count &&
            !columns_add(&all->columns, all->io, span_of(own->name), all->count))
            return false;
        result->sources[target] = own;
        if (!*all->columns.items[target]->own_name)
            memcpy(all->columns.items[target]->own_name, own->own_name, sizeof own->own_name);
        all->columns.items[target]->is_found |= own->is_found;
        all->columns.items[target]->is_needed |= own->is_needed;
    }
    for (; result->source_count < all->columns.count; result->source_count++)
        if (!column_extend(all->columns.items[result->source_count], all->io,
                           result->sources[result->source_count], all->count, input->count))
            return false;
    return true;
}

static bool place_shard(struct concat *concat, size_t index)
{
    struct input *all = concat->all;
    struct shard_result *result = &concat->results[index];
    struct input *input = &concat->pool->slots[index].input;
    const struct shard *shard = &concat->listing->shards[concat->start + index];
    pass_on_warnings(concat, &result->warnings);
    if (!result->ok)
        return error_copy(&all->io->error, &concat->pool->ios[result->thread].error);
    if (!input->is_blank) {
        note_layout(concat, shard, input, &result->header);
        if (!match_columns(all, input, result))
            return false;
    }
    if (input->count > 0)
        note_missing(concat, shard, input);
    input->first = all->count;
    all->count += input->count;
    concat->layout->firsts[concat->start + index + 1] = all->count;
    return input_check_count(all, all->count);
}

static size_t round_size(const struct concat *concat)
{
    return min64(concat->taken, concat->size);
}

/* Leaves the round's later shards for the next if one needs a larger share of the memory. */
static bool place_shards(struct concat *concat)
{
    const struct shard_pool *pool = concat->pool;
    size_t index = 0;
    for (; index < round_size(concat) &&
           (pool->needs_all_memory || !pool->slots[index].input.needs_memory);
         index++)
        if (!place_shard(concat, index))
            return false;
    concat->placed = index;
    return true;
}

/* ---- Copying, in parallel ---- */

static void copy_shards(void *user, size_t thread, size_t unused)
{
    (void)unused;
    struct concat *concat = user;
    struct input *all = concat->all;
    for (size_t index = 0; index < round_size(concat); index++) {
        struct shard_result *result = &concat->results[index];
        struct input *input = &concat->pool->slots[index].input;
        if (result->thread != thread)
            continue;
        for (size_t i = 0; i < result->source_count && index < concat->placed; i++)
            column_copy(all->columns.items[i], all->io, result->sources[i], input->io, input->first,
                        input->count);
        result->ok = index >= concat->placed || input_check_unchanged(input);
        input_free(input);
        free(result->sources);
        free(result->warnings.bytes);
        free(result->header.bytes);
    }
}

/* ---- The whole ---- */

static bool run_round(struct concat *concat)
{
    struct shard_pool *pool = concat->pool;
    struct io *io = concat->all->io;
    concat->size = min64(concat->listing->count - concat->start, SHARD_SLOTS);
    concat->placed = 0;
    concat->taken = 0;
    concat->failed = false;
    io_run(io, pool->threads, pool->threads, read_shards, concat);
    bool ok = place_shards(concat);
    io_run(io, pool->threads, pool->threads, copy_shards, concat);
    for (size_t i = 0; i < concat->placed && ok; i++)
        ok = concat->results[i].ok || error_set(&io->error, SSJOIN_ERROR_INPUT, INPUT_CHANGED,
                                                concat->listing->shards[concat->start + i].path);
    if (ok && concat->placed < round_size(concat)) {
        shard_pool_close(pool);
        pool->needs_all_memory = true;
        shard_pool_open(pool, io, concat->listing, 1);
    }
    concat->start += concat->placed;
    return ok;
}

static bool check_missing(const struct concat *concat)
{
    const struct input *all = concat->all;
    for (size_t i = 0; i < all->spec->columns.needed; i++) {
        const char *name = all->spec->columns.names.items[i];
        size_t shards = concat->missing[i].shards;
        if (shards == 0)
            continue;
        const char *first = concat->missing[i].first->path;
        if (shards == concat->filled_shards)
            return error_misuse(&all->io->error, "%s has no column '%s'; the columns of %s are %s",
                                all->name, name, first, all->own_names);
        if (all->spec->needs_columns)
            return error_set(&all->io->error, SSJOIN_ERROR_INPUT,
                             "%s has no column '%s', so its rows cannot be checked; rename the "
                             "column there, choose the other shards with a pattern, or add "
                             "--allow-missing-columns to take it as empty",
                             first, name);
        io_warn(all->io, "the column '%s' is missing, and so empty, in %zu shard%s, first in %s",
                name, shards, io_plural(shards), first);
    }
    return true;
}

static bool run_rounds(struct concat *concat)
{
    struct input *all = concat->all;
    /* A growing area counts for up to half as much again as it holds. So with this budget, columns
     * that fit the usual quarter stay in memory. */
    all->io->store.budget = all->io->max_memory / 8 * 3;
    shard_pool_open(concat->pool, all->io, concat->listing, concat->listing->count);
    bool ok = true;
    while (ok && concat->start < concat->listing->count)
        ok = run_round(concat);
    shard_pool_close(concat->pool);
    if (ok && concat->warnings > MAX_WARNINGS)
        io_warn(all->io, "%s: %zu more warning%s about its shards", all->name,
                concat->warnings - MAX_WARNINGS, io_plural(concat->warnings - MAX_WARNINGS));
    all->is_blank = !concat->layout->model;
    return ok && check_missing(concat) && input_finish_columns(all);
}

bool concat_shards(struct input *all, struct shard_layout *layout, const struct listing *listing,
                   struct shard_pool *pool)
{
    struct concat concat = {.all = all,
                            .layout = layout,
                            .listing = listing,
                            .pool = pool,
                            .missing =
                                calloc(all->spec->columns.needed + 1, sizeof *concat.missing)};
    bool ok = concat.missing ? run_rounds(&concat) : error_no_memory(&all->io->error);
    free(concat.missing);
    free(concat.header.bytes);
    return ok;
}
