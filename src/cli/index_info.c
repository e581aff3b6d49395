#include "index_info.h"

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

static const char *const *choices_of(const char *name)
{
    size_t i = 0;
    while (strcmp(ssjoin_option_at(i)->name, name) != 0)
        i++;
    return ssjoin_option_at(i)->choices;
}

static void print_tokenization(const ssjoin_options *o)
{
    print_line("tokens", choices_of("tokens")[o->tokens]);
    if (o->qgram)
        printf("qgram\t%" PRIu32 "\n", o->qgram);
    if (o->shingle)
        printf("shingle\t%" PRIu32 "\n", o->shingle);
    if (o->multiset)
        print_line("multiset", "yes");
    for (uint32_t i = 0; o->keep >> i; i++)
        if (o->keep >> i & 1)
            printf("%s%s%s", o->keep % (1U << i) ? "" : "keep\t", choices_of("keep")[i],
                   o->keep >> i > 1 ? "," : "\n");
    if (o->fold)
        print_line("fold", choices_of("fold")[o->fold - 1]);
}

bool index_info_print(const char *path, struct io *io)
{
    ssjoin_index *index = NULL;
    struct file_status status;
    if (ssjoin_index_load(path, NULL, &index, &io->error) != SSJOIN_OK ||
        !path_status_of(path, &status)) {
        ssjoin_index_free(index);
        return io_fail_system(io, "read", path, errno);
    }
    const ssjoin_index_info *info = ssjoin_index_describe(index);
    const ssjoin_layout *layout = info->layout;
    printf("records\t%" PRIu64 "\nbytes\t%" PRIu64 "\n", info->records->count, status.size);
    print_tokenization(info->options);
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
