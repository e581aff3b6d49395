#include "indexing.h"

#include <errno.h>
#include <inttypes.h>
#include <strings.h>

#define SETTING_SIZE 64

/* The value that an option of the tokenization has: "" for a flag that is set, and NULL for an
 * option that is not. */
static const char *setting(const ssjoin_options *o, enum option option, char text[SETTING_SIZE])
{
    uint32_t number = option == OPTION_QGRAM ? o->qgram : o->shingle;
    int length = 0;
    switch (option) {
    case OPTION_TOKENS:
        return choice_name(token_kinds, o->tokens);
    case OPTION_FOLD:
        return choice_name(folds, o->fold);
    case OPTION_MULTISET:
        return o->multiset ? "" : NULL;
    case OPTION_KEEP:
        for (const struct choice *kept = keepable; kept->name; kept++)
            if (o->keep & kept->value)
                length += sprintf(text + length, "%s%s", length ? "," : "", kept->name);
        return length ? text : NULL;
    default:
        snprintf(text, SETTING_SIZE, "%" PRIu32, number);
        return number ? text : NULL;
    }
}

static bool check_tokenization(const ssjoin_options *own, const struct intent *intent,
                               ssjoin_error *error)
{
    for (enum option option = OPTION_TOKENS; option <= OPTION_FOLD; option++) {
        char texts[2][SETTING_SIZE];
        const char *asked = setting(&intent->tokenization, option, texts[0]);
        const char *has = setting(own, option, texts[1]);
        if (!asked || (option == OPTION_TOKENS && !intent->names_tokens) ||
            (has && strcmp(asked, has) == 0))
            continue;
        error_misuse(error, "--%s%s%s contradicts the index %s, which ", option_name(option),
                     *asked ? " " : "", asked, intent->index_path);
        return has ? error_append(error, "has --%s %s", option_name(option), has)
                   : error_append(error, "was saved without --%s", option_name(option));
    }
    return true;
}

static ssjoin_options with_limit(ssjoin_options options, const struct io *io)
{
    options.struct_size = sizeof options;
    options.max_memory = 2 * indexing_memory(io);
    return options;
}

bool indexing_load(ssjoin_index **index, const struct intent *intent, struct io *io)
{
    ssjoin_options limit = with_limit((ssjoin_options){0}, io);
    return ssjoin_index_load(intent->index_path, &limit, index, &io->error) == SSJOIN_OK &&
           check_tokenization(ssjoin_index_describe(*index)->options, intent, &io->error);
}

/* The number of a value, the last if several have the name, or their count. */
static uint32_t find_value(const ssjoin_layout *layout, const char *name)
{
    for (uint32_t i = layout->values.count; i-- > 0;)
        if (strcasecmp(layout->values.items[i], name) == 0)
            return i;
    return layout->values.count;
}

/* Puts names before those that `to` has. */
static bool prepend(struct names *to, const char *const *items, size_t count, struct io *io)
{
    if (count + to->count > INPUT_MAX_NAMES)
        return error_misuse(&io->error, "the index has more columns than the command's limit of %d",
                            INPUT_MAX_NAMES);
    memmove(to->items + count, to->items, to->count * sizeof *items);
    memcpy(to->items, items, count * sizeof *items);
    to->count += count;
    return true;
}

/* For an input whose rows will be added. */
static bool adapt_values(const ssjoin_layout *layout, const char *path, struct input_spec *spec,
                         struct io *io)
{
    if (spec->id && !layout->has_id)
        return error_misuse(&io->error, "--id contradicts the index %s, which has no ids", path);
    for (size_t i = 0; i < spec->shows.count; i++)
        if (find_value(layout, spec->shows.items[i]) == layout->values.count)
            return error_misuse(&io->error, "--show %s contradicts the index %s, which lacks it",
                                spec->shows.items[i], path);
    if (layout->has_id && !spec->id)
        spec->id = layout->values.items[0];
    spec->shows.count = 0;
    spec->shows_optional = false;
    return prepend(&spec->shows, layout->values.items + layout->has_id,
                   layout->values.count - layout->has_id, io);
}

static bool find_required(const ssjoin_layout *layout, struct intent *intent, struct io *io)
{
    for (uint32_t i = 0; i < intent->join.requirement_count; i++) {
        const char *name = intent->required[i].right_column;
        intent->requirements[i].value = find_value(layout, name);
        if (intent->requirements[i].value == layout->values.count)
            return error_misuse(&io->error,
                                "--require needs the column '%s', which the index %s lacks; save "
                                "it with --show",
                                name, intent->index_path);
    }
    return true;
}

