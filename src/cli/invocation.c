#include "invocation.h"

#include "console.h"
#include "indexing.h"
#include "io/gather.h"
#include "signals.h"

#include <inttypes.h>
#include <unistd.h>

/* Beside a table, a file of no known format may be a plain list. */
static bool list_inputs(struct invocation *invocation)
{
    struct dataset *inputs = invocation->inputs;
    uint32_t count = invocation->intent.input_count;
    for (uint32_t i = 0; i < count; i++)
        if (!dataset_list(&inputs[i], &invocation->io, &invocation->intent.inputs[i]))
            return false;
    for (uint32_t i = 0; i < count; i++) {
        inputs[i].spec.may_be_lines &=
            !listing_format(&inputs[i].listing) && listing_format(&inputs[count - 1 - i].listing);
        char text[MESSAGE_SIZE];
        if (listing_describe_left_out(&inputs[i].listing, text))
            console_notice(text);
    }
    return true;
}

static bool is_input(const struct invocation *invocation, const char *path)
{
    for (uint32_t i = 0; i < invocation->intent.input_count; i++) {
        const struct listing *listing = &invocation->inputs[i].listing;
        for (size_t shard = 0; shard < listing->count; shard++)
            if (outfile_is_input(path, listing->shards[shard].path))
                return true;
    }
    return false;
}

static bool refuse_overwriting(struct invocation *invocation, const char *path)
{
    return error_misuse(&invocation->io.error, "%s is also an input; write to another file",
                        path ? path : "standard output");
}

/* Refuses to replace what a rerun could not make again. */
static bool check_overwrites(struct invocation *invocation)
{
    const struct intent *intent = &invocation->intent;
    ssjoin_error *error = &invocation->io.error;
    if (intent->force)
        return true;
    if (ssjoin_is_index_file(intent->output_path))
        error_misuse(error, "%s is an index, and the output would destroy it", intent->output_path);
    else if (!intent->stores || intent->loads ||
             ssjoin_index_check_overwrite(NULL, intent->index_path, error) == SSJOIN_OK)
        return true;
    return error_append(error, "; choose another name, or add --force");
}

static bool refuse_index_as_output(struct invocation *invocation, const char *path)
{
    return error_misuse(&invocation->io.error, "%s is also the index; write to another file",
                        path ? path : "standard output");
}

static bool open_output(struct invocation *invocation)
{
    const struct intent *intent = &invocation->intent;
    const char *path = intent->output_path;
    const char *index = intent->index_path;
    if (index && strcmp(index, "-") == 0)
        return error_misuse(&invocation->io.error, "an index is a file, so it cannot be -");
    if (intent->stores && is_input(invocation, index))
        return refuse_overwriting(invocation, index);
    if (!intent_joins(intent))
        return check_overwrites(invocation);
    struct stat status;
    if (index && intent->loads && stat(index, &status) == 0)
        invocation->io.denied |= file_denied_modes(&status);
    if (intent_copies_rows(intent) && outfolder_is_meant(path)) {
        invocation->printer.folder = &invocation->folder;
        if (!outfolder_open(&invocation->folder, &invocation->io, path, invocation->inputs,
                            intent->input_count))
            return false;
        if (index && outfolder_holds(&invocation->folder, &invocation->inputs[0].listing, index))
            return refuse_index_as_output(invocation, index);
        return check_overwrites(invocation);
    }
    if (is_input(invocation, path))
        return refuse_overwriting(invocation, path);
    if (index && (outfile_is_input(path, index) || (path && paths_name_one_file(path, index))))
        return refuse_index_as_output(invocation, path);
    if (!check_overwrites(invocation))
        return false;
    if (outfile_open(&invocation->output, &invocation->io, path))
        return true;
    if (outfolder_is_meant(path))
        error_append(&invocation->io.error,
                     "; only the rows of --dedup and --unmatched go into a folder");
    return false;
}

/* With two inputs, each column to show must be in at least one. */
static bool check_shown_columns(struct invocation *invocation)
{
    const struct input *left = &invocation->inputs[0].all;
    const struct input *right = &invocation->inputs[1].all;
    const struct names *shows = &left->spec->shows;
    for (size_t i = 0; i < shows->count && intent_has_right(&invocation->intent); i++)
        if (!left->shows[i].offsets && !right->shows[i].offsets)
            return error_misuse(
                &invocation->io.error, "neither input has a column '%s' to show; %s: %s; %s: %s",
                shows->items[i], left->name, left->column_list, right->name, right->column_list);
    return true;
}

