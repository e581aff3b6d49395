#include "link/identifiers.h"

#define SAMPLED_ROWS 1024U
#define LEAST_CODES 32U /* fewer may well differ by chance */
#define LEAST_COUNTED 3U
#define MOST_GAPS 16U    /* numbers in a counter's range, for each row */
#define MOST_PATTERNS 4U /* of the letters around a counter's numbers */
#define LEAST_PHONE_DIGITS 7U
#define LEAST_BARE_DIGITS 10U
#define MOST_PHONE_DIGITS 15U

struct code_sample {
    u64 values;
    u64 bytes;
    u64 digits;
    u64 lengths[2]; /* the least and the most */
    u64 numbers[2]; /* likewise, of what the digits spell */
    u64 patterns;   /* a bit for the hash of each value without its digits */
    u64 contacts;
    bool has_space;
};

bool is_email_address(struct excerpt value)
{
    const u8 *at = value.length ? memchr(value.bytes, '@', value.length) : NULL;
    return at && at > value.bytes && memchr(at, '.', (size_t)(value.bytes + value.length - at));
}

/* Bare digits could be any code. To take a code for a phone number only leaves duplicates apart. */
static bool is_phone_number(struct excerpt value)
{
    u64 digits = 0;
    u64 points = 0;
    for (const u8 *at = value.bytes; at < value.bytes + value.length; at++) {
        if (!is_digit(*at) && (!*at || !strchr("+()-./ ", *at)))
            return false;
        digits += is_digit(*at);
        points += *at == '.';
    }
    return digits >= LEAST_PHONE_DIGITS && digits <= MOST_PHONE_DIGITS && points != 1 &&
           (digits < value.length || value.bytes[0] == '0' || digits >= LEAST_BARE_DIGITS);
}

static void add_code(struct code_sample *sample, struct excerpt value)
{
    u64 number = 0;
    u64 pattern = 0;
    for (const u8 *at = value.bytes; at < value.bytes + value.length; at++) {
        sample->digits += is_digit(*at);
        sample->has_space |= *at == ' ';
        number = is_digit(*at) ? 10 * number + *at - '0' : number;
        pattern = is_digit(*at) ? pattern : mix64(pattern + *at);
    }
    sample->patterns |= (u64)1 << pattern % 64;
    sample->contacts += is_email_address(value) || is_phone_number(value);
    sample->values++;
    sample->bytes += value.length;
    sample->lengths[0] = min64(sample->lengths[0], value.length);
    sample->lengths[1] = max64(sample->lengths[1], value.length);
    sample->numbers[0] = min64(sample->numbers[0], number);
    sample->numbers[1] = max64(sample->numbers[1], number);
}

/* A sample would miss the few values that duplicates share. */
static bool is_unique(const struct link_task *task, const ssjoin_column *field, u64 rows)
{
    u64 size = 2 * rows;
    u64 *hashes = link_array(task, size, sizeof *hashes);
    bool unique = hashes;
    for (u64 row = 0; unique && row < rows; row++) {
        struct excerpt value = column_excerpt(field, row);
        u64 hash = hash_bytes(value.bytes, value.length, 0) | 1;
        u64 slot = high_product(hash, size);
        while (hashes[slot] && hashes[slot] != hash)
            slot = slot + 1 < size ? slot + 1 : 0;
        unique = value.length && !hashes[slot];
        hashes[slot] = hash;
    }
    store_release(task->store, hashes);
    return unique;
}

enum identifier find_identifier(const struct link_task *task, const ssjoin_column *field, u64 rows)
{
    struct code_sample sample = {.lengths = {UINT64_MAX}, .numbers = {UINT64_MAX}};
    for (u64 i = 0, count = min64(rows, SAMPLED_ROWS); i < count; i++)
        add_code(&sample, column_excerpt(field, i * rows / count));
    u64 range = sample.numbers[1] - sample.numbers[0];
    bool has_digits = 3 * sample.digits >= sample.bytes;
    bool is_even = sample.lengths[0] == sample.lengths[1] && !sample.has_space;
    /* A few numbers, such as ages, must have no gap at all. */
    bool is_counter = sample.digits >= sample.values && !sample.has_space &&
                      bit_count(sample.patterns) <= MOST_PATTERNS && range > 0 &&
                      range < (rows < LEAST_CODES ? rows : MOST_GAPS * rows);
    bool may_be =
        is_counter ? rows >= LEAST_COUNTED : (has_digits || is_even) && rows >= LEAST_CODES;
    return !may_be || !is_unique(task, field, rows) ? NO_IDENTIFIER
           : is_counter                             ? COUNTER
           : 2 * sample.contacts < sample.values    ? UNIQUE_CODES
                                                    : UNIQUE_CONTACTS;
}