bool indexing_adapt(const ssjoin_index *index, struct intent *intent, struct dataset *input,
                    struct io *io)
{
    const ssjoin_layout *layout = ssjoin_index_describe(index)->layout;
    const char *path = intent->index_path;
    struct input_spec *spec = &input->spec;
    size_t keys = spec_key_count(spec);
    if (layout->types.count && strcmp(layout->types.items[0], "large_list") == 0)
        return error_misuse(&io->error, "the index %s holds token sets, which only Python can give",
                            path);
    if (keys && keys != layout->keys.count)
        return error_misuse(&io->error,
                            "--block contradicts the index %s, which has %" PRIu32 " block key%s",
                            path, layout->keys.count, io_plural(layout->keys.count));
    if (intent->join.flags & SSJOIN_ANY_KEY && layout->keys.count == 0)
        return error_misuse(&io->error, "--block-any contradicts the index %s, which has no keys",
                            path);
    if (!prepend(&spec->blocks, layout->keys.items, keys ? 0 : layout->keys.count, io) ||
        !prepend(&spec->columns, layout->columns.items,
                 spec->columns.count ? 0 : layout->columns.count, io) ||
        (intent->stores && !adapt_values(layout, path, spec, io)) ||
        !find_required(layout, intent, io))
        return false;
    bool needs_table = spec->blocks.count || (intent->stores && layout->values.count);
    spec->may_be_lines = !needs_table && !spec->format && !listing_format(&input->listing) &&
                         layout->columns.count + layout->values.count;
    return !needs_table || spec->format != FORMAT_LINES ||
           error_misuse(&io->error, "--format lines contradicts the index %s, which needs a table",
                        path);
}

void indexing_present(const ssjoin_index *index, const struct intent *intent,
                      const struct dataset *left, struct dataset *right)
{
    const ssjoin_index_info *info = ssjoin_index_describe(index);
    const ssjoin_layout *layout = info->layout;
    struct input *all = &right->all;
    all->io = left->all.io;
    all->spec = &left->spec;
    all->name = intent->index_path;
    all->count = info->records->count;
    all->records = info->records->text;
    if (layout->has_id)
        all->ids = info->records->values[0];
    for (size_t i = 0; i < left->spec.shows.count; i++) {
        uint32_t value = find_value(layout, left->spec.shows.items[i]);
        if (value < layout->values.count)
            all->shows[i] = info->records->values[value];
    }
    strcpy(all->column_list, "only those that it was saved with, by --id and --show");
}

bool indexing_create(ssjoin_index **index, const struct intent *intent, const struct input *input)
{
    const struct input_spec *spec = input->spec;
    const char *values[INPUT_MAX_NAMES + 1] = {spec->id};
    uint32_t has_id = spec->id != NULL;
    memcpy(values + has_id, spec->shows.items, spec->shows.count * sizeof *values);
    ssjoin_layout layout = {.struct_size = sizeof layout,
                            .columns = {spec->columns.items, (uint32_t)spec->columns.count},
                            .keys = {spec->blocks.items, (uint32_t)spec_key_count(spec)},
                            .values = {values, has_id + (uint32_t)spec->shows.count},
                            .has_id = has_id};
    ssjoin_options options = with_limit(intent->tokenization, input->io);
    return ssjoin_index_new(&layout, &options, index, &input->io->error) == SSJOIN_OK;
}

ssjoin_input indexing_records(const struct input *input, ssjoin_column values[INPUT_MAX_NAMES + 1])
{
    ssjoin_input records = input_for_library(input);
    values[0] = input->ids;
    memcpy(values + (input->spec->id != NULL), input->shows,
           input->spec->shows.count * sizeof *values);
    records.values = values;
    return records;
}

/* Names are the user's text, and the file may be a stranger's. */
static void print_line(const char *label, const char *value)
{
    printf("%s\t", label);
    for (; *value; value++)
        putchar((unsigned char)*value < ' ' ? '?' : *value);
    putchar('\n');
}

bool indexing_print_info(const struct intent *intent, struct io *io)
{
    ssjoin_index *index = NULL;
    struct stat status;
    if (!indexing_load(&index, intent, io) || stat(intent->index_path, &status) != 0) {
        ssjoin_index_free(index);
        return io_fail_system(io, "read", intent->index_path, errno);
    }
    const ssjoin_index_info *info = ssjoin_index_describe(index);
    const ssjoin_layout *layout = info->layout;
    printf("records\t%" PRIu64 "\nbytes\t%" PRIu64 "\n", info->records->count,
           (uint64_t)status.st_size);
    for (enum option option = OPTION_TOKENS; option <= OPTION_FOLD; option++) {
        char text[SETTING_SIZE];
        const char *value = setting(info->options, option, text);
        if (value)
            print_line(option_name(option), *value ? value : "yes");
    }
    for (uint32_t i = 0; i < layout->columns.count; i++)
        print_line("column", layout->columns.items[i]);
    for (uint32_t i = 0; i < layout->keys.count; i++)
        print_line("block", layout->keys.items[i]);
    for (uint32_t i = 0; i < layout->values.count; i++)
        print_line(i == 0 && layout->has_id ? "id" : "show", layout->values.items[i]);
    print_line("unicode", info->unicode);
    ssjoin_index_free(index);
    return true;
}
