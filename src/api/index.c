/* The public functions that concern indexes. */
#include <stdlib.h>

#include "api/context.h"
#include "api/request.h"
#include "corpus/blocks.h"
#include "index/file.h"
#include "index/format.h"
#include "index/narrow.h"

struct ssjoin_index {
    struct catalog catalog;
    struct origin origin;
    struct narrower narrower;
    char *temp_dir;
    ssjoin_input records;
    ssjoin_index_info info;
};

void ssjoin_index_free(ssjoin_index *index)
{
    if (!index)
        return;
    narrower_free(&index->narrower);
    catalog_close(&index->catalog);
    free(index->catalog.settings.bytes.bytes);
    free(index->origin.path);
    free(index->temp_dir);
    free(index);
}

const ssjoin_index_info *ssjoin_index_describe(const ssjoin_index *index)
{
    return index ? &index->info : NULL;
}

static void describe(ssjoin_index *index)
{
    struct catalog *catalog = &index->catalog;
    const struct settings *settings = &catalog->settings;
    index->records = columns_as_input(catalog->sheet.columns, catalog->sheet.count,
                                      settings->layout.keys.count, &catalog->store);
    index->info = (ssjoin_index_info){&settings->layout, &settings->options, &index->records,
                                      settings->unicode};
}

static bool read_given(ssjoin_options *given, const ssjoin_options *options, ssjoin_error *error)
{
    bool read = read_sized_struct(given, sizeof *given, END_OF(ssjoin_options, user), options,
                                  "ssjoin_options", error);
    given->struct_size = sizeof *given;
    return read;
}

/* The question of a call that asks none: only the limits and the progress count. */
static bool read_limits(struct question *question, const ssjoin_options *given, ssjoin_error *error)
{
    ssjoin_options limits = {.struct_size = sizeof limits,
                             .max_memory = given->max_memory,
                             .max_device_memory = given->max_device_memory,
                             .temp_dir = given->temp_dir,
                             .on_progress = given->on_progress,
                             .user = given->user};
    return read_options(question, &limits, false, error);
}

static ssjoin_index *allocate(const ssjoin_options *given, ssjoin_error *error)
{
    struct question question;
    if (!read_limits(&question, given, error))
        return NULL;
    size_t size = strlen(question.options.temp_dir) + 1;
    ssjoin_index *index = calloc(1, sizeof *index);
    char *temp_dir = malloc(size);
    if (!index || !temp_dir) {
        free(index);
        free(temp_dir);
        error_no_memory(error);
        return NULL;
    }
    question.options.temp_dir = index->temp_dir = memcpy(temp_dir, question.options.temp_dir, size);
    index->catalog.store = store_for(&question.options);
    index->narrower.shortlist.store = &index->catalog.store;
    return index;
}

static ssjoin_status hand_over(ssjoin_index *made, ssjoin_index **index, ssjoin_error *outcome,
                               ssjoin_error *error)
{
    if (!index)
        error_misuse(outcome, "there is no place for the index");
    if (outcome->status != SSJOIN_OK) {
        ssjoin_index_free(made);
        made = NULL;
    }
    if (made)
        describe(made);
    if (index)
        *index = made;
    return conclude(outcome, error);
}

ssjoin_status ssjoin_index_new(const ssjoin_layout *layout, const ssjoin_options *options,
                               ssjoin_index **index, ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    ssjoin_options given;
    ssjoin_layout names;
    ssjoin_index *made = NULL;
    if (read_given(&given, options, &outcome) &&
        read_sized_struct(&names, sizeof names, END_OF(ssjoin_layout, has_id), layout,
                          "ssjoin_layout", &outcome))
        made = allocate(&given, &outcome);
    struct catalog *catalog = made ? &made->catalog : NULL;
    if (catalog && settings_make(&catalog->settings, &names, &given, &outcome) &&
        read_options(&catalog->question, &catalog->settings.options, false, &outcome) &&
        settings_apply(&catalog->settings, &given, &outcome))
        catalog_open(catalog, &outcome);
    return hand_over(made, index, &outcome, error);
}

