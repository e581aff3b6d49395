/* Build tool: `make-fold-table OUTPUT` writes the table of kernels/corpus/unicode.h as C, from
 * utf8proc's Unicode data. Variants share equal pages and equal replacements. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <utf8proc.h>
#include <wctype.h>

#include "base/util.h"
#include "corpus/unicode.h"
#include "ssjoin.h"
#include "tools/name_letters.h"

#define MAX_WORDS (1U << 20)
#define INDEX_SIZE (1U << 18)
#define MAX_CODES 64
#define DOTLESS_I 0x131
#define TATWEEL 0x640
#define ARABIC_KAF 0x643
#define ALEF_MAKSURA 0x649
#define ARABIC_YEH 0x64A
#define PERSIAN_KAF 0x6A9
#define PERSIAN_YEH 0x6CC

/* Trade marks, and the apostrophes that Unicode calls letters. */
static const char like_punctuation[] = "™℠®©ʻʼ";

struct table_builder {
    u32 words[MAX_WORDS];
    u32 used;
    u32 index[INDEX_SIZE]; /* hash table of where each stored run of bytes is */
    u32 lengths[INDEX_SIZE];
};

struct codes {
    utf8proc_int32_t at[MAX_CODES];
    int count;
};

static void require(bool condition)
{
    if (!condition) {
        (void)fputs("make-fold-table: the Unicode data does not fit the table\n", stderr);
        exit(1);
    }
}

/* The index in `words` of a copy of the bytes. */
static u32 store(struct table_builder *table, const void *bytes, u32 length)
{
    u32 slot = hash_bytes(bytes, length, 0) % INDEX_SIZE;
    for (; table->index[slot]; slot = (slot + 1) % INDEX_SIZE)
        if (table->lengths[slot] == length &&
            !memcmp(table->words + table->index[slot], bytes, length))
            return table->index[slot];
    require(table->used + length < MAX_WORDS);
    table->index[slot] = table->used;
    table->lengths[slot] = length;
    memcpy(table->words + table->used, bytes, length);
    table->used += (length + 3) / 4;
    return table->index[slot];
}

static struct codes transform(struct codes in, utf8proc_option_t options)
{
    utf8proc_uint8_t bytes[4 * MAX_CODES];
    utf8proc_ssize_t length = 0;
    for (int i = 0; i < in.count; i++)
        length += utf8proc_encode_char(in.at[i], bytes + length);
    struct codes out;
    out.count = (int)utf8proc_decompose(bytes, length, out.at, MAX_CODES, options);
    require(out.count >= 0 && out.count <= MAX_CODES);
    return out;
}

static bool is_between(utf8proc_int32_t code, utf8proc_category_t low, utf8proc_category_t high)
{
    return utf8proc_category(code) >= low && utf8proc_category(code) <= high;
}

