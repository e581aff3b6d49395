#include "support/twin_tokens.h"

#include <search.h>
#include <utf8proc.h>

#define MAX_EXPANSION 18

struct term {
    u32 id;
    u32 length;
    u32 codes[];
};

static int compare_entries(const void *first, const void *second)
{
    const struct term *x = first;
    const struct term *y = second;
    if (x->length != y->length)
        return x->length < y->length ? -1 : 1;
    return memcmp(x->codes, y->codes, x->length * sizeof(u32));
}

static u32 intern(struct twin_dictionary *dictionary, const u32 *codes, u32 length)
{
    struct term *entry = allocate(1, sizeof *entry + length * sizeof(u32));
    entry->id = dictionary->count;
    entry->length = length;
    memcpy(entry->codes, codes, length * sizeof(u32));
    struct term *found = *(struct term **)tsearch(entry, &dictionary->tree, compare_entries);
    u32 id = found->id;
    if (id == dictionary->count)
        dictionary->count++;
    else
        free(entry);
    return id; /* NOLINT(clang-analyzer-unix.Malloc): the tree owns a new entry */
}

void twin_dictionary_free(struct twin_dictionary *dictionary)
{
    tdestroy(dictionary->tree, free);
}

static void put(struct ids *text, u32 code)
{
    if (code != ' ' || (text->count && text->at[text->count - 1] != ' '))
        text->at[text->count++] = code;
}

static void put_folded(struct ids *text, const u8 *character, utf8proc_ssize_t length, u32 keep)
{
    u8 *decomposed;
    utf8proc_option_t nfkd = UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT;
    length = utf8proc_map(character, length, &decomposed, nfkd);
    utf8proc_int32_t codes[4 * MAX_EXPANSION];
    length = utf8proc_decompose(decomposed, length, codes, COUNT_OF(codes),
                                keep & SSJOIN_KEEP_CASE ? nfkd : nfkd | UTF8PROC_CASEFOLD);
    free(decomposed);
    for (utf8proc_ssize_t i = 0; i < length; i++) {
        const char *category = utf8proc_category_string(codes[i]);
        bool accent = codes[i] >= 0x300 && codes[i] < 0x370 && !(keep & SSJOIN_KEEP_ACCENTS);
        bool blank = category[0] == 'Z' || !strcmp(category, "Cc") ||
                     (category[0] == 'P' && !(keep & SSJOIN_KEEP_PUNCTUATION));
        if (codes[i] == 0x131 && !(keep & SSJOIN_KEEP_CASE))
            codes[i] = 'i';
        if (!accent && strcmp(category, "Cf") != 0)
            put(text, blank ? ' ' : (u32)codes[i]);
    }
}

/* Code points with single spaces between words, or for py_stringmatching, as they are. */
static struct ids fold(const struct strings *strings, u32 row, ssjoin_tokens kind, u32 keep)
{
    const u8 *next = (const u8 *)strings->text.bytes + strings->offsets[row];
    const u8 *end = (const u8 *)strings->text.bytes + strings->offsets[row + 1] - 1;
    struct ids text = {allocate((size_t)(end - next) * MAX_EXPANSION / 3 + 8, sizeof(u32)), 0};
    while (next < end) {
        utf8proc_int32_t code;
        utf8proc_ssize_t length = utf8proc_iterate(next, end - next, &code);
        const char *category = utf8proc_category_string(code);
        if (kind == SSJOIN_TOKENS_PY_STRINGMATCHING)
            text.at[text.count++] = (u32)code;
        else if (kind == SSJOIN_TOKENS_PG_TRGM)
            put(&text,
                category[0] == 'L' || !strcmp(category, "Nd") ? (u32)utf8proc_tolower(code) : ' ');
        else
            put_folded(&text, next, length, kind == SSJOIN_TOKENS_INTS ? 7 : keep);
        next += length;
    }
    if (kind != SSJOIN_TOKENS_PY_STRINGMATCHING && text.count && text.at[text.count - 1] == ' ')
        text.count--;
    return text;
}

struct padding {
    u32 before;
    u32 before_count;
    u32 after;
    u32 after_count;
};

