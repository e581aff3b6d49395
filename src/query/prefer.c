/* A value is cut into 32-bit words that sort as it does, and the rows are sorted by each word of
 * each preference, from the last to the first. */
#include "query/prefer.h"

#include "base/decimal.h"
#include "base/sort.h"

#define WORD_DIGITS 9
#define ZERO_RANK (1U << 30)
#define ONE_RANK (1U << 28) /* a number's distance from that, less its power of ten */
#define QUOTED_BYTES 80

struct ranking {
    const ssjoin_query *query;
    const struct preference *preference;
    const struct query_column *column; /* NULL for the fullest */
    bool has_numbers;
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

static bool has_shape(struct span text, const char *shape)
{
    for (size_t i = 0; shape[i]; i++)
        if (i == text.size || (shape[i] == '0' ? text.bytes[i] < '0' || text.bytes[i] > '9'
                                               : text.bytes[i] != shape[i]))
            return false;
    return true;
}

/* Not 04/03/2020, 1,200 or $5, whose bytes are in another order than their values. */
static bool sorts_as_text(struct span text)
{
    bool has_digit = false;
    for (size_t i = 0; i < text.size; i++)
        has_digit |= text.bytes[i] >= '0' && text.bytes[i] <= '9';
    bool is_code = (text.bytes[0] | ' ') >= 'a' && (text.bytes[0] | ' ') <= 'z' &&
                   !memchr(text.bytes, ' ', text.size);
    return !has_digit || is_code || has_shape(text, "0000-00") || has_shape(text, "00:00");
}

/* Finds whether the column has numbers, and returns the words of its longest value. */
static size_t count_words(ssjoin_query *query, struct ranking *ranking)
{
    size_t longest = 0;
    bool is_first = true;
    for (u64 row = 0, since_trim = 0; row < query->sides[0].count; row++) {
        struct span value = value_at(query, ranking->column, row);
        struct decimal number;
        paging_step(&ranking->paging, &since_trim, value.size);
        if (value.size == 0)
            continue;
        bool is_number = decimal_read(value, &number);
        ranking->has_numbers = is_first ? is_number : ranking->has_numbers;
        is_first = false;
        if (is_number != ranking->has_numbers || !(is_number || sorts_as_text(value)))
            return refuse_record(
                SSJOIN_ERROR_INPUT, 0, row, &query->error,
                "%s cannot order '%.*s': the column '%s' must have only plain numbers, "
                "only dates such as 2020-03-04, or only words",
                SPELLED(&query->plan.arguments, OPTION_PREFER),
                (int)min64(value.size, QUOTED_BYTES), value.bytes, ranking->column->name);
        longest = max64(longest, is_number ? divide_up(decimal_digits(&number), WORD_DIGITS)
                                           : divide_up(value.size, sizeof(u32)));
    }
    return 1 + longest;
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

static u32 word_of(const struct ranking *ranking, u32 row)
{
    const struct column_list every = ranking->query->sides[0].every;
    u32 rank = 0;
    if (!ranking->column) {
        for (u32 i = 0; i < every.count; i++)
            rank += value_at(ranking->query, every.items[i], row).size == 0;
        return rank;
    }
    struct span value = value_at(ranking->query, ranking->column, row);
    if (value.size == 0)
        return UINT32_MAX;
    rank = (ranking->has_numbers ? number_word : text_word)(value, ranking->word);
    return ranking->preference->is_lowest ? rank : UINT32_MAX - (ranking->word == 0) - rank;
}

static u64 set_keys(void *context, struct chunk chunk)
{
    const struct ranking *ranking = context;
    for (u64 i = chunk.first, since_trim = 0; i < chunk.last; i++) {
        ranking->rows[i].key = word_of(ranking, ranking->rows[i].value);
        paging_step(&ranking->paging, &since_trim, 0);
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
    for (u64 i = 0; both && i < side->count; i++)
        rows[i].value = (u32)i;
    for (u32 i = query->plan.preference_count; both && i-- > 0;) {
        struct ranking ranking = {query, &query->plan.preferences[i], side->preferred.items[i],
                                  .paging = query_paging(query, false)};
        ranking.word = ranking.column ? count_words(query, &ranking) : 1;
        ranking.paging.is_scattered = true;
        while (ranking.word-- > 0 && query_progress(query, "read")) {
            ranking.rows = rows;
            chunks_once(ranking.paging.trim ? NULL : pool, side->count, CHUNK_RECORDS, set_keys,
                        &ranking);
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