static void on_shard(void *phase, uint64_t bytes)
{
    console_advance(phase, bytes);
}

static void watch_shards(struct invocation *invocation, const struct listing *listing, char *phase)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < listing->count; i++)
        bytes += (uint64_t)listing->shards[i].status.st_size;
    invocation->crew.on_shard = phase ? on_shard : NULL;
    invocation->crew.user = phase;
    console_stage(bytes);
}

static bool read_inputs(struct invocation *invocation)
{
    double start = now_ms();
    for (uint32_t i = 0; i < invocation->intent.input_count; i++) {
        watch_shards(invocation, &invocation->inputs[i].listing, "read");
        bool read = dataset_read(&invocation->inputs[i], &invocation->io, &invocation->crew,
                                 i == 0 && invocation->printer.folder);
        console_clear();
        if (read)
            continue;
        if (invocation->io.error.status == SSJOIN_ERROR_MEMORY)
            error_append(&invocation->io.error,
                         "; a lower --max-memory moves more to temporary files");
        return false;
    }
    io_end_helper(&invocation->io); /* the join can use its memory */
    invocation->timings.read_ms += now_ms() - start;
    input_warn_of_markers(&invocation->inputs[0].all,
                          invocation->intent.input_count == 2 ? &invocation->inputs[1].all : NULL);
    if (invocation->intent.searches)
        indexing_present(invocation->index, &invocation->intent, &invocation->inputs[0],
                         &invocation->inputs[1]);
    return check_shown_columns(invocation);
}

static bool load_index(struct invocation *invocation)
{
    double start = now_ms();
    struct intent *intent = &invocation->intent;
    bool ok = !intent->loads ||
              (indexing_load(&invocation->index, intent, &invocation->io) &&
               indexing_adapt(invocation->index, intent, &invocation->inputs[0], &invocation->io));
    invocation->timings.read_ms = now_ms() - start;
    return ok;
}

static int on_batch(void *user, const ssjoin_batch *batch)
{
    struct invocation *invocation = user;
    double start = now_ms();
    if (invocation->output.kind == OUTFILE_STREAM)
        console_clear(); /* the rows may reach the terminal, through a pipe too */
    printer_batch(&invocation->printer, batch);
    invocation->timings.write_ms += now_ms() - start;
    return invocation->output.failed;
}

static int on_progress(void *user, const ssjoin_progress *progress)
{
    struct invocation *invocation = user;
    return console_progress(progress) && !outfile_poll(&invocation->output);
}

/* What the inputs and the writer leave of the budget. */
static uint64_t library_memory(const struct invocation *invocation)
{
    uint64_t ours = store_footprint(&invocation->io.store) +
                    invocation->printer.writer.threads * WRITER_CAPACITY;
    if (invocation->index)
        ours += indexing_memory(&invocation->io);
    if (invocation->printer.marks)
        ours += invocation->inputs[0].all.count / 8;
    return invocation->io.max_memory - min64(ours, invocation->io.max_memory / 4 * 3);
}

static bool fail_join(struct invocation *invocation, const ssjoin_error *error)
{
    if (error->status == SSJOIN_CANCELLED)
        return false; /* the output has said why */
    if (error->status != SSJOIN_ERROR_INPUT)
        return error_copy(&invocation->io.error, error);
    if (error->input == invocation->intent.input_count)
        return error_set(&invocation->io.error, error->status, "%s, record %" PRIu64 ": %s",
                         invocation->intent.index_path, error->record + 1, error->message);
    return dataset_fail_record(&invocation->inputs[error->input], error->record, error->message);
}

/* Adds the limits and the progress to the options of a call that starts now. */
static ssjoin_options for_call(struct invocation *invocation, ssjoin_options options)
{
    options.struct_size = sizeof options;
    options.max_memory = library_memory(invocation);
    options.max_device_memory = invocation->intent.join.max_device_memory;
    options.on_progress = on_progress;
    options.user = invocation;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < invocation->intent.input_count; i++) {
        const struct input *input = &invocation->inputs[i].all;
        bytes +=
            input->count ? input->records.offsets[input->count] - input->records.offsets[0] : 0;
    }
    console_stage(bytes);
    return options;
}

