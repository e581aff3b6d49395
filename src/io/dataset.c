#include "dataset.h"

#include "encoding.h"
#include "pipeline.h"

#include <stdlib.h>

bool dataset_list(struct dataset *dataset, struct io *io, const struct input_spec *spec)
{
    dataset->spec = *spec;
    return encoding_check(spec->encoding, &io->error) &&
           listing_make(&dataset->listing, io, spec->path) &&
           (spec->format || listing_check_formats(&dataset->listing, io));
}

void dataset_free(struct dataset *dataset)
{
    input_free(&dataset->all);
    listing_free(&dataset->listing);
    free(dataset->firsts);
    dataset->firsts = NULL;
}

const struct shard *dataset_locate(const struct dataset *dataset, uint64_t record, uint64_t *row)
{
    size_t low = 0;
    size_t high = dataset->listing.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (dataset->firsts[middle] <= record)
            low = middle;
        else
            high = middle;
    }
    *row = record - (low ? dataset->firsts[low] : 0);
    return &dataset->listing.shards[low];
}

bool dataset_reread(const struct dataset *dataset, size_t shard, size_t lane)
{
    struct crew_slot *slot = &dataset->crew->slots[lane];
    struct input_spec spec = dataset->spec;
    spec.skip_values = true;
    if (!crew_read(dataset->crew, slot, &dataset->crew->ios[lane], &spec,
                   &dataset->listing.shards[shard]))
        return false;
    slot->input.first = dataset->firsts[shard];
    return slot->input.format == FORMAT_PARQUET ||
           slot->input.first + slot->input.count == dataset->firsts[shard + 1] ||
           input_fail_changed(&slot->input);
}

bool dataset_fail_record(const struct dataset *dataset, uint64_t record, const char *problem)
{
    struct crew *crew = dataset->crew;
    if (!crew)
        return input_fail_record(&dataset->all, record, problem);
    uint64_t row = 0;
    const struct shard *shard = dataset_locate(dataset, record, &row);
    crew_open(crew, dataset->all.io, &dataset->listing, 1);
    if (dataset_reread(dataset, (size_t)(shard - dataset->listing.shards), 0))
        input_fail_record(&crew->slots[0].input, row, problem);
    input_free(&crew->slots[0].input);
    crew_close(crew);
    return error_copy(&dataset->all.io->error, &crew->ios[0].error);
}
