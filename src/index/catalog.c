#include "index/catalog.h"

#include "exec/attempt.h"

bool catalog_open(struct catalog *catalog, ssjoin_error *error)
{
    const ssjoin_layout *layout = &catalog->settings.layout;
    catalog->vocabulary.store = &catalog->store;
    return sheet_open(&catalog->sheet, &catalog->store,
                      1 + layout->keys.count + layout->values.count, error);
}

void sketches_free(struct store *store, struct sketches *sketches)
{
    area_free(store, &sketches->sizes);
    area_free(store, &sketches->signatures);
}

static void forget_frequencies(struct catalog *catalog)
{
    store_release(&catalog->store, catalog->vocabulary.places);
    area_free(&catalog->store, &catalog->vocabulary.entries);
    catalog->vocabulary = (struct vocabulary){.store = &catalog->store};
    catalog->counted = 0;
}

void catalog_close(struct catalog *catalog)
{
    forget_frequencies(catalog);
    sketches_free(&catalog->store, &catalog->sketches);
    sheet_close(&catalog->sheet);
    store_clear(&catalog->store);
}

struct source catalog_source(const struct visitor *visitor, u32 first)
{
    struct catalog *catalog = visitor->catalog;
    u32 count = catalog->sheet.count - first;
    struct source source = {{columns_as_input(catalog->sheet.columns, count, 0, &catalog->store)},
                            .records = count,
                            .lock = visitor->base.source->lock};
    source.inputs[0].text.offsets += first;
    return source;
}

static bool take_pass(const struct visitor *visitor, const struct source *source,
                      struct tokenization tokenization, struct step step)
{
    struct question question = visitor->catalog->question;
    struct answer answer = {&question, source, visitor->base.monitor, .store = visitor->base.store};
    question.tokenization = tokenization;
    struct worker worker = {visitor->worker->device, .answer = &answer};
    worker.budget = worker_budget(visitor->worker, &visitor->base.question->options);
    return run_pass(&worker, (struct pass){{NULL, 0, source->records}, .step = step});
}

static void cut_sketches(struct sketches *sketches, u64 count)
{
    sketches->sizes.size = count * sizeof(u32);
    sketches->signatures.size = count * SKETCH_BYTES;
}

static bool sketch(const struct visitor *visitor, const struct source *source, struct store *store,
                   struct sketches *sketches)
{
    ssjoin_error *error = &visitor->base.monitor->error;
    u64 first = sketch_count(sketches);
    if (source->records == 0)
        return true;
    if (!area_reserve(store, &sketches->sizes, source->records * sizeof(u32), error) ||
        !area_reserve(store, &sketches->signatures, source->records * (u64)SKETCH_BYTES, error))
        return false;
    struct measures measures = {.sizes = (u32 *)(void *)sketches->sizes.bytes + first,
                                .signatures =
                                    (u8 *)sketches->signatures.bytes + first * SKETCH_BYTES};
    if (!take_pass(visitor, source, visitor->catalog->question.tokenization,
                   (struct step){unit_sketch, .context = &measures}))
        return false;
    cut_sketches(sketches, first + source->records);
    return true;
}

bool sketch_input(const struct visitor *visitor, struct store *store, struct sketches *sketches)
{
    return sketch(visitor, visitor->base.source, store, sketches);
}

/* For a pass over its own records from `first`. Returns false. */
static bool blame_index(const struct visitor *visitor, u32 first)
{
    ssjoin_error *error = &visitor->base.monitor->error;
    error->input = 1;
    error->record += first;
    return false;
}

bool catalog_sketch(const struct visitor *visitor)
{
    struct catalog *catalog = visitor->catalog;
    u32 first = sketch_count(&catalog->sketches);
    struct source rest = catalog_source(visitor, first);
    return sketch(visitor, &rest, &catalog->store, &catalog->sketches) ||
           blame_index(visitor, first);
}

/* Drops the last sketches that are not chosen, and returns the others' records. */
static struct records choose(const struct visitor *visitor, const u8 *chosen)
{
    struct sketches *sketches = &visitor->catalog->sketches;
    struct answer base = visitor->base;
    u32 *ids = answer_array(&base, base.source->records, sizeof(u32));
    u64 first = visitor->catalog->sheet.count;
    u32 *sizes = (u32 *)(void *)sketches->sizes.bytes;
    char *signatures = sketches->signatures.bytes;
    u32 count = 0;
    for (u32 i = 0; ids && i < base.source->records; i++) {
        if (!(chosen[i / 8] >> i % 8 & 1))
            continue;
        sizes[first + count] = sizes[first + i];
        memmove(signatures + (first + count) * SKETCH_BYTES,
                signatures + (first + i) * SKETCH_BYTES, SKETCH_BYTES);
        ids[count++] = i;
    }
    return (struct records){ids, 0, count};
}

bool catalog_add(const struct visitor *visitor, const u8 *chosen)
{
    struct catalog *catalog = visitor->catalog;
    struct sheet *sheet = &catalog->sheet;
    const struct source *source = visitor->base.source;
    const ssjoin_input *input = &source->inputs[0];
    struct monitor *monitor = visitor->base.monitor;
    if (!catalog_sketch(visitor) || !sketch_input(visitor, &catalog->store, &catalog->sketches))
        return false;
    ssjoin_column columns[MAX_INDEX_COLUMNS] = {input->text};
    for (u32 i = 0; i + 1 < sheet->width; i++)
        columns[i + 1] =
            i < input->key_count ? input->keys[i] : input->values[i - input->key_count];
    struct records rows =
        chosen ? choose(visitor, chosen) : (struct records){NULL, 0, source->records};
    bool added = monitor_ok(monitor) && sheet_copy(sheet, columns, rows, source, &monitor->error);
    catalog_cut(catalog, sheet->count + (added ? rows.count : 0));
    return added;
}

void catalog_cut(struct catalog *catalog, u32 count)
{
    sheet_settle(&catalog->sheet, count);
    cut_sketches(&catalog->sketches, min64(count, sketch_count(&catalog->sketches)));
}

bool catalog_count(const struct visitor *visitor)
{
    struct catalog *catalog = visitor->catalog;
    struct answer base = visitor->base;
    struct tokenization tokenization = base.question->tokenization;
    if (memcmp(&catalog->grammar, &tokenization.grammar, sizeof catalog->grammar) != 0)
        forget_frequencies(catalog);
    catalog->grammar = tokenization.grammar;
    u32 first = catalog->counted;
    struct source rest = catalog_source(visitor, first);
    if (rest.records == 0)
        return true;
    struct measures measures = {.sizes = answer_array(&base, rest.records, sizeof(u32)),
                                .vocabulary = &catalog->vocabulary};
    bool counted = measures.sizes && take_pass(visitor, &rest, tokenization,
                                               (struct step){unit_measure, .context = &measures});
    store_release(base.store, measures.sizes);
    catalog->counted = catalog->sheet.count;
    if (!counted)
        forget_frequencies(catalog);
    return counted || blame_index(visitor, first);
}