ssjoin_status ssjoin_index_load(const char *path, const ssjoin_options *options,
                                ssjoin_index **index, ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    ssjoin_options given;
    ssjoin_index *made = NULL;
    if (!path)
        error_misuse(&outcome, "there is no path");
    else if (read_given(&given, options, &outcome))
        made = allocate(&given, &outcome);
    struct catalog *catalog = made ? &made->catalog : NULL;
    if (catalog && catalog_load(catalog, &made->origin, path, &outcome)) {
        if (read_options(&catalog->question, &catalog->settings.options, false, &(ssjoin_error){0}))
            settings_apply(&catalog->settings, &given, &outcome);
        else
            fail_damaged(path, &outcome);
    }
    return hand_over(made, index, &outcome, error);
}

ssjoin_status ssjoin_index_save(ssjoin_index *index, const char *path, ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    if (!index || !path)
        error_misuse(&outcome, "ssjoin_index_save needs an index and a path");
    else
        catalog_save(&index->catalog, &index->origin, path, &outcome);
    return conclude(&outcome, error);
}

ssjoin_status ssjoin_index_check_overwrite(const ssjoin_index *index, const char *path,
                                           ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    if (!path)
        error_misuse(&outcome, "there is no path");
    else
        origin_may_overwrite(index ? &index->origin : &(struct origin){0}, path, &outcome);
    return conclude(&outcome, error);
}

bool ssjoin_is_index_file(const char *path)
{
    return path && is_index_file(path);
}

void ssjoin_index_deny(ssjoin_index *index, uint32_t permissions)
{
    if (index)
        index->origin.denied |= permissions;
}

/* One call's arguments. */
struct index_call {
    ssjoin_index *index;
    const ssjoin_input *input;
    const ssjoin_options *options;
    const u8 *chosen;
};

/* Once the question is read: reads the call's records, which have so many values. */
static bool start_visit(struct run *run, const struct index_call *call,
                        const struct question *question, u32 values, struct source *source,
                        struct visitor *visitor)
{
    struct catalog *catalog = &call->index->catalog;
    ssjoin_error *error = &run->monitor.error;
    u32 keys = catalog->settings.layout.keys.count;
    *source = (struct source){.lock = &run->monitor.lock};
    *visitor = (struct visitor){
        catalog, run->workers, {question, source, &run->monitor, .store = &run->store}};
    run_prepare(run, &question->options);
    if (!read_inputs(source, call->input, NULL, values, run->workers->device->pool, error))
        return false;
    if (source->inputs[0].key_count != keys)
        return error_misuse(error, "the index has %u block keys, and the input %u", keys,
                            source->inputs[0].key_count);
    if (source->records > SSJOIN_MAX_RECORDS - catalog->sheet.count)
        return error_misuse(error, "an index and an input can have at most %u records together",
                            SSJOIN_MAX_RECORDS);
    narrower_settle(&call->index->narrower, visitor);
    return true;
}

static bool read_call(const struct index_call *call, ssjoin_options *given, ssjoin_error *error)
{
    if (!call->index)
        return error_misuse(error, "there is no index");
    return read_given(given, call->options, error) &&
           settings_apply(&call->index->catalog.settings, given, error);
}

static void add(struct run *run, const void *context)
{
    const struct index_call *call = context;
    ssjoin_options given;
    struct question question;
    struct source source;
    struct visitor visitor;
    if (!read_call(call, &given, &run->monitor.error) ||
        !read_limits(&question, &given, &run->monitor.error))
        return;
    const struct catalog *catalog = &call->index->catalog;
    ssjoin_summary *summary = &run->report->summary;
    u32 before = catalog->sheet.count;
    /* A key that no join could read must not get in. */
    if (start_visit(run, call, &question, catalog->settings.layout.values.count, &source,
                    &visitor) &&
        number_blocks(&source, fold_variant(&given), &run->store, run->workers->device->pool,
                      &run->monitor, &summary->empty_keys))
        catalog_add(&visitor, call->chosen);
    summary->records = catalog->sheet.count;
    summary->rows = catalog->sheet.count - before;
}

