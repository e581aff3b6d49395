/* The search of an index. */
#include "api/context.h"
#include "api/index.h"
#include "api/request.h"
#include "index/verify.h"
#include "link/link.h"

struct search_call {
    const ssjoin_index *index;
    const ssjoin_input *queries;
    const ssjoin_options *options;
};

static bool check_question(const struct catalog *catalog, const ssjoin_options *options,
                           ssjoin_error *error)
{
    for (u32 i = 0; i < options->requirement_count; i++)
        if (options->requirements[i].value >= catalog->settings.layout.values.count)
            return error_misuse(error, "requirement %u: the index has no value %u (from 0)", i + 1,
                                options->requirements[i].value);
    return joins(options) || error_misuse(error, "an index gives only the answers of a join");
}

/* `right` has the columns of the list's records, or if that is not finished of all. */
static void join_with(struct run *run, struct shared_index *shared, const struct lookup *lookup,
                      const struct shortlist *list, struct segment *right)
{
    const struct question *question = lookup->base.question;
    struct source source = *lookup->base.source;
    ssjoin_input *input = &source.inputs[1];
    ssjoin_column values[SSJOIN_MAX_REQUIREMENTS];
    *input = segment_input(right, source.inputs[0].key_count);
    for (u32 i = 0; i < question->options.requirement_count; i++)
        values[i] = input->values[question->options.requirements[i].value];
    ssjoin_column fields[SSJOIN_MAX_NAMES];
    if (is_link(question)) {
        u32 numbers[SSJOIN_MAX_NAMES];
        input->field_count = find_stored_fields(&shared->catalog.settings.layout, numbers);
        for (u32 i = 0; i < input->field_count; i++)
            fields[i] = input->values[numbers[i]];
        input->fields = fields;
    }
    input->values = values;
    source.two_inputs = source.indexed = true;
    source.records += right->entry.count;
    source.right_rows = list->rows;
    if (list->rows && verify_suits(lookup, &source, list)) {
        run_shortlist(run, lookup, &source, list);
    } else {
        resident_settle(&shared->narrower.resident, lookup);
        run_question(run, question, &source, lookup->vocabulary);
    }
    run->report->summary.records = query_count(lookup) + (u64)version_rows(lookup->version);
    run->report->shortlist = list->rows ? list->records.count + (u64)1 : 0;
}

static void look_up(struct run *run, struct shared_index *shared, struct lookup *lookup)
{
    struct shortlist list = {.busy = ATOMIC_FLAG_INIT};
    struct frequencies *frequencies = narrow(&shared->narrower, lookup, &list);
    struct segment *right =
        !monitor_ok(&run->monitor) ? NULL
        : list.rows                ? version_copy(lookup->version, records_of(&list.records),
                                                  (struct segment_content){.only_columns = true}, &lookup->work)
                                   : version_flat(lookup->version, &lookup->work);
    if (right)
        join_with(run, shared, lookup, &list, right);
    if (list.rows)
        segment_release(right);
    frequencies_release(frequencies);
    shortlist_free(&list);
}

static void search(struct run *run, const void *context)
{
    const struct search_call *call = context;
    ssjoin_error *error = &run->monitor.error;
    ssjoin_options given;
    struct question question;
    if (!read_index_options(call->index, &given, call->options, error) ||
        !read_options(&question, &given, true, error))
        return;
    struct shared_index *shared = call->index->shared;
    struct pool *pool = run->workers->device->pool;
    struct source source = {.lock = &run->monitor.lock};
    question.has_frequencies = true;
    run_prepare(run, &question.options);
    if (!check_question(&shared->catalog, &question.options, error) ||
        !read_index_input(&shared->catalog, &source, call->queries,
                          question.options.requirement_count, pool, error))
        return;
    struct lookup lookup = {index_version(call->index, error),
                            run->workers,
                            {&question, &source, &run->monitor, .store = &run->store},
                            .work = {&shared->catalog.allowance, pool, &run->monitor, error}};
    if (lookup.version && source.records > SSJOIN_MAX_RECORDS - version_rows(lookup.version))
        error_misuse(error, "an index and an input can have at most %u records together",
                     SSJOIN_MAX_RECORDS);
    else if (lookup.version)
        look_up(run, shared, &lookup);
    version_release(lookup.version);
}

ssjoin_status ssjoin_index_search(ssjoin_context *context, ssjoin_index *index,
                                  const ssjoin_input *queries, const ssjoin_options *options,
                                  ssjoin_error *error)
{
    return context_run(context, search, &(struct search_call){index, queries, options}, error);
}