static bool join(struct invocation *invocation)
{
    bool two = intent_has_right(&invocation->intent);
    if (!printer_begin(&invocation->printer, &invocation->intent, &invocation->inputs[0],
                       &invocation->inputs[two], &invocation->output))
        return false;
    ssjoin_input left = input_for_library(&invocation->inputs[0].all);
    ssjoin_input right = input_for_library(&invocation->inputs[two].all);
    ssjoin_options options = for_call(invocation, invocation->intent.join);
    options.on_batch = printer_needs_rows(&invocation->intent) ? on_batch : NULL;
    ssjoin_context *context = invocation->opener.context;
    ssjoin_error error;
    ssjoin_status status =
        invocation->intent.searches
            ? ssjoin_index_search(context, invocation->index, &left, &options, &error)
            : ssjoin_run(context, &left, two ? &right : NULL, &options, &error);
    console_clear();
    return status == SSJOIN_OK || fail_join(invocation, &error);
}

static bool finish(struct invocation *invocation, double run_start)
{
    const ssjoin_summary *summary = ssjoin_last_summary(invocation->opener.context);
    double start = now_ms();
    /* Rows that go to a stream may reach the terminal. */
    bool to_files = invocation->printer.folder || invocation->output.kind != OUTFILE_STREAM;
    watch_shards(invocation, &invocation->inputs[0].listing, to_files ? "write" : NULL);
    /* A folder's shards appear as they are written, so the right input is checked first. */
    if (!input_check_unchanged(&invocation->inputs[1].all) ||
        !printer_finish(&invocation->printer, summary) ||
        !input_check_unchanged(&invocation->inputs[1].all) ||
        !input_check_unchanged(&invocation->inputs[0].all) ||
        (!invocation->printer.folder && !outfile_commit(&invocation->output)))
        return false;
    console_clear();
    double now = now_ms();
    invocation->timings.open_ms = invocation->opener.open_ms;
    invocation->timings.write_ms += now - start;
    invocation->timings.total_ms = now - run_start;
    summary_print(&invocation->printer, summary, &invocation->timings);
    return true;
}

static bool add_rows(struct invocation *invocation)
{
    const struct input *input = &invocation->inputs[0].all;
    if (!invocation->index && !indexing_create(&invocation->index, &invocation->intent, input))
        return false;
    ssjoin_column values[INPUT_MAX_NAMES + 1];
    ssjoin_input records = indexing_records(input, values);
    ssjoin_options options = for_call(invocation, (ssjoin_options){0});
    ssjoin_error error;
    ssjoin_status status = ssjoin_index_add(invocation->opener.context, invocation->index, &records,
                                            invocation->printer.marks, &options, &error);
    console_clear();
    return status == SSJOIN_OK ? input_check_unchanged(input) : fail_join(invocation, &error);
}

/* Comes after any output is complete, so that a run that fails can be repeated. */
static bool store(struct invocation *invocation, double run_start)
{
    const struct intent *intent = &invocation->intent;
    ssjoin_error *error = &invocation->io.error;
    bool added = add_rows(invocation);
    double start = now_ms();
    ssjoin_index_deny(invocation->index, invocation->io.denied);
    if (!added || ssjoin_index_save(invocation->index, intent->index_path, error) != SSJOIN_OK)
        return intent->dedup &&
               error_append(error, "; the output is complete, but no row of it is in the index");
    invocation->timings.open_ms = invocation->opener.open_ms;
    invocation->timings.write_ms = now_ms() - start;
    invocation->timings.total_ms = now_ms() - run_start;
    summary_print_stored(intent, ssjoin_last_summary(invocation->opener.context),
                         &invocation->timings);
    return true;
}

bool invocation_run(struct invocation *invocation)
{
    double start = now_ms();
    uint64_t asked = invocation->intent.join.max_memory;
    io_open(&invocation->io, asked ? asked : ssjoin_default_max_memory(), NULL);
    invocation->io.store.is_lenient = !asked;
    signals_watch(invocation->inputs, &invocation->crew, &invocation->output);
    bool ok = list_inputs(invocation) && open_output(invocation);
    if (ok)
        opener_start(&invocation->opener, &invocation->intent.context);
    ok = ok && load_index(invocation) && read_inputs(invocation) &&
         opener_wait(&invocation->opener, &invocation->io.error) &&
         (!intent_joins(&invocation->intent) || (join(invocation) && finish(invocation, start)));
    outfile_close(&invocation->output);
    if (!ok)
        outfolder_close(&invocation->folder);
    return ok && (!invocation->intent.stores || store(invocation, start));
}

void invocation_free(struct invocation *invocation)
{
    ssjoin_index_free(invocation->index);
    opener_close(&invocation->opener);
    printer_free(&invocation->printer);
    dataset_free(&invocation->inputs[0]);
    dataset_free(&invocation->inputs[1]);
    io_close(&invocation->io);
}
