#include "corpus/tokenizer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/store.h"
#include "corpus/spelling.h"
#include "corpus/unspaced.h"

#define QUOTED_BYTES 40

static bool is_integer(const u8 *word, u64 length)
{
    u64 value = 0;
    for (u64 i = length > 1 && word[0] == '+'; i < length; i++)
        if (!isdigit(word[i]) || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, (u64)(word[i] - '0'), &value))
            return false;
    return true;
}

void describe_bad_integer(struct excerpt text, char message[BAD_INTEGER_SIZE])
{
    u64 start = 0;
    u64 end = 0;
    for (; start < text.length; start = end + 1) {
        end = start;
        while (end < text.length && !(text.bytes[end] < 0x80 && isspace(text.bytes[end])))
            end++;
        if (!is_integer(text.bytes + start, end - start))
            break;
    }
    start = min64(start, end);
    u64 length = min64(end - start, QUOTED_BYTES);
    while (start + length < end && (text.bytes[start + length] & 0xC0) == 0x80)
        length--;
    (void)snprintf(message, BAD_INTEGER_SIZE, "'%.*s%s' is not an unsigned 64-bit integer",
                   (int)length, (const char *)text.bytes + start,
                   start + length < end ? "..." : "");
}

static bool make_room(struct key *text, u64 size, ssjoin_error *error)
{
    text->length = 0;
    return array_reserve(&text->bytes, &text->capacity, size + TEXT_PADDING, 1) ||
           error_no_memory(error);
}

static void put(struct key *text, u8 byte, u64 count)
{
    memset(text->bytes + text->length, byte, count);
    text->length += count;
}

static void pad(struct key *text)
{
    memset(text->bytes + text->length, END_OF_RECORD, TEXT_PADDING);
}

static bool fail_encoding(ssjoin_error *error)
{
    return error_set(error, SSJOIN_ERROR_INPUT, "the text is not valid UTF-8");
}

/* Writes what fold.cl does for one record, with a single space for each run of blanks. */
static bool fold_record(struct key *out, struct grammar grammar, struct excerpt text,
                        ssjoin_error *error)
{
    if (!make_room(out, text.length * MAX_EXPANSION + 2 * (u64)grammar.pad + 3, error))
        return false;
    put(out, END_OF_RECORD, 1);
    put(out, ' ', grammar.spaces != 0);
    u64 start = out->length;
    if (!key_add_folded(out, text, grammar.fold))
        return fail_encoding(error);
    if (grammar.spaces) {
        put(out, ' ', out->length > start);
    } else if (text.length) {
        out->length = start;
        put(out, '#', grammar.pad);
        memcpy(out->bytes + out->length, text.bytes, text.length);
        out->length += text.length;
        put(out, '$', grammar.pad);
    }
    pad(out);
    return true;
}

static void take_spare(struct tokenizer *t)
{
    struct key old = t->folded;
    t->folded = t->spare;
    t->spare = old;
    pad(&t->folded);
}

static bool double_spaces(struct tokenizer *t, ssjoin_error *error)
{
    if (!make_room(&t->spare, 2 * t->folded.length, error))
        return false;
    for (u64 i = 0; i < t->folded.length; i++)
        put(&t->spare, t->folded.bytes[i], t->folded.bytes[i] == ' ' ? 2 : 1);
    take_spare(t);
    return true;
}

static bool split_unspaced(struct tokenizer *t, ssjoin_error *error)
{
    u64 at = 1;
    while (at < t->folded.length && !unspaced_gram(t->folded.bytes + at))
        at++;
    if (at == t->folded.length)
        return true;
    if (!make_room(&t->spare, MAX_UNSPACED_GROWTH * t->folded.length, error))
        return false;
    struct speller speller = {t->spare.bytes, 1, 0, 0};
    t->spare.bytes[0] = END_OF_RECORD;
    spell_unspaced(&speller, t->folded.bytes, 1, (u32)t->folded.length, 0, NULL);
    t->spare.length = speller.bytes;
    take_spare(t);
    return true;
}

static inline bool add_token(struct tokenizer *t, u32 at, u32 length)
{
    t->occurrences += length != 0;
    return length == 0 ||
           bag_add(&t->bag, spelled_as((struct excerpt){t->folded.bytes + at, length}), 1) != NONE;
}

static bool add_grams(struct tokenizer *t, struct grammar grammar)
{
    const u8 *text = t->folded.bytes;
    /* Most grams are ASCII, and as long as they have characters. */
    u64 high_bits = grammar.length <= sizeof(u64) && grammar.spaces < 2
                        ? 0x80 * EACH_BYTE >> 8 * (sizeof(u64) - grammar.length)
                        : 0;
    for (u32 at = 1; at < t->folded.length; at += sequence_length(text[at])) {
        bool plain = high_bits && at > 1 && !(eight_bytes(text, at) & high_bits);
        if (!add_token(t, at, plain ? grammar.length : gram_length(text, at, grammar)))
            return false;
    }
    return true;
}

static bool add_words(struct tokenizer *t, struct grammar grammar, struct excerpt given,
                      ssjoin_error *error)
{
    const u8 *text = t->folded.bytes;
    for (u32 at = 2, next; at < t->folded.length; at = next) {
        next = at + shingle_length(text, at, 1, NONE);
        if (grammar.split == SPLIT_INTS) {
            char what[BAD_INTEGER_SIZE];
            if (!is_integer(text + at, next - 1 - at)) {
                describe_bad_integer(given, what);
                return error_set(error, SSJOIN_ERROR_INPUT, "%s", what);
            }
            while (at + 2 < next && (text[at] == '+' || text[at] == '0'))
                at++;
        }
        if (!add_token(t, at, shingle_length(text, at, grammar.length, NONE)))
            return error_no_memory(error);
    }
    return true;
}

bool tokenizer_split(struct tokenizer *t, struct grammar grammar, struct excerpt text,
                     ssjoin_error *error)
{
    t->occurrences = 0;
    if (!(bag_clear(&t->bag) || error_no_memory(error)) ||
        !fold_record(&t->folded, grammar, text, error) ||
        (grammar.spaces == 2 && !double_spaces(t, error)) ||
        (grammar.split == SPLIT_WORDS && !split_unspaced(t, error)))
        return false;
    return grammar.split == SPLIT_GRAMS ? add_grams(t, grammar) || error_no_memory(error)
                                        : add_words(t, grammar, text, error);
}

bool tokenizer_decode(struct tokenizer *t, u32 fold, struct excerpt text, ssjoin_error *error)
{
    if (!fold_record(&t->folded, (struct grammar){.fold = fold, .spaces = 1}, text, error))
        return false;
    if (!array_reserve(&t->codes, &t->code_capacity, t->folded.length, sizeof *t->codes))
        return error_no_memory(error);
    const u8 *bytes = t->folded.bytes;
    t->code_count = 0;
    for (u64 at = 2; at + 1 < t->folded.length; at += sequence_length(bytes[at]))
        t->codes[t->code_count++] = bytes[at] < 0x80 ? bytes[at] : decode_utf8(bytes + at, 4);
    return true;
}

void tokenizer_free(struct tokenizer *t)
{
    bag_free(&t->bag);
    free(t->codes);
    free(t->folded.bytes);
    free(t->spare.bytes);
}
