#include "index/settings.h"

#include "device/embedded.h"
#include "measure/bounds.h"

/* The version of Unicode and all names follow, each with a NUL. */
struct preface {
    u32 tokens;
    u32 qgram;
    u32 shingle;
    u32 keep;
    u32 multiset;
    u32 fold;
    u32 has_id;
    u32 counts[NAME_LISTS];
};

static bool is_sound(const ssjoin_layout *layout)
{
    return (layout->types.count == 0 || layout->types.count == layout->values.count + 1) &&
           (layout->values.count || !layout->has_id) &&
           layout->option_names.count == layout->option_values.count;
}

bool settings_make(struct settings *settings, const ssjoin_layout *layout, const ssjoin_options *o,
                   ssjoin_error *error)
{
    const ssjoin_names lists[] = {layout->columns, layout->keys,         layout->values,
                                  layout->types,   layout->option_names, layout->option_values};
    bool in_words = o->tokens == SSJOIN_TOKENS_WORDS;
    bool in_grams = !in_words && o->tokens != SSJOIN_TOKENS_INTS;
    struct preface preface = {o->tokens,
                              in_grams ? (o->qgram ? o->qgram : 3) : 0,
                              in_words ? (o->shingle ? o->shingle : 1) : 0,
                              o->keep,
                              o->multiset,
                              o->fold,
                              layout->has_id,
                              {lists[0].count, lists[1].count, lists[2].count, lists[3].count,
                               lists[4].count, lists[5].count}};
    if (!is_sound(layout))
        return error_misuse(error,
                            "an index's id is its first value, it has a type for its text and "
                            "each value or for none, and each of its options has a value");
    text_add(&settings->bytes, &preface, sizeof preface);
    text_add(&settings->bytes, unicode_version, strlen(unicode_version) + 1);
    for (const ssjoin_names *list = lists; list < lists + NAME_LISTS; list++) {
        if (list->count > SSJOIN_MAX_NAMES)
            return error_misuse(error, "an index can have %u names in a list", SSJOIN_MAX_NAMES);
        for (u32 i = 0; i < list->count; i++) {
            if (!list->items || !list->items[i])
                return error_misuse(error, "a name of the layout is NULL");
            text_add(&settings->bytes, list->items[i], strlen(list->items[i]) + 1);
        }
    }
    if (settings->bytes.failed)
        return error_no_memory(error);
    return settings_parse(settings) || error_misuse(error, "the layout's names are too long");
}

/* NULL if there is none. */
static const char *next_string(const struct text *bytes, size_t *at)
{
    const char *string = bytes->bytes + *at;
    const char *end = memchr(string, '\0', bytes->length - *at);
    *at += end ? (size_t)(end - string) + 1 : 0;
    return end ? string : NULL;
}

bool settings_parse(struct settings *settings)
{
    struct preface p;
    size_t at = sizeof p;
    if (settings->bytes.length < at || settings->bytes.length > MAX_SETTINGS_BYTES)
        return false;
    memcpy(&p, settings->bytes.bytes, sizeof p);
    settings->options = (ssjoin_options){.struct_size = sizeof(ssjoin_options),
                                         .tokens = (ssjoin_tokens)p.tokens,
                                         .qgram = p.qgram,
                                         .shingle = p.shingle,
                                         .keep = p.keep,
                                         .multiset = p.multiset != 0,
                                         .fold = (ssjoin_fold)p.fold};
    ssjoin_layout *layout = &settings->layout;
    ssjoin_names *lists[] = {&layout->columns, &layout->keys,         &layout->values,
                             &layout->types,   &layout->option_names, &layout->option_values};
    *layout = (ssjoin_layout){.struct_size = sizeof *layout, .has_id = p.has_id != 0};
    settings->unicode = next_string(&settings->bytes, &at);
    for (size_t list = 0; list < NAME_LISTS; list++) {
        const char **names = settings->names + list * SSJOIN_MAX_NAMES;
        if (p.counts[list] > SSJOIN_MAX_NAMES)
            return false;
        *lists[list] = (ssjoin_names){names, p.counts[list]};
        for (u32 i = 0; i < p.counts[list]; i++) {
            names[i] = next_string(&settings->bytes, &at);
            if (!names[i])
                return false;
        }
    }
    return settings->unicode && at == settings->bytes.length && is_sound(layout);
}

static bool differs(u32 given, u32 own)
{
    return given && given != own;
}

static bool uses_tokens(const ssjoin_options *o)
{
    bool uses = !compares_texts(o->measure);
    for (u32 i = 0; o->requirements && i < min64(o->requirement_count, SSJOIN_MAX_REQUIREMENTS);
         i++)
        uses |= !compares_texts(o->requirements[i].measure);
    return uses;
}

bool settings_apply(const struct settings *settings, ssjoin_options *o, ssjoin_error *error)
{
    const ssjoin_options *own = &settings->options;
    const char *name = differs(o->tokens, own->tokens)       ? "tokens"
                       : differs(o->qgram, own->qgram)       ? "qgram"
                       : differs(o->shingle, own->shingle)   ? "shingle"
                       : differs(o->keep, own->keep)         ? "keep"
                       : differs(o->multiset, own->multiset) ? "multiset"
                       : differs(o->fold, own->fold)         ? "fold"
                                                             : NULL;
    if (name)
        return error_misuse(error, "%s contradicts the index, whose tokenization is fixed", name);
    if (o->frequencies_size)
        return error_misuse(error, "an index has its own frequencies");
    if (o->flags & SSJOIN_LINK)
        return true;
    o->keep = own->keep;
    o->fold = own->fold;
    if (uses_tokens(o)) {
        o->tokens = own->tokens;
        o->qgram = own->qgram;
        o->shingle = own->shingle;
        o->multiset = own->multiset;
    }
    return true;
}
