#include "selection.h"

#include "arrow/export.h"
#include "pipeline.h"
#include "platform/file.h"
#include "platform/path.h"
#include "plugin.h"
#include "rows.h"
#include "table_writer.h"

/* The plugin reads a shard by its path, more than once. */
static bool check_listed(struct io *io, const struct shard *shard)
{
    struct file_status now = {0};
    (void)path_status_of(shard->path, &now); /* a shard that is gone has changed */
    return input_check_status(&(struct input){.io = io, .name = shard->path}, &shard->status, &now);
}

static struct span selection_bytes(const struct dataset *dataset, const uint8_t *selection)
{
    return (struct span){(const char *)selection, divide_up(dataset->all.count, 8)};
}

static bool write_text(const struct input *input, const uint8_t *selection, struct outfile *output)
{
    struct writer writer = {0};
    bool ok = writer_open(&writer, output);
    if (ok) {
        rows_write(&writer, input, selection);
        writer_flush(&writer);
    }
    writer_close(&writer);
    return ok && input_check_unchanged(input);
}

/* ---- Into one file ---- */

/* Without a name to go by, the rows of a workbook are CSV. */
static bool converts(const struct dataset *dataset, enum file_format named)
{
    return (dataset->all.format == FORMAT_XLSX) != (named == FORMAT_XLSX);
}

bool selection_check(struct dataset *dataset, const struct outfile *output, enum file_format named)
{
    const struct input *all = &dataset->all;
    const struct shard_layout *layout = &dataset->layout;
    ssjoin_error *error = &all->io->error;
    if (layout->different)
        return error_misuse(
            error,
            "the rows of %s and %s cannot go into one file, which takes one format, one "
            "header and no JSON arrays; write each shard with -o FOLDER/",
            layout->model->path, layout->different->path);
    if (all->format == FORMAT_PARQUET && (output->is_terminal || (named && named != all->format)))
        return error_misuse(error,
                            "cannot write %s: the rows of %s stay Parquet; give -o a .parquet file "
                            "or a FOLDER/",
                            output->name, all->name);
    if (named == FORMAT_PARQUET && all->format != named)
        return error_misuse(error, "cannot write %s: the rows of %s stay text, in their own format",
                            output->name, all->name);
    if (converts(dataset, named)) {
        if (dataset->listing.shards[0].status.kind != KIND_REGULAR)
            return error_misuse(error, "cannot write %s: the rows of a stream stay text",
                                output->name);
        return dataset_share(dataset);
    }
    if (format_is_binary(all->format))
        return true;
    /* A table's delimiter is found by content, so CSV and TSV are not told apart here. */
    if (named && all->format > FORMAT_LINES &&
        (named == FORMAT_JSONL) != (all->format == FORMAT_JSONL))
        return error_misuse(error, "cannot write %s: the rows of %s stay %s; name the output so",
                            output->name, all->name, named == FORMAT_JSONL ? "CSV or TSV" : "JSON");
    return dataset->pool || rows_check(all);
}

void selection_expect(const struct dataset *dataset, struct outfile *output)
{
    const struct listing *listing = &dataset->listing;
    if (listing->is_lone && !listing->has_binary && !compression_of_path(listing->shards->path))
        outfile_expect(output, listing->shards->status.size);
}

static bool append_shards(const struct dataset *dataset, const uint8_t *selection,
                          struct outfile *output)
{
    struct shard_pool *pool = dataset->pool;
    struct input *input = &pool->slots[0].input;
    struct writer writer = {0};
    if (!writer_open(&writer, output))
        return false;
    bool ok = true;
    shard_pool_open(pool, dataset->all.io, &dataset->listing, 1);
    for (size_t i = 0; i < dataset->listing.count && ok && !output->failed; i++) {
        bool is_first = &dataset->listing.shards[i] == dataset->layout.model;
        ok = dataset_reread(dataset, i, 0) &&
             (input->is_blank || rows_append(&writer, input, selection, is_first)) &&
             input_check_unchanged(input);
        input_free(input);
    }
    shard_pool_close(pool);
    writer_flush(&writer);
    writer_close(&writer);
    return ok || error_copy(&dataset->all.io->error, &pool->ios[0].error);
}