static bool is_separator(utf8proc_int32_t code)
{
    return is_between(code, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

static bool is_among(utf8proc_int32_t code, const char *characters)
{
    char bytes[5] = {0};
    utf8proc_encode_char(code, (utf8proc_uint8_t *)bytes);
    return code && strstr(characters, bytes);
}

static const char *plain_spelling(utf8proc_int32_t code, const struct respelling *list)
{
    if (!is_between(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LL))
        return NULL;
    while (list->plain && !is_among(utf8proc_tolower(code), list->letters))
        list++;
    return list->plain;
}

/* `in` is one character, decomposed. */
static struct codes fold_name(struct codes in, u32 keep)
{
    /* An ellipsis and a double prime are not a dot and an apostrophe. */
    if (in.count > 1 && in.at[0] == in.at[1])
        return in;
    struct codes out = {{0}, 0};
    for (int i = 0; i < in.count; i++) {
        utf8proc_int32_t c = in.at[i];
        const char *plain = plain_spelling(c, other_letters);
        if (!plain && !(keep & SSJOIN_KEEP_ACCENTS))
            plain = plain_spelling(c, marked_letters);
        if (!plain && !is_among(c, name_joiners))
            out.at[out.count++] = c;
        for (; plain && *plain; plain++)
            out.at[out.count++] = utf8proc_tolower(c) == c ? *plain : utf8proc_toupper(*plain);
    }
    return out;
}

static bool is_punctuation(utf8proc_int32_t code)
{
    return is_between(code, UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_PO) ||
           is_among(code, like_punctuation);
}

/* Accents, Hebrew points, Arabic vowels, and the Thai nikhahit, which is typed in two orders. */
static bool is_optional_mark(utf8proc_int32_t code)
{
    return (code >= 0x300 && code <= 0x36F) ||
           (code >= 0x591 && code <= 0x5C7 && !is_punctuation(code)) ||
           (code >= 0x64B && code <= 0x65F) || code == 0x670 || code == 0xE4D;
}

/* These change only how text is drawn. The ranges are of variation selectors. */
static bool is_formatting(utf8proc_int32_t code)
{
    return utf8proc_category(code) == UTF8PROC_CATEGORY_CF || code == TATWEEL ||
           (code >= 0xFE00 && code <= 0xFE0F) || (code >= 0xE0100 && code <= 0xE01EF);
}

/* Unicode lays each script's digits out in a row, from 0 to 9. */
static utf8proc_int32_t ascii_digit(utf8proc_int32_t code)
{
    utf8proc_int32_t first = code;
    while (utf8proc_category(first - 1) == UTF8PROC_CATEGORY_ND)
        first--;
    return '0' + (code - first) % 10;
}

/* Of characters that differ only by the keyboard that typed them. */
static utf8proc_int32_t usual_form(utf8proc_int32_t code, u32 keep)
{
    if (utf8proc_category(code) == UTF8PROC_CATEGORY_ND)
        return ascii_digit(code);
    /* Turkish writes the lower case of I without a dot. */
    if (code == DOTLESS_I && !(keep & SSJOIN_KEEP_CASE))
        return 'i';
    if (code == PERSIAN_YEH || code == ALEF_MAKSURA)
        return ARABIC_YEH;
    return code == PERSIAN_KAF ? ARABIC_KAF : code;
}

static struct codes fold_default(utf8proc_int32_t code, u32 variant)
{
    u32 keep = variant % FOLD_NAMES;
    /* Some of them would decompose into a space and an accent. */
    if (folds_names(variant) && is_among(code, name_joiners))
        return (struct codes){{0}, 0};
    /* A trade mark would decompose into letters. */
    if (utf8proc_category(code) == UTF8PROC_CATEGORY_SO && is_punctuation(code) &&
        !(keep & SSJOIN_KEEP_PUNCTUATION))
        return (struct codes){{' '}, 1};
    const utf8proc_option_t nfkd = UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT;
    struct codes in = transform((struct codes){{code}, 1}, nfkd);
    if (!(keep & SSJOIN_KEEP_CASE))
        in = transform(transform(in, UTF8PROC_CASEFOLD), nfkd);
    if (folds_names(variant))
        in = fold_name(in, keep);
    struct codes out = {{0}, 0};
    for (int i = 0; i < in.count; i++) {
        utf8proc_int32_t c = in.at[i];
        if (is_formatting(c) || (is_optional_mark(c) && !(keep & SSJOIN_KEEP_ACCENTS)))
            continue;
        bool blank = is_separator(c) || utf8proc_category(c) == UTF8PROC_CATEGORY_CC ||
                     (is_punctuation(c) && !(keep & SSJOIN_KEEP_PUNCTUATION));
        out.at[out.count++] = blank ? ' ' : usual_form(c, keep);
    }
    return out;
}

static struct codes fold(utf8proc_int32_t code, u32 variant)
{
    /* Surrogates never get past the decoder, and unassigned code points always stay. */
    bool plain = utf8proc_category(code) == UTF8PROC_CATEGORY_CN ||
                 is_between(code, UTF8PROC_CATEGORY_CS, UTF8PROC_CATEGORY_CO);
    if (variant < FOLD_PG_TRGM && !plain)
        return fold_default(code, variant);
    if (variant == FOLD_PG_TRGM) {
        /* Some marks and symbols are alphabetic, such as Hindi's vowel signs. utf8proc does not
         * know which; the C library, which PostgreSQL asks, does. */
        bool in_word = is_between(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO) ||
                       is_between(code, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NL) ||
                       (!plain && iswalpha((wint_t)code));
        code = in_word ? utf8proc_tolower(code) : ' ';
    } else if (variant == FOLD_BLANKS) {
        if (is_separator(code) || (code >= '\t' && code <= '\r') ||
            (code >= 0x1C && code <= 0x1F) || code == 0x85)
            code = ' ';
    }
    return (struct codes){{code}, 1};
}

static u32 make_entry(struct table_builder *table, utf8proc_int32_t code, u32 variant)
{
    struct codes folded = fold(code, variant);
    if (folded.count == 1 && folded.at[0] == code)
        return 0;
    utf8proc_uint8_t bytes[4 * MAX_CODES] = {0};
    u32 length = 0;
    for (int i = 0; i < folded.count; i++)
        length += (u32)utf8proc_encode_char(folded.at[i], bytes + length);
    require(length < FOLD_LENGTHS);
    return store(table, bytes, length) * 4 * FOLD_LENGTHS + length;
}

/* Of the runs of ASCII characters that become a space, or else that become lower case. */
static void add_edges(const u32 *ascii, bool spaces, u32 *edges)
{
    bool inside = false;
    for (u32 code = 0, count = 0; code < 128; code++) {
        bool lowered = ascii[code] != code && ascii[code] != ' ';
        require(!lowered || ascii[code] == (code | 0x20));
        if (inside == (spaces ? ascii[code] == ' ' : lowered))
            continue;
        require(count < (spaces ? SPACE_EDGES : CASE_EDGES));
        edges[count++] = (0x80 - code) * 0x01010101U;
        inside = !inside;
    }
}

static void add_variant(struct table_builder *table, u32 variant)
{
    u32 *header = table->words + (size_t)variant * FOLD_VARIANT_WORDS;
    for (utf8proc_int32_t code = 0; code < 128; code++) {
        struct codes folded = fold(code, variant);
        require(folded.count == 1 ? folded.at[0] < 128 : folded.count == 0 && folds_names(variant));
        header[code] = folded.count ? (u32)folded.at[0] : NONE;
    }
    if (!folds_names(variant)) {
        add_edges(header, false, header + FOLD_EDGES);
        add_edges(header, true, header + FOLD_EDGES + CASE_EDGES);
    }
    for (u32 page = 0; page < FOLD_PAGES; page++) {
        u32 entries[256];
        for (u32 i = 0; i < 256; i++)
            entries[i] = make_entry(table, (utf8proc_int32_t)(page * 256 + i), variant);
        header[128 + page] = store(table, entries, sizeof entries);
    }
}

int main(int argc, char **argv)
{
    FILE *out = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!out) {
        (void)fputs("usage: make-fold-table OUTPUT\n", stderr);
        return 1;
    }
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        (void)fputs("make-fold-table: the C.UTF-8 locale is missing\n", stderr);
        (void)fclose(out);
        return 1;
    }
    static struct table_builder table;
    table.used = FOLD_VARIANTS * FOLD_VARIANT_WORDS;
    for (u32 variant = 0; variant < FOLD_VARIANTS; variant++)
        add_variant(&table, variant);
    (void)fprintf(out, "#include <stdint.h>\n");
    (void)fprintf(out, "const char unicode_version[] = \"%s\";\n", utf8proc_unicode_version());
    (void)fprintf(out, "const uint32_t fold_table_words = %u;\n", table.used);
    (void)fprintf(out, "const uint64_t fold_table_hash = %lluU;\n",
                  (unsigned long long)hash_bytes(table.words, table.used * sizeof(u32), 0));
    (void)fprintf(out, "const uint32_t fold_table[] = {\n");
    for (u32 i = 0; i < table.used; i++)
        (void)fprintf(out, "%u,%s", table.words[i], i % 16 == 15 ? "\n" : "");
    (void)fputs("};\n", out);
    int failed = ferror(out);
    return fclose(out) || failed;
}
