#include "dataset.h"

#include "arrow/export.h"
#include "pipeline.h"
#include "plugin.h"

#include <inttypes.h>
#include <stdlib.h>

static bool open_plugged(struct dataset *dataset)
{
    struct io *io = dataset->all.io;
    struct listing *listing = &dataset->listing;
    if (!io->plugin)
        return error_set(&io->error, SSJOIN_ERROR_INPUT, "cannot read %s: " PLUGIN_ADVICE,
                         dataset->spec.path);
    if (listing->is_lone &&
        (strcmp(dataset->spec.path, "-") == 0 || listing->shards[0].status.kind > KIND_REGULAR))
        return error_misuse(&io->error,
                            "%s is read from its end, so give the path of a file, not a pipe",
                            format_name(listing->shards[0].format));
    bool *keep = calloc(listing->count, sizeof *keep);
    if (!keep)
        return error_no_memory(&io->error);
    dataset->plugged = io->plugin->open(io, &dataset->spec, listing, keep);
    if (dataset->plugged)
        listing_keep(listing, keep);
    free(keep);
    return dataset->plugged != NULL;
}

bool dataset_list(struct dataset *dataset, struct io *io, const struct input_spec *spec)
{
    dataset->spec = *spec;
    dataset->all = (struct input){.io = io, .spec = &dataset->spec, .name = spec->path};
    return listing_make(&dataset->listing, io, spec->path) &&
           listing_choose_formats(&dataset->listing, io, spec) &&
           (!dataset->listing.has_binary || open_plugged(dataset));
}

static bool read_plugged(struct dataset *dataset)
{
    struct input *all = &dataset->all;
    const struct listing *listing = &dataset->listing;
    struct shard_layout *layout = &dataset->layout;
    if (!all->io->plugin->read(all->io, dataset->plugged, &dataset->spec.columns, layout->firsts,
                               &dataset->stream))
        return false;
    all->count = layout->firsts[listing->count];
    all->format = FORMAT_PARQUET; /* a Delta table may have no current file */
    for (const struct shard *shard = listing->shards; shard < listing->shards + listing->count;
         shard++) {
        if (shard->status.size > 0 && !layout->model) {
            layout->model = shard;
            all->format = shard->format;
        } else if (shard->status.size > 0 && shard->format != all->format && !layout->different) {
            layout->different = shard;
        }
    }
    return input_check_count(all, all->count);
}

static bool read_text(struct dataset *dataset)
{
    struct input *all = &dataset->all;
    if (dataset->pool ? !concat_shards(all, &dataset->layout, &dataset->listing, dataset->pool)
                      : !input_read(all, all->io, &dataset->spec))
        return false;
    dataset->layout.firsts[dataset->listing.count] = all->count;
    return input_export(all, &dataset->stream);
}

bool dataset_read(struct dataset *dataset, const ssjoin_columns *columns, bool as_shards)
{
    struct io *io = dataset->all.io;
    size_t count = dataset->listing.count;
    as_shards |= !dataset->listing.is_lone;
    dataset->spec.columns = *columns;
    dataset->layout.firsts = calloc(count + 1, sizeof *dataset->layout.firsts);
    dataset->paths = calloc(count + 1, sizeof *dataset->paths);
    dataset->pool = as_shards ? calloc(1, sizeof *dataset->pool) : NULL;
    if (!dataset->layout.firsts || !dataset->paths || (as_shards && !dataset->pool))
        return error_no_memory(&io->error);
    for (size_t i = 0; i < count; i++)
        dataset->paths[i] = dataset->listing.shards[i].path;
    uint64_t before = store_footprint(&io->store);
    if (dataset->listing.has_binary ? !read_plugged(dataset) : !read_text(dataset))
        return false;
    dataset->memory = max64(store_footprint(&io->store), before) - before;
    return true;
}

bool dataset_share(struct dataset *dataset)
{
    struct io *io = dataset->all.io;
    struct ArrowArrayStream unused = {0};
    struct messenger messenger = io->messenger;
    io->messenger.call = NULL; /* its warnings were given already */
    bool ok = dataset->plugged || (open_plugged(dataset) &&
                                   io->plugin->read(io, dataset->plugged, &dataset->spec.columns,
                                                    dataset->layout.firsts, &unused));
    io->messenger = messenger;
    ARROW_RELEASE(&unused);
    return ok;
}

