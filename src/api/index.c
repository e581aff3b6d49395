/* The public functions that make, open, read and save an index. */
#include "api/index.h"

#include <inttypes.h>
#include <stdlib.h>

#include "api/request.h"

static ssjoin_index *new_handle(struct shared_index *shared, ssjoin_error *error)
{
    ssjoin_index *index = calloc(1, sizeof *index);
    if (!index) {
        error_no_memory(error);
        return NULL;
    }
    index->shared = shared;
    shared->users++;
    mutex_init(&index->describing);
    return index;
}

void ssjoin_index_free(ssjoin_index *index)
{
    if (!index)
        return;
    struct shared_index *shared = index->shared;
    version_release(index->pinned);
    version_release(index->described);
    mutex_destroy(&index->describing);
    free(index);
    if (--shared->users)
        return;
    narrower_free(&shared->narrower);
    catalog_close(&shared->catalog);
    free(shared->temp_dir);
    free(shared);
}

static bool read_given(ssjoin_options *given, const ssjoin_options *options, ssjoin_error *error)
{
    bool read = read_sized_struct(given, sizeof *given, END_OF(ssjoin_options, user), options,
                                  "ssjoin_options", error);
    given->struct_size = sizeof *given;
    return read;
}

static bool is_given(const ssjoin_index *index, ssjoin_error *error)
{
    if (!index)
        error_misuse(error, "there is no index");
    return index != NULL;
}

bool read_index_options(const ssjoin_index *index, ssjoin_options *given,
                        const ssjoin_options *options, ssjoin_error *error)
{
    return is_given(index, error) && read_given(given, options, error) &&
           settings_apply(&index->shared->catalog.settings, given, error);
}

bool read_limits(struct question *question, const ssjoin_options *given, ssjoin_error *error)
{
    ssjoin_options limits = {.struct_size = sizeof limits,
                             .max_memory = given->max_memory,
                             .max_device_memory = given->max_device_memory,
                             .temp_dir = given->temp_dir,
                             .on_progress = given->on_progress,
                             .user = given->user};
    return read_options(question, &limits, false, error);
}

bool read_index_input(const struct catalog *catalog, struct source *source,
                      const ssjoin_input *input, u32 values, struct pool *pool, ssjoin_error *error)
{
    u32 keys = catalog->settings.layout.keys.count;
    return read_inputs(source, input, NULL, values, pool, error) &&
           (source->inputs[0].key_count == keys ||
            error_misuse(error, "the index has %u block keys, and the input %u", keys,
                         source->inputs[0].key_count));
}

static ssjoin_index *allocate(const ssjoin_options *given, ssjoin_error *error)
{
    struct question question;
    if (!read_limits(&question, given, error))
        return NULL;
    size_t size = strlen(question.options.temp_dir) + 1;
    struct shared_index *shared = calloc(1, sizeof *shared);
    char *temp_dir = malloc(size);
    ssjoin_index *index = shared && temp_dir ? new_handle(shared, error) : NULL;
    if (!index) {
        free(shared);
        free(temp_dir);
        error_no_memory(error);
        return NULL;
    }
    question.options.temp_dir = shared->temp_dir =
        memcpy(temp_dir, question.options.temp_dir, size);
    catalog_init(&shared->catalog);
    narrower_init(&shared->narrower);
    shared->catalog.allowance.limits = store_for(&question.options);
    return index;
}

/* Works out what follows from its settings. */
static bool take_shape(struct shared_index *shared, ssjoin_error *error)
{
    const struct settings *settings = &shared->catalog.settings;
    const ssjoin_layout *layout = &settings->layout;
    struct question question;
    if (!read_options(&question, &settings->options, false, error))
        return false;
    u32 first_value = 1 + layout->keys.count;
    shared->catalog.shape =
        (struct record_shape){first_value + layout->values.count, layout->has_id ? first_value : 0,
                              question.tokenization};
    shared->settings = (ssjoin_index_info){layout, &settings->options, NULL, settings->unicode};
    return true;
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
    struct catalog *catalog = made ? &made->shared->catalog : NULL;
    if (made && settings_make(&catalog->settings, &names, &given, &outcome) &&
        take_shape(made->shared, &outcome) && settings_apply(&catalog->settings, &given, &outcome))
        catalog_publish(catalog, version_new(0, catalog->shape, NULL, 0, &outcome));
    return hand_over(made, index, &outcome, error);
}

