#include "similarity.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum {
    LONGEST_EXPANSION = 32, /* U+FDFA decomposes into 18 code points */
    CODE_POINT_BITS = 21,
};

struct slot {
    uint64_t gram;
    unsigned lines; /* a bit for each line that has it; 0 while the slot is free */
};

static void push(scorer *scratch, uint32_t code)
{
    if (scratch->length == scratch->capacity)
        scratch->folded =
            reserve(scratch->folded, &scratch->capacity, scratch->length + 1, sizeof code);
    scratch->folded[scratch->length++] = code;
}

static void push_space(scorer *scratch)
{
    if (scratch->folded[scratch->length - 1] != ' ')
        push(scratch, ' ');
}

static bool is_sign(utf8proc_int32_t code)
{
    return code == 0x2122 || code == 0x2120 || code == 0xae || code == 0xa9 || code == 0x2bb ||
           code == 0x2bc;
}

static bool is_optional(utf8proc_int32_t code)
{
    static const utf8proc_int32_t ranges[][2] = {
        {0x300, 0x36f}, {0x591, 0x5c7}, {0x640, 0x640},   {0x64b, 0x65f},
        {0x670, 0x670}, {0xe4d, 0xe4d}, {0xfe00, 0xfe0f}, {0xe0100, 0xe01ef}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return true;
    return utf8proc_category(code) == UTF8PROC_CATEGORY_CF;
}

/* The steps of docs/matching.md that follow decomposition and case folding. */
static void push_normalized(scorer *scratch, utf8proc_int32_t code)
{
    const char *category = utf8proc_category_string(code);
    utf8proc_int32_t digits = 0;
    while (utf8proc_category(code - digits) == UTF8PROC_CATEGORY_ND)
        digits++;
    if (category[0] == 'P' || category[0] == 'Z' || strcmp(category, "Cc") == 0 || is_sign(code))
        push_space(scratch);
    else if (!is_optional(code))
        push(scratch, (uint32_t)(digits                           ? '0' + (digits - 1) % 10
                                 : code == 0x131                  ? 'i'
                                 : code == 0x6cc || code == 0x649 ? 0x64a
                                 : code == 0x6a9                  ? 0x643
                                                                  : code));
}

/* Maps each of `count` code points in place, and returns how many there are then. */
static size_t expand(utf8proc_int32_t *codes, size_t count, utf8proc_option_t how)
{
    utf8proc_int32_t mapped[LONGEST_EXPANSION];
    utf8proc_ssize_t length = 0;
    for (size_t i = 0; i < count; i++) {
        utf8proc_ssize_t room = LONGEST_EXPANSION - length;
        utf8proc_ssize_t added =
            utf8proc_decompose_char(codes[i], mapped + length, room, how, NULL);
        if (added < 0 || added > room)
            die("cannot normalize U+%04X", (unsigned)codes[i]);
        length += added;
    }
    memcpy(codes, mapped, (size_t)length * sizeof *codes);
    return (size_t)length;
}

/* Folds the first character of `text`, and returns its length in bytes. */
static size_t fold_character(scorer *scratch, const unsigned char *text, size_t length)
{
    /* Nearly all characters take one of these short cuts. */
    if (*text == ' ') {
        push_space(scratch);
        return 1;
    }
    if (isalnum(*text)) {
        push(scratch, (uint32_t)tolower(*text));
        return 1;
    }
    utf8proc_int32_t codes[LONGEST_EXPANSION];
    utf8proc_ssize_t bytes = utf8proc_iterate(text, (utf8proc_ssize_t)length, codes);
    if (bytes <= 0)
        die("the text is not UTF-8");
    if (is_sign(codes[0]))
        codes[0] = ' ';
    size_t count = expand(codes, 1, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT);
    count = expand(codes, count, UTF8PROC_CASEFOLD);
    count = expand(codes, count, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT);
    for (size_t i = 0; i < count; i++)
        push_normalized(scratch, codes[i]);
    return (size_t)bytes;
}

static void fold_line(scorer *scratch, span line)
{
    push(scratch, ' ');
    for (size_t at = 0; at < line.length;)
        at += fold_character(scratch, (const unsigned char *)line.bytes + at, line.length - at);
    push_space(scratch);
}

/* Marks the 3-grams of `codes` as being in line `bit`, and counts them into `score`. */
static void add_grams(struct slot *slots, size_t mask, const uint32_t *codes, size_t count,
                      unsigned bit, fraction *score)
{
    for (size_t i = 2; i < count; i++) {
        uint64_t gram = ((uint64_t)codes[i - 2] << CODE_POINT_BITS | codes[i - 1])
                            << CODE_POINT_BITS |
                        codes[i];
        size_t at = mix(gram) & mask;
        while (slots[at].lines && slots[at].gram != gram)
            at = (at + 1) & mask;
        unsigned before = slots[at].lines;
        score->denominator += !before;
        score->numerator += before && !(before & bit);
        slots[at] = (struct slot){gram, before | bit};
    }
}

fraction jaccard(scorer *scratch, span first, span second)
{
    scratch->length = 0;
    fold_line(scratch, first);
    size_t middle = scratch->length;
    fold_line(scratch, second);

    size_t size = 2;
    while (size < 2 * scratch->length)
        size *= 2;
    scratch->slots = reserve(scratch->slots, &scratch->slot_capacity, size, sizeof(struct slot));
    memset(scratch->slots, 0, size * sizeof(struct slot));

    fraction score = {0, 0};
    add_grams(scratch->slots, size - 1, scratch->folded, middle, 1, &score);
    add_grams(scratch->slots, size - 1, scratch->folded + middle, scratch->length - middle, 2,
              &score);
    return score.denominator ? score : (fraction){0, 1};
}

void scorer_free(scorer *scratch)
{
    free(scratch->folded);
    free(scratch->slots);
}