static void trim(void *user)
{
    struct io *io = user;
    store_trim_with(&io->store, io->pool);
}

void dataset_table(struct dataset *dataset, ssjoin_table *table, struct ArrowArrayStream *stream)
{
    const struct input *all = &dataset->all;
    *stream = dataset->stream;
    dataset->stream.release = NULL;
    *table = (ssjoin_table){.struct_size = sizeof *table,
                            .stream = stream,
                            .name = all->name,
                            .all_columns = *all->own_names ? all->own_names : NULL,
                            .kind = all->format == FORMAT_LINES ? SSJOIN_TABLE_LINES : SSJOIN_TABLE,
                            .gap = all->columns.count ? all->columns.items[0]->strings.gap : 0,
                            .files = dataset->paths,
                            .file_starts = dataset->layout.firsts,
                            .file_count = dataset->listing.count,
                            .memory = dataset->memory,
                            .trim = store_trims(&all->io->store) ? trim : NULL,
                            .user = all->io};
}

void dataset_free(struct dataset *dataset)
{
    ARROW_RELEASE(&dataset->stream);
    if (dataset->plugged)
        dataset->all.io->plugin->release(dataset->plugged);
    input_free(&dataset->all);
    listing_free(&dataset->listing);
    struct shard_pool *pool = dataset->pool;
    free(dataset->layout.firsts);
    free(dataset->paths);
    *dataset = (struct dataset){0};
    free(pool);
}

void dataset_abandon(const struct dataset *dataset)
{
    const struct input *all = &dataset->all;
    if (!all->io)
        return;
    area_drop(&all->file, all->io->pool);
    area_drop(&all->unpacked, all->io->pool);
    for (size_t i = 0; i < all->columns.count; i++)
        area_drop(&all->columns.items[i]->bytes, all->io->pool);
}

bool dataset_check_unchanged(const struct dataset *dataset)
{
    return input_check_unchanged(&dataset->all);
}

bool dataset_reread(const struct dataset *dataset, size_t shard, size_t thread)
{
    struct shard_slot *slot = &dataset->pool->slots[thread];
    struct input_spec spec = dataset->spec;
    spec.skip_values = true;
    if (!shard_slot_read(slot, &dataset->pool->ios[thread], &spec, &dataset->listing.shards[shard]))
        return false;
    slot->input.first = dataset->layout.firsts[shard];
    return slot->input.first + slot->input.count == dataset->layout.firsts[shard + 1] ||
           input_fail_changed(&slot->input);
}

bool dataset_fail_record(const struct dataset *dataset, uint64_t record, const char *problem)
{
    struct io *io = dataset->all.io;
    struct shard_pool *pool = dataset->pool;
    size_t shard = 0;
    while (shard + 1 < dataset->listing.count && dataset->layout.firsts[shard + 1] <= record)
        shard++;
    uint64_t row = record - dataset->layout.firsts[shard];
    if (dataset->listing.has_binary)
        return error_set(&io->error, SSJOIN_ERROR_INPUT, "%s, row %" PRIu64 ": %s",
                         dataset->paths[shard], row + 1, problem);
    if (!pool)
        return input_fail_record(&dataset->all, record, problem);
    shard_pool_open(pool, io, &dataset->listing, 1);
    if (dataset_reread(dataset, shard, 0))
        input_fail_record(&pool->slots[0].input, row, problem);
    input_free(&pool->slots[0].input);
    shard_pool_close(pool);
    return error_copy(&io->error, &pool->ios[0].error);
}

const char *dataset_file_at(const struct dataset *dataset, const void *address)
{
    for (size_t i = 0; i < (dataset->pool ? SHARD_SLOTS : 1); i++) {
        const struct input *input = dataset->pool ? &dataset->pool->slots[i].input : &dataset->all;
        const struct area *file = &input->file;
        if (file->kind == AREA_FILE && (uintptr_t)address - (uintptr_t)file->bytes < file->size)
            return input->name;
    }
    return NULL;
}

void dataset_discard_drafts(const struct dataset *dataset)
{
    for (size_t i = 0; dataset->pool && i < IO_MAX_THREADS; i++)
        draft_discard(&dataset->pool->outputs[i].draft);
}
