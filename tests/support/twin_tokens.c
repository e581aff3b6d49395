#include "support/twin_tokens.h"

#include <search.h>
#include <utf8proc.h>

#define MAX_EXPANSION 18

struct twin_term {
    u32 id;
    u32 length;
    u32 codes[];
};

static int compare_entries(const void *first, const void *second)
{
    const struct twin_term *x = first;
    const struct twin_term *y = second;
    if (x->length != y->length)
        return x->length < y->length ? -1 : 1;
    return memcmp(x->codes, y->codes, x->length * sizeof(u32));
}

static u32 intern(struct twin_dictionary *dictionary, const u32 *codes, u32 length)
{
    struct twin_term *entry = allocate(1, sizeof *entry + length * sizeof(u32));
    entry->id = dictionary->count;
    entry->length = length;
    memcpy(entry->codes, codes, length * sizeof(u32));
    struct twin_term *found =
        *(struct twin_term **)tsearch(entry, &dictionary->tree, compare_entries);
    u32 id = found->id;
    if (id == dictionary->count)
        dictionary->count++;
    else
        free(entry);
    return id; /* NOLINT(clang-analyzer-unix.Malloc): the tree owns a new entry */
}

void twin_dictionary_free(struct twin_dictionary *dictionary)
{
    while (dictionary->tree) {
        struct twin_term *root = *(struct twin_term **)dictionary->tree;
        tdelete(root, &dictionary->tree, compare_entries);
        free(root);
    }
}

static void put(struct ids *text, u32 code)
{
    if (code != ' ' || (text->count && text->at[text->count - 1] != ' '))
        text->at[text->count++] = code;
}

/* `ranges` has the first and the last of each. */
static bool within(u32 code, const uint_least32_t *ranges)
{
    while (*ranges && (code < ranges[0] || code > ranges[1]))
        ranges += 2;
    return *ranges;
}

static bool is_mark(u32 code)
{
    return within(code, U"\u0300\u036F\u0591\u05BD\u05BF\u05BF\u05C1\u05C2\u05C4\u05C5\u05C7\u05C7"
                        U"\u064B\u065F\u0670\u0670\u0E4D\u0E4D");
}

static bool is_sign(u32 code, u32 keep)
{
    return !(keep & SSJOIN_KEEP_PUNCTUATION) && within(code, U"™™℠℠®®©©ʻʼ");
}

static u32 usual_twin(u32 code, u32 keep)
{
    u32 digits = 0;
    while (!strcmp(utf8proc_category_string((utf8proc_int32_t)(code - digits)), "Nd"))
        digits++;
    return digits                                        ? '0' + (digits - 1) % 10
           : code == 0x131 && !(keep & SSJOIN_KEEP_CASE) ? 'i'
           : code == 0x6CC || code == 0x649              ? 0x64A
           : code == 0x6A9                               ? 0x643
                                                         : code;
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
        u32 code = (u32)codes[i];
        bool goes = (is_mark(code) && !(keep & SSJOIN_KEEP_ACCENTS)) || !strcmp(category, "Cf") ||
                    within(code, U"\u0640\u0640\uFE00\uFE0F\U000E0100\U000E01EF");
        bool blank = category[0] == 'Z' || !strcmp(category, "Cc") || is_sign(code, keep) ||
                     (category[0] == 'P' && !(keep & SSJOIN_KEEP_PUNCTUATION));
        if (!goes)
            put(text, blank ? ' ' : usual_twin(code, keep));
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
        else if (is_sign((u32)code, keep))
            put(&text, ' ');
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

static u32 script_gram(u32 code)
{
    return within(code, U"\u3040\u30FF\u3400\u9FFF\U00020000\U0003FFFF") ? 2
           : within(code, U"\u0E00\u0EFF\u1000\u109F\u1780\u17FF")       ? 4
                                                                         : 0;
}

/* Frees the text, and returns it with the n-grams of scripts without spaces as its words. */
static struct ids split_unspaced(struct ids text)
{
    struct ids out = {allocate(5 * (size_t)text.count + 1, sizeof(u32)), 0};
    for (u32 start = 0, end = 0; start < text.count; start = end) {
        u32 gram = script_gram(text.at[start]);
        while (end < text.count && script_gram(text.at[end]) == gram)
            end++;
        u32 length = gram && gram < end - start ? gram : end - start;
        for (; start + length <= end; start++) {
            for (u32 i = 0; i < length; i++)
                put(&out, text.at[start + i]);
            put(&out, ' ');
        }
    }
    out.count -= out.count > 0;
    free(text.at);
    return out;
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
    if (options->tokens == SSJOIN_TOKENS_WORDS)
        text = split_unspaced(text);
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
