/* A value is cut into 32-bit words that sort as it does, and the rows are sorted by each word of
 * each preference, from the last to the first. */
#include "query/prefer.h"

#include "base/decimal.h"
#include "base/instant.h"
#include "base/sort.h"

#define WORD_DIGITS 9
#define ZERO_RANK (1U << 30)
#define ONE_RANK (1U << 28) /* a number's distance from that, less its power of ten */
#define QUOTED_BYTES 80

enum value_kind {
    KIND_NONE,
    KIND_NUMBER,
    KIND_DATE,
    KIND_TIME,
    KIND_WORD,
    KIND_CODE
};

struct criterion {
    const ssjoin_query *query;
    const struct preference *preference;
    const struct query_column *column; /* NULL for the fullest */
    enum value_kind kind;
    size_t word;
    struct keyed *rows;
    struct paging paging;
};

/* Empty if it is missing. */
static struct span value_at(const ssjoin_query *query, const struct query_column *column, u64 row)
{
    struct span value = span_trim(column_string(&column->strings, row));
    value.size *= !span_is_among(value, query->plan.options.missing);
    return value;
}

/* Not 04/03/2020, 1,200 or $5, whose bytes are in another order than their values. */
static enum value_kind kind_of(struct span text)
{
    struct instant instant;
    if (decimal_read(text, &(struct decimal){0}))
        return KIND_NUMBER;
    if (instant_read(text, &instant))
        return instant.has_date ? KIND_DATE : KIND_TIME;
    size_t letters = 0;
    while (letters < text.size && !is_digit(text.bytes[letters]))
        letters++;
    if (letters == text.size)
        return KIND_WORD;
    for (size_t i = letters; i < text.size; i++)
        if (!is_digit(text.bytes[i]))
            return KIND_NONE;
    return (text.bytes[0] | ' ') >= 'a' && (text.bytes[0] | ' ') <= 'z' ? KIND_CODE : KIND_NONE;
}

/* So that their digits alone order them, which is not so for v9 and v10, or Mar-20 and Jan-21. */
static bool are_like_codes(struct span a, struct span b)
{
    for (size_t i = 0; a.size == b.size && i < a.size; i++)
        if (a.bytes[i] != b.bytes[i] && !(is_digit(a.bytes[i]) && is_digit(b.bytes[i])))
            return false;
    return a.size == b.size;
}

static size_t words_in(enum value_kind kind, struct span value)
{
    struct decimal number;
    if (kind == KIND_NUMBER && decimal_read(value, &number))
        return divide_up(decimal_digits(&number), WORD_DIGITS);
    return kind == KIND_DATE || kind == KIND_TIME ? 2 : divide_up(value.size, sizeof(u32));
}

/* Finds the kind of the column's values, and returns the words of the longest. */
static size_t count_words(ssjoin_query *query, struct criterion *criterion)
{
    size_t longest = 0;
    struct span first = {0};
    for (u64 row = 0, since_trim = 0; row < query->sides[0].count; row++) {
        struct span value = value_at(query, criterion->column, row);
        paging_step(&criterion->paging, &since_trim, value.size);
        if (value.size == 0)
            continue;
        enum value_kind kind = kind_of(value);
        if (!first.bytes) {
            first = value;
            criterion->kind = kind;
            query->preferred_rows[query->call.preferred_count++] = row;
        }
        if (kind == KIND_NONE || kind != criterion->kind ||
            (kind == KIND_CODE && !are_like_codes(first, value)))
            return refuse_record(
                SSJOIN_ERROR_INPUT, 0, row, &query->error,
                "%s cannot order '%.*s'%s%.*s%s: the column '%s' must have only plain numbers, "
                "only dates such as 2020-03-04, only words, or only codes such as A007 and A012",
                SPELLED(&query->plan.arguments, OPTION_PREFER),
                (int)min64(value.size, QUOTED_BYTES), value.bytes, kind ? " beside '" : "",
                kind ? (int)min64(first.size, QUOTED_BYTES) : 0, first.bytes, kind ? "'" : "",
                criterion->column->name);
        longest = max64(longest, words_in(kind, value));
    }
    return 1 + longest;
}