static bool convert_rows(const struct dataset *dataset, const uint8_t *selection,
                         struct outfile *output, enum file_format format)
{
    struct io *io = dataset->all.io;
    struct ArrowArrayStream rows;
    if (!io->plugin->select(io, dataset->plugged, selection_bytes(dataset, selection), &rows))
        return false;
    bool ok =
        table_write_stream(output, format ? format : FORMAT_CSV, !dataset->spec.no_header, &rows);
    ARROW_RELEASE(&rows);
    return ok;
}

bool selection_write_file(const struct dataset *dataset, const uint8_t *selection,
                          struct outfile *output, enum file_format named)
{
    struct io *io = dataset->all.io;
    if (!converts(dataset, named) && !format_is_binary(dataset->all.format))
        return dataset->pool ? append_shards(dataset, selection, output)
                             : write_text(&dataset->all, selection, output);
    bool ok = converts(dataset, named) ? convert_rows(dataset, selection, output, named)
                                       : io->plugin->copy(output, dataset->plugged, SIZE_MAX,
                                                          selection_bytes(dataset, selection));
    for (size_t i = 0; i < dataset->listing.count && ok; i++)
        ok = check_listed(io, &dataset->listing.shards[i]);
    return ok;
}

/* ---- Into a folder ---- */

struct folder_job {
    const struct dataset *dataset;
    const uint8_t *selection;
    const struct outfolder *folder;
    atomic_bool failed;
    atomic_size_t written;
    size_t failures[IO_MAX_THREADS]; /* the shard at which each thread failed, counted from 1 */
};

static bool write_shard(const struct folder_job *job, size_t number, size_t thread)
{
    const struct dataset *dataset = job->dataset;
    const struct shard *shard = &dataset->listing.shards[number];
    struct io *io = &dataset->pool->ios[thread];
    const struct input *input = &dataset->pool->slots[thread].input;
    struct outfile *output = &dataset->pool->outputs[thread];
    bool is_text = !format_is_binary(shard->format) || shard->status.size == 0;
    char path[PATH_SIZE];
    if ((is_text && !dataset_reread(dataset, number, thread)) ||
        !outfolder_place(job->folder, io, shard, path) ||
        !outfile_open_as(output, io, path, is_text ? input->compression : COMPRESSION_NONE))
        return false;
    bool ok = is_text ? write_text(input, job->selection, output)
                      : io->plugin->copy(output, dataset->plugged, number,
                                         selection_bytes(dataset, job->selection)) &&
                            check_listed(io, shard);
    if (ok && !is_text && io->on_shard)
        io->on_shard(io->user, shard->status.size);
    return ok && outfile_commit(output);
}

static void take_shard(void *user, size_t shard, size_t thread)
{
    struct folder_job *job = user;
    struct shard_pool *pool = job->dataset->pool;
    if (job->failed)
        return;
    bool ok = write_shard(job, shard, thread);
    outfile_close(&pool->outputs[thread]);
    pool->outputs[thread] = (struct outfile){0};
    input_free(&pool->slots[thread].input);
    job->written += ok;
    if (!ok) {
        job->failures[thread] = shard + 1;
        job->failed = true;
    }
}

bool selection_write_folder(const struct dataset *dataset, const uint8_t *selection,
                            const struct outfolder *folder)
{
    struct io *io = dataset->all.io;
    struct shard_pool *pool = dataset->pool;
    size_t count = dataset->listing.count;
    struct folder_job job = {.dataset = dataset, .selection = selection, .folder = folder};
    shard_pool_open(pool, io, &dataset->listing, count);
    io_run(io, pool->threads, count, take_shard, &job);
    shard_pool_close(pool);
    if (!job.failed)
        return true;
    size_t first = 0;
    for (size_t thread = 1; thread < IO_MAX_THREADS; thread++)
        if (job.failures[thread] - 1 < job.failures[first] - 1) /* 0 wraps to the last */
            first = thread;
    error_copy(&io->error, &pool->ios[first].error);
    return error_append(&io->error, "; %zu of %zu shards were written, each of them whole",
                        (size_t)job.written, count);
}