/* The index's columns that a question reads. */
static bool list_columns(const struct catalog *catalog, const ssjoin_options *options,
                         ssjoin_column columns[MAX_INDEX_COLUMNS], ssjoin_error *error)
{
    const ssjoin_layout *layout = &catalog->settings.layout;
    u32 own = 1 + layout->keys.count;
    memcpy(columns, catalog->sheet.columns, own * sizeof *columns);
    for (u32 i = 0; i < options->requirement_count; i++) {
        u32 value = options->requirements[i].value;
        if (value >= layout->values.count)
            return error_misuse(error, "requirement %u: the index has no value %u (from 0)", i + 1,
                                value);
        columns[own + i] = catalog->sheet.columns[own + value];
    }
    return true;
}

static void join_rows(struct run *run, const struct visitor *visitor, const ssjoin_column *columns,
                      struct records rows)
{
    struct catalog *catalog = visitor->catalog;
    const struct question *question = visitor->base.question;
    struct source source = *visitor->base.source;
    u32 keys = source.inputs[0].key_count;
    struct sheet sheet = {0};
    source.two_inputs = source.indexed = true;
    source.records += rows.count;
    source.right_rows = rows.ids;
    source.inputs[1] = columns_as_input(columns, rows.count, keys, &catalog->store);
    if (rows.ids &&
        sheet_open(&sheet, &run->store, 1 + keys + question->options.requirement_count,
                   &run->monitor.error) &&
        sheet_copy(&sheet, columns, rows, &source, &run->monitor.error)) {
        sheet_settle(&sheet, rows.count);
        source.inputs[1] = columns_as_input(sheet.columns, rows.count, keys, &run->store);
    }
    if (monitor_ok(&run->monitor))
        run_question(run, question, &source, &catalog->vocabulary);
    run->report->summary.records = left_records(&source) + (u64)catalog->sheet.count;
    run->report->shortlist = rows.ids ? rows.count + (u64)1 : 0;
    sheet_close(&sheet);
}

static void search(struct run *run, const void *context)
{
    const struct index_call *call = context;
    ssjoin_error *error = &run->monitor.error;
    ssjoin_options given;
    struct question question;
    struct source source;
    struct visitor visitor;
    ssjoin_column columns[MAX_INDEX_COLUMNS];
    if (!read_call(call, &given, error) || !read_options(&question, &given, true, error))
        return;
    question.has_frequencies = true;
    if (!joins(&question.options))
        error_misuse(error, "an index gives only the answers of a join");
    else if (list_columns(&call->index->catalog, &question.options, columns, error) &&
             start_visit(run, call, &question, question.options.requirement_count, &source,
                         &visitor) &&
             (!question.tokenization.weighted || catalog_count(&visitor)))
        join_rows(run, &visitor, columns, narrow(&call->index->narrower, &visitor));
}

ssjoin_status ssjoin_index_add(ssjoin_context *context, ssjoin_index *index,
                               const ssjoin_input *records, const uint8_t *chosen,
                               const ssjoin_options *options, ssjoin_error *error)
{
    u32 before = index ? index->catalog.sheet.count : 0;
    ssjoin_status status =
        context_run(context, add, &(struct index_call){index, records, options, chosen}, error);
    if (index && status != SSJOIN_OK) /* even if only in writing the summary */
        catalog_cut(&index->catalog, before);
    if (index)
        describe(index);
    return status;
}

ssjoin_status ssjoin_index_search(ssjoin_context *context, ssjoin_index *index,
                                  const ssjoin_input *queries, const ssjoin_options *options,
                                  ssjoin_error *error)
{
    return context_run(context, search, &(struct index_call){index, queries, options, NULL}, error);
}
