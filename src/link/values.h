/* A value as a link compares it: folded as a name, with a date or a number in one spelling, and
 * written in *symbols* of seven bits. A letter outside ASCII shares its symbol only with distant
 * ones, and a character of Chinese, Japanese or Korean has two. */
#ifndef SSJOIN_LINK_VALUES_H
#define SSJOIN_LINK_VALUES_H

#include "base/span.h"
#include "corpus/key.h"
#include "link/dates.h"

enum {
    SYMBOL_END, /* of a value */
    SYMBOL_SPACE,
    SYMBOL_EDGE, /* before the first symbol of a value and after its last */
    SYMBOL_ZERO,
    SYMBOL_A = SYMBOL_ZERO + 10,
    SYMBOL_OTHER = SYMBOL_A + 26,
    SYMBOLS = 128
};

/* A trigram's number has its symbols as digits to the base SYMBOL_OTHER. So those of ASCII, or of
 * any one alphabet, have one each and lie close together, and their tables stay in the cache. */
#define TRIGRAMS (1U << 18)
#define SYMBOL_BITS 20 /* in a window: enough for that number */

/* How one field of an input is read; see columns.h. */
struct field_plan {
    u32 column;    /* or NONE, if it is an identifier or the other input has nothing like it */
    bool is_exact; /* an identifier that is compared all the same, so only as a whole */
    bool has_dates;
    enum date_order order;
};

static inline u32 field_count(const ssjoin_input *input)
{
    return input->field_count ? input->field_count : 1;
}

static inline const ssjoin_column *field_of(const ssjoin_input *input, u32 field)
{
    return input->field_count ? &input->fields[field] : &input->text;
}

/* Empty if it is missing. */
static inline struct excerpt field_value(const ssjoin_options *options, const ssjoin_input *input,
                                         u32 field, u64 row)
{
    struct excerpt value = column_excerpt(field_of(input, field), row);
    bool is_missing =
        input->field_count &&
        span_is_among((struct span){(const char *)value.bytes, value.length}, options->missing);
    return (struct excerpt){value.bytes, is_missing ? 0 : value.length};
}

/* Leaves the folded value in `folded`. False with no error if it is not UTF-8. */
bool value_fold(struct key *folded, struct excerpt text, ssjoin_error *error);

/* Whether the value is a date. Uses `folded` as it likes. */
bool value_date(struct key *folded, struct excerpt text, struct date *date, ssjoin_error *error);

/* Writes at most `room` symbols, and returns their end. */
u8 *value_symbols(struct excerpt folded, u8 *symbols, size_t room);

#define VALUE_TAIL 3 /* the most that value_close adds */

/* Ends the value that starts at `value`, and returns where the next may start. */
static inline u8 *value_close(const u8 *value, u8 *end)
{
    if (end > value) {
        *end++ = SYMBOL_SPACE;
        *end++ = SYMBOL_EDGE;
    }
    *end = SYMBOL_END;
    return end + 1;
}

/* A value's tokens are its words, and its trigrams with the spaces left out, so that "TH-42" meets
 * "TH42". Each symbol ends one token, which lets the loop run without branches. */
struct tokens {
    const u8 *at; /* after the last token, the value's end */
    u64 window;   /* the last symbols other than spaces */
    u32 trigram;
    bool is_word;
    u64 word;  /* a hash, whose upper bits are best */
    u64 begun; /* the same of the word so far */
};

static inline struct tokens tokens_of(const u8 *value)
{
    return (struct tokens){value, .window = SYMBOL_EDGE};
}

static inline u64 add_symbol(u64 hash, u32 symbol)
{
    return (hash + symbol) * 0x9E3779B97F4A7C15U;
}

static inline bool is_around_digit(const struct tokens *t)
{
    return !t->is_word & ((u8)(t->window >> SYMBOL_BITS) - (u32)SYMBOL_ZERO < 10);
}

static inline u64 hash_token(const struct tokens *t)
{
    return mix64(t->is_word ? t->word : t->trigram);
}

static inline bool next_token(struct tokens *t)
{
    u32 symbol = *t->at;
    if (symbol == SYMBOL_END)
        return false;
    t->at++;
    t->is_word = symbol == SYMBOL_SPACE;
    u64 moves = (u64)t->is_word - 1;
    const u64 bases =
        1 | (u64)SYMBOL_OTHER << SYMBOL_BITS | (u64)SYMBOL_OTHER * SYMBOL_OTHER << 2 * SYMBOL_BITS;
    t->window = t->window << (SYMBOL_BITS & moves) | (symbol & moves);
    t->trigram = (u32)(t->window * bases >> 2 * SYMBOL_BITS) % TRIGRAMS;
    t->word = add_symbol(t->begun, symbol);
    t->begun = t->word & moves;
    return true;
}

#endif