static ssjoin_status open_file(const char *path, const ssjoin_options *options, bool whole,
                               ssjoin_index **index, ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    ssjoin_options given;
    ssjoin_index *made = NULL;
    if (!path)
        error_misuse(&outcome, "there is no path");
    else if (read_given(&given, options, &outcome))
        made = allocate(&given, &outcome);
    struct catalog *catalog = made ? &made->shared->catalog : NULL;
    if (made && catalog_read_settings(catalog, path, &outcome) &&
        (take_shape(made->shared, &(ssjoin_error){0}) || fail_damaged(path, &outcome)) &&
        catalog_read_records(catalog, whole, &outcome))
        settings_apply(&catalog->settings, &given, &outcome);
    return hand_over(made, index, &outcome, error);
}

ssjoin_status ssjoin_index_open(const char *path, const ssjoin_options *options,
                                ssjoin_index **index, ssjoin_error *error)
{
    return open_file(path, options, false, index, error);
}

ssjoin_status ssjoin_index_load(const char *path, const ssjoin_options *options,
                                ssjoin_index **index, ssjoin_error *error)
{
    return open_file(path, options, true, index, error);
}

static struct version *take_version(const ssjoin_index *index)
{
    return index->pinned ? version_share(index->pinned) : catalog_version(&index->shared->catalog);
}

struct version *index_version(const ssjoin_index *index, ssjoin_error *error)
{
    struct version *version = is_given(index, error) ? take_version(index) : NULL;
    if (version && version_prepare(version, error))
        return version;
    version_release(version);
    return NULL;
}

ssjoin_status ssjoin_index_snapshot(const ssjoin_index *index, ssjoin_index **snapshot,
                                    ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    ssjoin_index *made = is_given(index, &outcome) ? new_handle(index->shared, &outcome) : NULL;
    if (made)
        made->pinned = take_version(index);
    return hand_over(made, snapshot, &outcome, error);
}

const ssjoin_index_info *ssjoin_index_settings(const ssjoin_index *index)
{
    return index ? &index->shared->settings : NULL;
}

uint64_t ssjoin_index_count(const ssjoin_index *index)
{
    struct version *version = index ? take_version(index) : NULL;
    u32 rows = version ? version_rows(version) : 0;
    version_release(version);
    return rows;
}

static bool get(const struct version *version, u32 first_value, u64 row, u32 column,
                struct excerpt *string, ssjoin_error *error)
{
    if (row >= version_rows(version) || column > version->shape.width - first_value)
        return error_misuse(error, "the index has no record %" PRIu64 " with a column %u", row,
                            column);
    return version_string(version, column ? first_value + column - 1 : 0,
                          version_record(version, (u32)row), string, error);
}

ssjoin_status ssjoin_index_get(const ssjoin_index *index, uint64_t row, uint32_t column,
                               const char **bytes, size_t *size, ssjoin_error *error)
{
    /* Many threads call it for each cell of an answer, so it clears no message, and counts no use
     * of a snapshot's version. */
    ssjoin_error outcome;
    outcome.status = SSJOIN_OK;
    outcome.input = 0;
    outcome.record = 0;
    struct excerpt string = {(const u8 *)"", 0};
    if (!index || !bytes || !size) {
        error_misuse(&outcome, "ssjoin_index_get needs an index, and a place for the string");
        return conclude(&outcome, error);
    }
    struct version *version = index->pinned ? index->pinned : take_version(index);
    bool found = version_prepare(version, &outcome) &&
                 get(version, 1 + index->shared->catalog.settings.layout.keys.count, row, column,
                     &string, &outcome);
    if (!index->pinned)
        version_release(version);
    *bytes = (const char *)string.bytes;
    *size = string.length;
    return found ? SSJOIN_OK : conclude(&outcome, error);
}

