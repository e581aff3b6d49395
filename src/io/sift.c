#include "sift.h"

#include "parquet.h"
#include "pipeline.h"
#include "rows.h"

/* ---- Into one file ---- */

bool sift_check(const struct dataset *dataset, const struct outfile *output, enum file_format named)
{
    const struct input *all = &dataset->all;
    ssjoin_error *error = &all->io->error;
    if (dataset->misfit)
        return error_misuse(
            error,
            "the rows of %s and %s cannot go into one file, which takes one format, one "
            "header and no JSON arrays; write each shard with -o FOLDER/",
            dataset->model->path, dataset->misfit->path);
    if (all->format == FORMAT_PARQUET && (output->is_terminal || (named && named != all->format)))
        return error_misuse(error,
                            "cannot write %s: the rows of %s stay Parquet; give -o a .parquet file "
                            "or a FOLDER/",
                            output->name, all->name);
    if (named == FORMAT_PARQUET && all->format != named)
        return error_misuse(error, "cannot write %s: the rows of %s stay text, in their own format",
                            output->name, all->name);
    /* A table's delimiter is found by content, so CSV and TSV are not told apart here. */
    if (named && all->format > FORMAT_LINES &&
        (named == FORMAT_JSONL) != (all->format == FORMAT_JSONL))
        return error_misuse(error, "cannot write %s: the rows of %s stay %s; name the output so",
                            output->name, all->name, named == FORMAT_JSONL ? "CSV or TSV" : "JSON");
    return dataset->crew || rows_check(all);
}

static bool append_shards(const struct dataset *dataset, const unsigned char *marks, bool dropped,
                          struct writer *writer)
{
    struct crew *crew = dataset->crew;
    struct input *input = &crew->slots[0].input;
    bool ok = true;
    crew_open(crew, dataset->all.io, &dataset->listing, 1);
    for (size_t i = 0; i < dataset->listing.count && ok && !writer->output->failed; i++) {
        ok = dataset_reread(dataset, i, 0);
        if (ok && !input->is_blank)
            rows_append(writer, input, marks, dropped,
                        &dataset->listing.shards[i] == dataset->model);
        ok = ok && input_check_unchanged(input);
        input_free(input);
    }
    crew_close(crew);
    return ok || error_copy(&dataset->all.io->error, &crew->ios[0].error);
}

static bool check_listed(const struct dataset *dataset, struct io *io, size_t index)
{
    const struct shard *shard = &dataset->listing.shards[index];
    struct stat now = {0};
    (void)stat(shard->path, &now); /* a shard that is gone has changed */
    return input_check_status(&(struct input){.io = io, .name = shard->path}, &shard->status, &now);
}

static bool sift_parquet(const struct dataset *dataset, const unsigned char *marks, bool dropped,
                         struct outfile *output)
{
    const struct listing *listing = &dataset->listing;
    bool ok = parquet_sift_begin(output->io, marks, 0, dataset->all.count, dropped);
    for (size_t i = 0; i < listing->count && ok; i++)
        if (listing->shards[i].status.st_size > 0)
            ok = parquet_sift_add(output->io, listing->shards[i].path, listing->shards[i].name);
    ok = ok && parquet_sift_end(output);
    for (size_t i = 0; i < listing->count && ok; i++)
        ok = check_listed(dataset, output->io, i);
    return ok;
}

bool sift_to_file(const struct dataset *dataset, const unsigned char *marks, bool dropped,
                  struct writer *writer)
{
    if (dataset->all.format == FORMAT_PARQUET)
        return sift_parquet(dataset, marks, dropped, writer->output);
    if (dataset->crew)
        return append_shards(dataset, marks, dropped, writer);
    rows_write(writer, &dataset->all, marks, dropped);
    return true;
}

/* ---- Into a folder ---- */

struct sifting {
    const struct dataset *dataset;
    const unsigned char *marks;
    bool dropped;
    const struct outfolder *folder;
    atomic_bool failed;
    atomic_size_t written;
    size_t failures[IO_MAX_THREADS]; /* the shard at which each lane failed, counted from 1 */
};

static bool write_rows(const struct sifting *sifting, size_t shard, const struct input *input,
                       struct outfile *output)
{
    if (input->format == FORMAT_PARQUET) {
        uint64_t end = sifting->dataset->firsts[shard + 1];
        return parquet_sift_begin(output->io, sifting->marks, input->first, end,
                                  sifting->dropped) &&
               parquet_sift_add(output->io, input->spec->path, "") && parquet_sift_end(output);
    }
    struct writer writer = {0};
    bool ok = writer_open(&writer, output);
    if (ok) {
        rows_write(&writer, input, sifting->marks, sifting->dropped);
        writer_flush(&writer);
    }
    writer_close(&writer);
    return ok;
}

static void sift_shard(void *user, size_t shard, size_t lane)
{
    struct sifting *sifting = user;
    const struct dataset *dataset = sifting->dataset;
    struct io *io = &dataset->crew->ios[lane];
    struct input *input = &dataset->crew->slots[lane].input;
    struct outfile *output = &dataset->crew->outputs[lane];
    char path[PATH_MAX];
    if (sifting->failed)
        return;
    bool ok = dataset_reread(dataset, shard, lane) &&
              outfolder_place(sifting->folder, io, &dataset->listing.shards[shard], path) &&
              outfile_open_as(output, io, path, input->compression) &&
              write_rows(sifting, shard, input, output) && input_check_unchanged(input) &&
              outfile_commit(output);
    outfile_close(output);
    *output = (struct outfile){0};
    input_free(input);
    sifting->written += ok;
    if (!ok) {
        sifting->failures[lane] = shard + 1;
        sifting->failed = true;
    }
}

bool sift_to_folder(const struct dataset *dataset, const unsigned char *marks, bool dropped,
                    const struct outfolder *folder)
{
    struct io *io = dataset->all.io;
    struct crew *crew = dataset->crew;
    size_t count = dataset->listing.count;
    struct sifting sifting = {
        .dataset = dataset, .marks = marks, .dropped = dropped, .folder = folder};
    crew_open(crew, io, &dataset->listing, count);
    io_run(io, crew->lanes, count, sift_shard, &sifting);
    crew_close(crew);
    if (!sifting.failed)
        return true;
    size_t first = 0;
    for (size_t lane = 1; lane < IO_MAX_THREADS; lane++)
        if (sifting.failures[lane] - 1 < sifting.failures[first] - 1) /* 0 wraps to the last */
            first = lane;
    error_copy(&io->error, &crew->ios[first].error);
    return error_append(&io->error, "; %zu of %zu shards were written, each of them whole",
                        (size_t)sifting.written, count);
}
