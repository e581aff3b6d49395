#include "index/small_join.h"

#include "index/sketch_scan.h"
#include "index/verify.h"

/* The text that one thread sketches in the time of a join's launches. */
#define GPU_BYTES (64 * KIB)
#define CPU_BYTES (512 * KIB)

bool small_join_suits(const struct lookup *lookup)
{
    const struct question *question = lookup->base.question;
    const struct source *source = lookup->base.source;
    u32 few = left_records(source);
    /* Whoever tunes the kernels wants them to run. */
    static const struct overrides none;
    if (few == 0 || few > FEW_QUERIES || source->records == few || is_mapped(source) ||
        memcmp(overrides_of(lookup), &none, sizeof none) != 0 || !verify_can_answer(question) ||
        question->tokenization.weighted || question->no_threshold || question->options.shards > 1)
        return false;
    u64 bytes = run_length(source, (struct records){NULL, 0, few}) +
                run_length(source, (struct records){NULL, few, source->records - few}) +
                source->records * sizeof(u64);
    return bytes <= min64((on_cpu(lookup) ? CPU_BYTES : GPU_BYTES) * pool_size(lookup->work.pool),
                          question->options.max_memory / 64);
}

static struct version *version_of(const ssjoin_input *input, struct tokenization sketched,
                                  const struct work *work)
{
    struct record_shape shape = {1, 0, sketched};
    struct row_source rows = {&input->text, .rows.count = (u32)input->count};
    struct version *version = version_new(0, shape, NULL, 0, work->error);
    struct segment *segment =
        version ? segment_build((struct segment_content){&rows, .source_count = 1}, shape, work)
                : NULL;
    if (segment)
        version_append(version, segment);
    return version;
}

bool small_join_list(struct lookup lookup, struct tokenization sketched, struct shortlist *list)
{
    const struct source *source = lookup.base.source;
    struct source left = {{source->inputs[0]}, .records = left_records(source)};
    struct allowance allowance = {.limits.budget = UINT64_MAX};
    struct query_sketches queries = {0};
    ssjoin_error error = {0};
    lookup.base.source = &left;
    lookup.work = (struct work){&allowance, lookup.work.pool, NULL, &error};
    lookup.version = version_of(&source->inputs[1], sketched, &lookup.work);
    shortlist_start(list, UINT64_MAX);
    bool listed = error.status == SSJOIN_OK && sketch_queries(&queries, &lookup) &&
                  scan_segment(&queries, &lookup, 0, list) &&
                  shortlist_finish(list, lookup.version, lookup.work.pool);
    for (size_t i = 0; listed && i < list->count; i++)
        list->pairs[i].value = list->rows[list->pairs[i].value];
    query_sketches_free(&queries, &lookup);
    version_release(lookup.version);
    return listed && verify_suits(&lookup, source, list);
}