const ssjoin_index_info *ssjoin_index_describe(const ssjoin_index *index)
{
    ssjoin_error error = {0};
    ssjoin_index *handle = (ssjoin_index *)index; /* what it hands out is not the index's state */
    struct version *version = index_version(index, &error);
    if (!version)
        return NULL;
    struct work work = catalog_work(&index->shared->catalog, &error);
    struct segment *flat = version_flat(version, &work);
    mutex_lock(&handle->describing);
    if (flat && handle->described != version) {
        version_release(handle->described);
        handle->described = version_share(version);
        handle->info = index->shared->settings;
        handle->info.records = &handle->records;
        handle->records = segment_input(flat, handle->info.layout->keys.count);
    }
    mutex_unlock(&handle->describing);
    version_release(version);
    return flat ? &index->info : NULL;
}

struct catalog *start_writing(ssjoin_index *index, ssjoin_error *outcome)
{
    if (!is_given(index, outcome))
        return NULL;
    if (index->pinned) {
        error_misuse(outcome, "a snapshot of an index cannot be changed or saved");
        return NULL;
    }
    mutex_lock(&index->shared->catalog.writing);
    return &index->shared->catalog;
}

ssjoin_status conclude_writing(struct catalog *catalog, const ssjoin_error *outcome,
                               ssjoin_error *error)
{
    if (catalog)
        mutex_unlock(&catalog->writing);
    return conclude(outcome, error);
}

static ssjoin_status in_turn(ssjoin_index *index, bool step(struct catalog *, ssjoin_error *),
                             ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    struct catalog *catalog = start_writing(index, &outcome);
    if (catalog)
        step(catalog, &outcome);
    return conclude_writing(catalog, &outcome, error);
}

ssjoin_status ssjoin_index_refresh(ssjoin_index *index, ssjoin_error *error)
{
    return in_turn(index, catalog_refresh, error);
}

ssjoin_status ssjoin_index_begin(ssjoin_index *index, ssjoin_error *error)
{
    return in_turn(index, catalog_begin, error);
}

ssjoin_status ssjoin_index_commit(ssjoin_index *index, ssjoin_error *error)
{
    return in_turn(index, catalog_commit, error);
}

ssjoin_status ssjoin_index_roll_back(ssjoin_index *index, ssjoin_error *error)
{
    return in_turn(index, catalog_roll_back, error);
}

ssjoin_status ssjoin_index_compact(ssjoin_index *index, ssjoin_error *error)
{
    return in_turn(index, catalog_compact, error);
}

ssjoin_status ssjoin_index_save(ssjoin_index *index, const char *path, ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    struct catalog *catalog = start_writing(index, &outcome);
    if (!path)
        error_misuse(&outcome, "there is no path");
    else if (catalog)
        catalog_save(catalog, path, &outcome);
    return conclude_writing(catalog, &outcome, error);
}

ssjoin_status ssjoin_index_check_overwrite(const ssjoin_index *index, const char *path,
                                           ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    struct catalog *catalog = index ? &index->shared->catalog : NULL;
    if (catalog)
        mutex_lock(&catalog->writing);
    if (!path)
        error_misuse(&outcome, "there is no path");
    else
        origin_may_overwrite(catalog ? &catalog->origin : NULL, path, &outcome);
    return conclude_writing(catalog, &outcome, error);
}

bool ssjoin_is_index_file(const char *path)
{
    return path && is_index_file(path);
}

uint32_t ssjoin_index_deny(ssjoin_index *index, uint32_t permissions)
{
    if (!index)
        return permissions;
    struct origin *origin = &index->shared->catalog.origin;
    origin->unsaved_denied |= permissions;
    return atomic_fetch_or(&origin->denied, permissions) | permissions;
}
