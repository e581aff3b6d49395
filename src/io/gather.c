/* The work goes in waves. Lanes read shards until the slots or their memory are used up. One thread
 * then takes stock in the shards' order, so that messages do not depend on timing, and makes room.
 * Last, each lane copies its shards to their places. */
#include "gather.h"

#include "base/text.h"
#include "pipeline.h"
#include "rows.h"
#include "table.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_WARNINGS 10 /* a habit of the program that wrote the shards shows in all of them */

/* What a slot holds beside its input. */
struct receipt {
    size_t lane;
    bool ok;
    struct text warnings;              /* each ends in a NUL */
    struct text header;                /* see rows_header */
    uint64_t starts[INPUT_MAX_FIELDS]; /* where its strings go in each column */
};

/* The shards with records that lack a wanted column. */
struct lack {
    const char *name;
    const struct shard *first;
    size_t shards;
};

struct gather {
    struct dataset *dataset;
    size_t width; /* columns */
    bool has_column[INPUT_MAX_FIELDS];
    struct lack lacks[INPUT_MAX_WANTED];
    size_t filled_shards;
    size_t warnings;
    struct text header; /* the model's */

    size_t start;        /* the wave's first shard */
    size_t size;         /* the most shards that it can have */
    size_t accepted;     /* those of them that have their places */
    atomic_size_t taken; /* may pass `size` */
    atomic_bool failed;
    struct receipt receipts[CREW_SLOTS];
};

/* The joined text, the id, the keys and then the shown columns. */
static ssjoin_column *column_of(struct input *input, size_t index)
{
    size_t keys = input->spec->blocks.count;
    if (index < 2)
        return index == 0 ? &input->records : &input->ids;
    return index - 2 < keys ? &input->keys[index - 2] : &input->shows[index - 2 - keys];
}

static bool is_asked_for(const struct input_spec *spec, size_t index)
{
    return index != 1 || spec->id;
}

/* ---- Reading, on the lanes ---- */

static void note_warning(void *user, ssjoin_message_kind kind, const char *text)
{
    (void)kind;
    text_add(user, text, strlen(text) + 1);
}

static bool read_shard(const struct gather *gather, size_t index, struct receipt *receipt)
{
    const struct dataset *dataset = gather->dataset;
    struct crew_slot *slot = &dataset->crew->slots[index];
    struct io *io = &dataset->crew->ios[receipt->lane];
    io->messenger = (struct messenger){note_warning, &receipt->warnings};
    if (!crew_read(dataset->crew, slot, io, &dataset->spec,
                   &dataset->listing.shards[gather->start + index]) ||
        (dataset->spec.keep_rows && !rows_check(&slot->input)))
        return false;
    struct span header = rows_header(&slot->input);
    text_add(&receipt->header, header.bytes, header.size);
    if (receipt->header.failed || receipt->warnings.failed)
        return error_no_memory(&io->error);
    return input_keep_only_results(&slot->input);
}

static void read_lane(void *user, size_t lane, size_t thread)
{
    (void)thread;
    struct gather *gather = user;
    const struct store *store = &gather->dataset->crew->ios[lane].store;
    /* Reading a shard takes several times what is then kept of it. */
    do {
        size_t index = gather->taken++;
        if (index >= gather->size)
            return;
        struct receipt *receipt = &gather->receipts[index];
        *receipt = (struct receipt){.lane = lane};
        receipt->ok = read_shard(gather, index, receipt);
        if (!receipt->ok)
            gather->failed = true;
    } while (!gather->failed && !store->paged && store->held < store->budget / 8);
}

/* ---- Taking stock, in order ---- */

static void pass_on_warnings(struct gather *gather, const struct text *warnings)
{
    for (size_t at = 0; at < warnings->length; at += strlen(warnings->bytes + at) + 1)
        if (gather->warnings++ < MAX_WARNINGS)
            io_warn(gather->dataset->all.io, "%s", warnings->bytes + at);
}

static void note_layout(struct gather *gather, const struct shard *shard, const struct input *input,
                        struct text *header)
{
    struct dataset *dataset = gather->dataset;
    if (input->is_blank)
        return;
    if (dataset->model) {
        bool fits = !input->is_array && !dataset->all.is_array &&
                    input->format == dataset->all.format &&
                    header->length == gather->header.length &&
                    memcmp(header->bytes, gather->header.bytes, header->length) == 0;
        if (!fits && !dataset->misfit)
            dataset->misfit = shard;
        return;
    }
    dataset->model = shard;
    dataset->all.format = input->format;
    dataset->all.is_array = input->is_array;
    gather->header = *header;
    *header = (struct text){0};
}

