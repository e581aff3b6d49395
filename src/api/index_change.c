/* The public functions that add records to an index and remove them. */
#include <stdlib.h>

#include "api/context.h"
#include "api/index.h"
#include "api/request.h"
#include "corpus/blocks.h"
#include "index/batch.h"
#include "index/change.h"

/* All of an input's rows, with its columns in the index's order. */
static struct row_source rows_of(const ssjoin_input *input, u32 width,
                                 ssjoin_column columns[MAX_INDEX_COLUMNS])
{
    columns[0] = input->text;
    for (u32 i = 0; i + 1 < width; i++)
        columns[i + 1] =
            i < input->key_count ? input->keys[i] : input->values[i - input->key_count];
    return (struct row_source){columns, {NULL, 0, (u32)input->count}, 0, input->trim, input->user};
}

struct add_call {
    const ssjoin_index *index;
    const ssjoin_input *input;
    const u8 *chosen;
    const ssjoin_options *options;
    struct version **result;
};

static struct version *add_rows(struct version *version, struct row_source all, const u8 *chosen,
                                u64 flags, const struct work *work)
{
    struct row_source some = all;
    struct record_list list = {0};
    struct text batch = {0};
    struct version *next = NULL;
    bool ok = true;
    for (u32 i = 0; ok && chosen && i < all.rows.count; i++)
        ok = !has_bit(chosen, i) || record_list_add(&list, i, work->error);
    some.rows = chosen ? records_of(&list) : all.rows;
    if (ok && some.rows.count == 0)
        next = version_share(version);
    else if (ok && (!(flags & SSJOIN_AS_BATCH) ||
                    batch_describe(&all, version->shape.width, chosen, &batch, work)))
        next = version_add(
            version,
            (struct addition){
                &some, 1, flags & SSJOIN_REPLACE, {(const u8 *)batch.bytes, batch.length}},
            work);
    if (work->error->status == SSJOIN_ERROR_INPUT && work->error->input == 0)
        work->error->record = record_at(some.rows, (u32)work->error->record);
    free(list.ids);
    free(batch.bytes);
    return next;
}

static void add(struct run *run, const void *context)
{
    const struct add_call *call = context;
    struct catalog *catalog = &call->index->shared->catalog;
    ssjoin_summary *summary = &run->report->summary;
    struct work work = {&catalog->allowance, run->workers->device->pool, &run->monitor,
                        &run->monitor.error};
    struct source source = {.lock = &run->monitor.lock};
    ssjoin_column columns[MAX_INDEX_COLUMNS];
    ssjoin_options given;
    struct question question;
    if (!read_index_options(call->index, &given, call->options, work.error) ||
        !read_limits(&question, &given, work.error))
        return;
    run_prepare(run, &question.options);
    if (given.flags & SSJOIN_REPLACE && !catalog->shape.id_column)
        error_misuse(work.error, "records are replaced by their ids, and the index has none");
    /* A key that no join could read must not get in. */
    if (!monitor_ok(&run->monitor) ||
        !read_index_input(catalog, &source, call->input, catalog->settings.layout.values.count,
                          work.pool, work.error) ||
        !number_blocks(&source, fold_variant(&given), &run->store, work.pool, &run->monitor,
                       &summary->empty_keys) ||
        !version_prepare(catalog->latest, work.error))
        return;
    meter_enter(&run->workers->device->meter, PHASE_INDEX);
    struct version *next = *call->result =
        add_rows(catalog->latest, rows_of(&source.inputs[0], catalog->shape.width, columns),
                 call->chosen, given.flags, &work);
    meter_enter(&run->workers->device->meter, PHASE_ANSWER);
    summary->records = next ? version_rows(next) : 0;
    summary->rows = next ? version_records(next) - version_records(catalog->latest) : 0;
}

ssjoin_status ssjoin_index_add(ssjoin_context *context, ssjoin_index *index,
                               const ssjoin_input *records, const uint8_t *chosen,
                               const ssjoin_options *options, ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    struct version *next = NULL;
    struct catalog *catalog = start_writing(index, &outcome);
    /* It can still fail in writing the summary. */
    if (catalog &&
        context_run(context, add, &(struct add_call){index, records, chosen, options, &next},
                    &outcome) == SSJOIN_OK)
        catalog_publish(catalog, next);
    else
        version_release(next);
    return conclude_writing(catalog, &outcome, error);
}

static bool find_ids(const struct version *version, const struct source *ids, u64 flags,
                     struct record_list *found, ssjoin_error *error)
{
    for (u32 i = 0; i < ids->records; i++) {
        u32 before = found->count;
        if (!version_find(version, record_text(ids, i), found, error))
            return false;
        if (found->count == before && record_text(ids, i).length && !(flags & SSJOIN_IF_PRESENT)) {
            fail_id(error, "the index does not hold the id", record_text(ids, i), "");
            return blame(error, 0, i);
        }
    }
    return true;
}

static u32 remove_ids(struct catalog *catalog, const ssjoin_input *ids, u64 flags,
                      ssjoin_error *error)
{
    struct source source = {0};
    struct record_list found = {0};
    struct work work = catalog_work(catalog, error);
    if (!catalog->shape.id_column)
        return error_misuse(error, "records are removed by their ids, and the index has none");
    bool removed = read_inputs(&source, ids, NULL, 0, NULL, error) &&
                   version_prepare(catalog->latest, error) &&
                   find_ids(catalog->latest, &source, flags, &found, error) && found.count &&
                   catalog_publish(catalog, version_remove(catalog->latest, &found, &work));
    free(found.ids);
    return removed ? found.count : 0;
}

ssjoin_status ssjoin_index_remove(ssjoin_index *index, const ssjoin_input *ids, uint64_t flags,
                                  uint64_t *removed, ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    struct catalog *catalog = start_writing(index, &outcome);
    u32 count = catalog ? remove_ids(catalog, ids, flags, &outcome) : 0;
    if (removed)
        *removed = count;
    return conclude_writing(catalog, &outcome, error);
}

ssjoin_status ssjoin_index_find_batch(const ssjoin_index *index, const ssjoin_input *records,
                                      uint8_t *chosen, bool *taken, ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    struct source source = {0};
    ssjoin_column columns[MAX_INDEX_COLUMNS];
    struct version *version = index_version(index, &outcome);
    struct catalog *catalog = version ? &index->shared->catalog : NULL;
    if (!chosen || !taken) {
        error_misuse(&outcome, "there is no place for the batch");
    } else if (catalog && read_index_input(catalog, &source, records,
                                           catalog->settings.layout.values.count, NULL, &outcome)) {
        struct row_source batch = rows_of(&source.inputs[0], catalog->shape.width, columns);
        struct work work = catalog_work(catalog, &outcome);
        batch_find(version, &batch, chosen, taken, &work);
    }
    version_release(version);
    return conclude(&outcome, error);
}