static u32 instant_word(struct span value, size_t word)
{
    struct instant instant;
    instant_read(value, &instant);
    return word == 0   ? (u32)(instant.seconds >> 32)
           : word == 1 ? (u32)instant.seconds
                       : instant.nanoseconds;
}

static u32 number_word(struct span value, size_t word)
{
    struct decimal number;
    decimal_read(value, &number);
    u32 rank = 0;
    if (word == 0 && decimal_digits(&number))
        rank = (u32)(ONE_RANK + number.exponent + (int64_t)decimal_digits(&number));
    for (size_t i = 0; word && i < WORD_DIGITS; i++)
        rank = 10 * rank + (u32)(decimal_digit(&number, (word - 1) * WORD_DIGITS + i) - '0');
    return number.negative ? ZERO_RANK - rank : ZERO_RANK + rank;
}

static u32 text_word(struct span value, size_t word)
{
    u32 rank = 0;
    for (size_t i = (word - 1) * sizeof rank; word && i < word * sizeof rank; i++)
        rank = rank << 8 | (i < value.size ? (u8)value.bytes[i] : 0);
    return rank;
}

static u32 word_of(const struct criterion *criterion, u32 row)
{
    const struct column_list every = criterion->query->sides[0].every;
    u32 rank = 0;
    if (!criterion->column) {
        for (u32 i = 0; i < every.count; i++)
            rank += value_at(criterion->query, every.items[i], row).size == 0;
        return rank;
    }
    struct span value = value_at(criterion->query, criterion->column, row);
    if (value.size == 0)
        return UINT32_MAX;
    rank = (criterion->kind == KIND_NUMBER ? number_word
            : criterion->kind >= KIND_WORD ? text_word
                                           : instant_word)(value, criterion->word);
    return criterion->preference->is_lowest ? rank : UINT32_MAX - (criterion->word == 0) - rank;
}

static u64 set_keys(void *context, struct chunk chunk)
{
    const struct criterion *criterion = context;
    for (u64 i = chunk.first, since_trim = 0; i < chunk.last; i++) {
        criterion->rows[i].key = word_of(criterion, criterion->rows[i].value);
        paging_step(&criterion->paging, &since_trim, 0);
    }
    return 0;
}

const u32 *order_by_preference(ssjoin_query *query)
{
    const struct side *side = &query->sides[0];
    struct pool *pool = query_pool(query, side->count);
    struct keyed *both =
        store_allocate(&query->store, 2 * side->count, sizeof *both, &query->error);
    struct keyed *rows = both;
    query->call.preferred_rows = query->preferred_rows;
    for (u64 i = 0; both && i < side->count; i++)
        rows[i].value = (u32)i;
    for (u32 i = query->plan.preference_count; both && i-- > 0;) {
        struct criterion criterion = {query, &query->plan.preferences[i], side->preferred.items[i],
                                      .paging = query_paging(query, false)};
        criterion.word = criterion.column ? count_words(query, &criterion) : 1;
        criterion.paging.is_scattered = true;
        while (criterion.word-- > 0 && query_progress(query, "read")) {
            criterion.rows = rows;
            chunks_once(criterion.paging.trim ? NULL : pool, side->count, CHUNK_RECORDS, set_keys,
                        &criterion);
            rows = sort_keyed(pool, rows, rows == both ? both + side->count : both, side->count, 0,
                              32);
        }
    }
    u32 *order =
        both ? store_allocate(&query->store, side->count, sizeof *order, &query->error) : NULL;
    for (u64 i = 0; order && i < side->count; i++)
        order[i] = rows[i].value;
    store_release(&query->store, both);
    return query_ok(query) ? order : NULL;
}