static void note_columns(struct gather *gather, const struct shard *shard,
                         const struct input *input)
{
    struct input *all = &gather->dataset->all;
    if (gather->filled_shards++ == 0)
        memcpy(all->column_list, input->column_list, sizeof all->column_list);
    for (size_t i = 0; i < INPUT_MAX_WANTED; i++) {
        struct lack *lack = &gather->lacks[i];
        if (input->lacks[i] && lack->shards++ == 0)
            *lack = (struct lack){input->lacks[i], shard, 1};
    }
    for (size_t i = 0; i < MISSING_MARKERS; i++)
        all->markers.of[i] += input->markers.of[i];
}

/* Gives a shard its places. `ends` has the bytes of each column so far. */
static bool accept(struct gather *gather, size_t index, uint64_t *ends)
{
    struct dataset *dataset = gather->dataset;
    struct receipt *receipt = &gather->receipts[index];
    struct input *input = &dataset->crew->slots[index].input;
    size_t number = gather->start + index;
    pass_on_warnings(gather, &receipt->warnings);
    if (!receipt->ok)
        return error_copy(&dataset->all.io->error, &dataset->crew->ios[receipt->lane].error);
    note_layout(gather, &dataset->listing.shards[number], input, &receipt->header);
    if (input->count > 0)
        note_columns(gather, &dataset->listing.shards[number], input);
    for (size_t i = 0; i < gather->width && input->count > 0; i++) {
        const ssjoin_column *column = column_of(input, i);
        receipt->starts[i] = ends[i];
        if (!column->offsets)
            continue;
        gather->has_column[i] = true;
        ends[i] += column->offsets[input->count] - column->offsets[0] - input->count * column->gap;
    }
    input->first = dataset->all.count;
    dataset->all.count += input->count;
    dataset->firsts[number + 1] = dataset->all.count;
    return input_check_count(&dataset->all, dataset->all.count);
}

static bool lengthen(struct io *io, struct area *area, size_t size)
{
    if (!area_reserve(&io->store, area, size - area->size, &io->error))
        return false;
    area->size = size;
    return true;
}

/* Leaves the wave's later shards for the next if one needs a crew with more room. */
static bool take_stock(struct gather *gather, size_t count)
{
    struct crew *crew = gather->dataset->crew;
    struct input *all = &gather->dataset->all;
    uint64_t ends[INPUT_MAX_FIELDS] = {0};
    for (size_t i = 0; i < gather->width; i++)
        ends[i] = all->fields[i].bytes.size;
    size_t index = 0;
    for (; index < count && (crew->is_cramped || !crew->slots[index].input.needs_memory); index++)
        if (!accept(gather, index, ends))
            return false;
    for (size_t i = 0; i < gather->width; i++) {
        struct field *field = &all->fields[i];
        if (!is_asked_for(all->spec, i))
            continue;
        if (!lengthen(all->io, &field->bytes, ends[i]) ||
            !lengthen(all->io, &field->offsets, (all->count + 1) * sizeof(uint64_t)))
            return false;
        area_numbers(&field->offsets)[0] = 0;
    }
    gather->accepted = index;
    return true;
}

/* ---- Copying, on the lanes ---- */

static void copy_column(struct input *all, struct input *input, size_t index, uint64_t at)
{
    const ssjoin_column column = *column_of(input, index);
    struct field *field = &all->fields[index];
    uint64_t *ends = area_numbers(&field->offsets) + input->first + 1;
    size_t since_trim = 0;
    for (uint64_t i = 0; i < input->count; i++) {
        struct span string = column.offsets ? column_string(&column, i) : (struct span){0};
        if (string.size > 0)
            memcpy(field->bytes.bytes + at, string.bytes, string.size);
        at += string.size;
        ends[i] = at;
        since_trim += string.size + sizeof at;
        if (since_trim >= STORE_STRIDE || i + 1 == input->count) {
            since_trim = 0;
            store_trim(&input->io->store);
            store_trim(&all->io->store);
        }
    }
}

static size_t wave_count(const struct gather *gather)
{
    return min64(gather->taken, gather->size);
}

static void copy_lane(void *user, size_t lane, size_t thread)
{
    (void)thread;
    struct gather *gather = user;
    struct dataset *dataset = gather->dataset;
    for (size_t index = 0; index < wave_count(gather); index++) {
        struct receipt *receipt = &gather->receipts[index];
        struct input *input = &dataset->crew->slots[index].input;
        if (receipt->lane != lane)
            continue;
        for (size_t i = 0; i < gather->width && index < gather->accepted; i++)
            if (is_asked_for(&dataset->spec, i))
                copy_column(&dataset->all, input, i, receipt->starts[i]);
        receipt->ok = index >= gather->accepted || input_check_unchanged(input);
        input_free(input);
        free(receipt->warnings.bytes);
        free(receipt->header.bytes);
    }
}

