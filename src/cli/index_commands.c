#include "index_commands.h"

#include "base/option_text.h"
#include "platform/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

/* Names are the user's text, and the file may be a stranger's. */
static void print_line(const char *label, const char *value)
{
    printf("%s\t", label);
    for (; *value; value++)
        putchar((unsigned char)*value < ' ' ? '?' : *value);
    putchar('\n');
}

/* NULL if there is none. */
static const ssjoin_option *option_named(const char *name)
{
    size_t i = 0;
    while (ssjoin_option_at(i) && strcmp(ssjoin_option_at(i)->name, name) != 0)
        i++;
    return ssjoin_option_at(i);
}

static ssjoin_options limits_of(const ssjoin_request *request)
{
    return (ssjoin_options){.struct_size = sizeof(ssjoin_options),
                            .max_memory = request->max_memory,
                            .temp_dir = request->temp_dir};
}

static void print_tokenization(const ssjoin_options *o)
{
    print_line("tokens", option_named("tokens")->choices[o->tokens]);
    if (o->qgram)
        printf("qgram\t%" PRIu32 "\n", o->qgram);
    if (o->shingle)
        printf("shingle\t%" PRIu32 "\n", o->shingle);
    if (o->multiset)
        print_line("multiset", "yes");
    for (uint32_t i = 0; o->keep >> i; i++)
        if (o->keep >> i & 1)
            printf("%s%s%s", o->keep % (1U << i) ? "" : "keep\t", option_named("keep")->choices[i],
                   o->keep >> i > 1 ? "," : "\n");
    if (o->fold)
        print_line("fold", option_named("fold")->choices[o->fold - 1]);
}

bool index_info_print(const char *path, const ssjoin_request *request, struct io *io)
{
    ssjoin_options limits = limits_of(request);
    ssjoin_index *index = NULL;
    struct file_status status;
    if (ssjoin_index_load(path, &limits, &index, &io->error) != SSJOIN_OK ||
        !path_status_of(path, &status)) {
        ssjoin_index_free(index);
        return io_fail_system(io, "read", path, errno);
    }
    const ssjoin_index_info *info = ssjoin_index_settings(index);
    const ssjoin_layout *layout = info->layout;
    printf("records\t%" PRIu64 "\nbytes\t%" PRIu64 "\n", ssjoin_index_count(index), status.size);
    print_tokenization(info->options);
    for (uint32_t i = 0; i < layout->columns.count; i++)
        print_line("column", layout->columns.items[i]);
    for (uint32_t i = 0; i < layout->keys.count; i++)
        print_line("block", layout->keys.items[i]);
    for (uint32_t i = 0; i < layout->values.count; i++)
        print_line(i == 0 && layout->has_id ? "id" : "show", layout->values.items[i]);
    for (uint32_t i = 0; i < layout->option_names.count; i++) {
        const ssjoin_option *option = option_named(layout->option_names.items[i]);
        if (option)
            print_line(FLAG_OF(option) + 2, option->value ? layout->option_values.items[i] : "yes");
    }
    print_line("unicode", info->unicode);
    ssjoin_index_free(index);
    return true;
}

bool index_compact(const char *path, const ssjoin_request *request, struct io *io)
{
    ssjoin_options limits = limits_of(request);
    ssjoin_index *index = NULL;
    bool ok = ssjoin_index_open(path, &limits, &index, &io->error) == SSJOIN_OK &&
              ssjoin_index_compact(index, &io->error) == SSJOIN_OK;
    ssjoin_index_free(index);
    return ok;
}
