#include "index/indexes.h"

struct rows outcome(ssjoin_context *context, ssjoin_index *index, struct texts *left,
                    struct texts *right, ssjoin_options options)
{
    struct rows rows = {.requirements = options.requirement_count};
    ssjoin_input inputs[] = {texts_input(left), texts_input(right ? right : left)};
    options.on_batch = rows_take;
    options.user = &rows;
    options.unsorted = false;
    OK(index ? ssjoin_index_search(context, index, inputs, &options, &error)
             : ssjoin_run(context, inputs, right ? inputs + 1 : NULL, &options, &error));
    const ssjoin_summary *summary = ssjoin_last_summary(context);
    rows.requirements = 0;
    rows_take(&rows, &(ssjoin_batch){1, &summary->pairs, &summary->records, &summary->cut});
    for (size_t i = 0; i < summary->band_count; i++) {
        const ssjoin_band *band = &summary->bands[i];
        rows_take(&rows, &(ssjoin_batch){1, &band->pairs, &band->pairs, &band->low});
        rows_take(&rows, band->examples);
    }
    return rows;
}

struct rows fresh_outcome(ssjoin_context *context, struct texts *left, struct texts *right,
                          ssjoin_options options)
{
    void *frequencies = NULL;
    if (options.measure == SSJOIN_TFIDF) {
        ssjoin_options counting = options;
        ssjoin_input input = texts_input(right);
        counting.answer = SSJOIN_ANSWER_FREQUENCIES;
        counting.threshold = NULL;
        counting.flags = 0;
        OK(ssjoin_run(context, &input, NULL, &counting, &error));
        const ssjoin_summary *summary = ssjoin_last_summary(context);
        options.frequencies_size = summary->frequencies_size;
        options.frequencies = frequencies = memcpy(allocate(summary->frequencies_size, 1),
                                                   summary->frequencies, summary->frequencies_size);
    }
    struct rows rows = outcome(context, NULL, left, right, options);
    free(frequencies);
    return rows;
}

long shortlist(const ssjoin_context *context)
{
    const char *member = strstr(ssjoin_last_summary(context)->json, "\"shortlist\":");
    return member ? strtol(strchr(member, ':') + 1, NULL, 10) : -1;
}

void expect(ssjoin_context *context, ssjoin_index *index, struct texts *queries,
            ssjoin_options options, const struct rows *expected)
{
    struct rows rows = outcome(context, index, queries, NULL, options);
    if (!rows_equal(&rows, expected))
        print_error("answer %d, measure %d, flags %d: %s\n", options.answer, options.measure,
                    (int)options.flags, ssjoin_last_summary(context)->json);
    assert_rows_equal(&rows, expected);
    free(rows.at);
}

ssjoin_index *index_with_ids(void)
{
    static const char *const names[] = {"id"};
    ssjoin_layout layout = {sizeof layout, .values = {names, 1}, .has_id = true};
    ssjoin_index *index;
    OK(ssjoin_index_new(&layout, NULL, &index, &error));
    return index;
}

struct texts numbered(u32 first, u32 last)
{
    struct texts texts = {0};
    for (u32 i = first; i < last; i++) {
        char text[64];
        strings_add(&texts.values[0], text, (size_t)sprintf(text, "%u", i));
        strings_add(&texts.records, text,
                    (size_t)sprintf(text, "word %u %016llx", i, (unsigned long long)mix64(i + 1)));
    }
    return texts;
}

ssjoin_status add_numbered(ssjoin_context *context, ssjoin_index *index, u32 first, u32 last,
                           u64 flags, ssjoin_error *error)
{
    struct texts texts = numbered(first, last);
    ssjoin_input input = texts_input(&texts);
    ssjoin_options options = {sizeof options, .flags = flags};
    ssjoin_status status = ssjoin_index_add(context, index, &input, NULL, &options, error);
    texts_free(&texts);
    return status;
}

ssjoin_status remove_numbered(ssjoin_index *index, u32 first, u32 last, ssjoin_error *error)
{
    struct texts texts = numbered(first, last);
    ssjoin_input input = texts_input(&texts);
    input.text = input.values[0];
    ssjoin_status status = ssjoin_index_remove(index, &input, 0, NULL, error);
    texts_free(&texts);
    return status;
}

char *temporary_path(char path[PATH_SIZE])
{
    static u32 count;
    (void)snprintf(path, PATH_SIZE, "%s/ssjoin-test-%d-%u", system_temp_folder(), process_id(),
                   count++);
    write_whole(path, "", 0);
    return path;
}

void discard(const char *path)
{
    assert_int_equal(remove(path), 0);
}

struct text read_whole(const char *path)
{
    struct text text = {0};
    char bytes[4096];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    for (size_t size = 1; size > 0; text_add(&text, bytes, size))
        size = fread(bytes, 1, sizeof bytes, file);
    assert_int_equal(fclose(file), 0);
    return text;
}

void write_whole(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}