static void add_grams(struct twin_dictionary *dictionary, struct ids *out, struct ids text, u32 q,
                      struct padding pad)
{
    u32 length = pad.before_count + text.count + pad.after_count;
    u32 *padded = allocate(length, sizeof(u32));
    for (u32 i = 0; i < length; i++)
        padded[i] = i < pad.before_count                ? pad.before
                    : i < pad.before_count + text.count ? text.at[i - pad.before_count]
                                                        : pad.after;
    for (u32 i = 0; i == 0 || i + q <= length; i++)
        out->at[out->count++] = intern(dictionary, padded + i, (u32)min64(q, length));
    free(padded);
}

static u32 intern_integer(struct twin_dictionary *dictionary, struct ids word)
{
    u64 value = 0;
    for (u32 i = word.at[0] == '+'; i < word.count; i++)
        value = value * 10 + word.at[i] - '0';
    return intern(dictionary, (u32[]){(u32)value, (u32)(value >> 32)}, 2);
}

static void add_words(struct twin_dictionary *dictionary, struct ids *out, struct ids text,
                      const ssjoin_options *options)
{
    u32 *starts = allocate(text.count + 2, sizeof(u32));
    u32 words = 0;
    for (u32 i = 0; i <= text.count; i++)
        if (i == text.count || text.at[i] == ' ')
            starts[++words] = i + 1;
    u32 n = (u32)clamp64(options->shingle, 1, words);
    for (u32 w = 0; w + n <= words; w++) {
        struct ids run = {text.at + starts[w], starts[w + n] - 1 - starts[w]};
        if (options->tokens == SSJOIN_TOKENS_PG_TRGM)
            add_grams(dictionary, out, run, 3, (struct padding){' ', 2, ' ', 1});
        else if (options->tokens == SSJOIN_TOKENS_INTS)
            out->at[out->count++] = intern_integer(dictionary, run);
        else
            out->at[out->count++] = intern(dictionary, run.at, run.count);
    }
    free(starts);
}

struct ids twin_tokens(struct twin_dictionary *dictionary, const ssjoin_options *options,
                       const struct strings *records, u32 record)
{
    u32 q = options->qgram ? options->qgram : 3;
    struct ids text = fold(records, record, options->tokens, options->keep);
    struct ids out = {allocate(text.count + q + 2, sizeof(u32)), 0};
    if (text.count && options->tokens == SSJOIN_TOKENS_QGRAMS)
        add_grams(dictionary, &out, text, q, (struct padding){' ', 1, ' ', 1});
    else if (text.count && options->tokens == SSJOIN_TOKENS_PY_STRINGMATCHING)
        add_grams(dictionary, &out, text, q, (struct padding){'#', q - 1, '$', q - 1});
    else if (text.count)
        add_words(dictionary, &out, text, options);
    free(text.at);
    return out;
}

struct ids twin_set(struct twin_dictionary *dictionary, const ssjoin_options *options,
                    const struct strings *records, u32 record)
{
    struct ids tokens = twin_tokens(dictionary, options, records, record);
    qsort(tokens.at, tokens.count, sizeof(u32), compare_u32);
    struct ids set = {allocate(tokens.count, sizeof(u32)), 0};
    for (u32 i = 0, repeat = 0; i < tokens.count; i++) {
        repeat = i && tokens.at[i] == tokens.at[i - 1] ? repeat + 1 : 0;
        if (repeat == 0)
            set.at[set.count++] = tokens.at[i];
        else if (options->multiset)
            set.at[set.count++] = intern(dictionary, (u32[]){NONE, tokens.at[i], repeat}, 3);
    }
    qsort(set.at, set.count, sizeof(u32), compare_u32);
    free(tokens.at);
    return set;
}

struct ids twin_text(u32 keep, const struct strings *records, u32 record)
{
    return fold(records, record, SSJOIN_TOKENS_WORDS, keep);
}

u32 twin_key(struct twin_dictionary *dictionary, u32 keep, const struct strings *keys, u32 record)
{
    struct ids text = twin_text(keep, keys, record);
    u32 id = text.count ? intern(dictionary, text.at, text.count) : NONE;
    free(text.at);
    return id;
}