/* ---- The whole ---- */

static bool run_wave(struct gather *gather)
{
    struct dataset *dataset = gather->dataset;
    struct crew *crew = dataset->crew;
    struct io *io = dataset->all.io;
    gather->size = min64(dataset->listing.count - gather->start, CREW_SLOTS);
    gather->accepted = 0;
    gather->taken = 0;
    gather->failed = false;
    io_run(io, crew->lanes, crew->lanes, read_lane, gather);
    bool ok = take_stock(gather, wave_count(gather));
    io_run(io, crew->lanes, crew->lanes, copy_lane, gather);
    for (size_t i = 0; i < gather->accepted && ok; i++)
        ok = gather->receipts[i].ok || error_set(&io->error, SSJOIN_ERROR_INPUT, INPUT_CHANGED,
                                                 dataset->listing.shards[gather->start + i].path);
    if (ok && gather->accepted < wave_count(gather)) {
        crew_close(crew);
        crew->is_cramped = true;
        crew_open(crew, io, &dataset->listing, 1);
    }
    gather->start += gather->accepted;
    return ok;
}

static bool check_lacks(const struct gather *gather)
{
    const struct input *all = &gather->dataset->all;
    size_t deciding = max64(all->spec->columns.count, 1) + all->spec->blocks.count;
    for (size_t i = 0; i < INPUT_MAX_WANTED; i++) {
        const struct lack *lack = &gather->lacks[i];
        if (lack->shards > 0 && lack->shards == gather->filled_shards)
            return error_misuse(&all->io->error, "%s has no column '%s'; the columns of %s are %s",
                                all->name, lack->name, lack->first->path, all->column_list);
        if (lack->shards > 0 && all->spec->needs_columns && i < deciding)
            return error_set(&all->io->error, SSJOIN_ERROR_INPUT,
                             "%s has no column '%s' (%zu shard%s in all), so its rows cannot be "
                             "checked; rename the column there, choose the other shards with a "
                             "pattern, or add --allow-missing-columns to take it as empty",
                             lack->first->path, lack->name, lack->shards, io_plural(lack->shards));
        if (lack->shards > 0)
            io_warn(all->io,
                    "the column '%s' is missing, and so empty, in %zu shard%s, first in %s",
                    lack->name, lack->shards, io_plural(lack->shards), lack->first->path);
    }
    return true;
}

static bool finish(const struct gather *gather)
{
    struct input *all = &gather->dataset->all;
    if (gather->warnings > MAX_WARNINGS)
        io_warn(all->io, "%s: %zu more warning%s about its shards", all->name,
                gather->warnings - MAX_WARNINGS, io_plural(gather->warnings - MAX_WARNINGS));
    for (size_t i = 0; i < gather->width; i++)
        if (gather->has_column[i] || (all->count == 0 && is_asked_for(all->spec, i)))
            *column_of(all, i) = field_finish(all->io, &all->fields[i]);
    return check_lacks(gather);
}

static bool gather_shards(struct dataset *dataset)
{
    struct io *io = dataset->all.io;
    struct gather *gather = calloc(1, sizeof *gather);
    if (!gather)
        return error_no_memory(&io->error);
    gather->dataset = dataset;
    gather->width = 2 + dataset->spec.blocks.count + dataset->spec.shows.count;
    /* A growing area counts for up to half as much again as it holds. So with this budget, columns
     * that fit the usual quarter stay in memory. */
    io->store.budget = io->max_memory / 8 * 3;
    crew_open(dataset->crew, io, &dataset->listing, dataset->listing.count);
    bool ok = true;
    while (ok && gather->start < dataset->listing.count)
        ok = run_wave(gather);
    crew_close(dataset->crew);
    ok = ok && finish(gather);
    free(gather->header.bytes);
    free(gather);
    return ok;
}

bool dataset_read(struct dataset *dataset, struct io *io, struct crew *crew, bool as_shards)
{
    if (dataset->listing.is_lone && !as_shards)
        return input_read(&dataset->all, io, &dataset->spec);
    dataset->crew = crew;
    dataset->spec.may_lack = true;
    dataset->all.io = io;
    dataset->all.spec = &dataset->spec;
    dataset->all.name = dataset->spec.path;
    dataset->firsts = calloc(dataset->listing.count + 1, sizeof *dataset->firsts);
    return dataset->firsts ? gather_shards(dataset) : error_no_memory(&io->error);
}
