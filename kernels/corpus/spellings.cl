/* How a token is found in a table of spellings.
 *
 * A hash picks the place; the place holds the position of the token's first occurrence, and the
 * text is compared, so a collision never changes an id. A token of up to three bytes is held in the
 * place itself. */
#include "corpus/segments.cl"
#include "corpus/spelling.h"
#include "corpus/table.cl"

/* A CPU hashes so many tokens, and fetches their places, before it looks at any of those. */
#define TOKENS_AHEAD (GROUP == 1 ? 32U : 1U)

INLINE u32 short_key(u32 bytes, u32 length)
{
    return SHORT_TOKEN | length << 24 | bytes;
}

INLINE u32 short_place(u32 key, u32 mask)
{
    return scale_bits(key * 0x9E3779B1U, mask + 1);
}

/* The next eight of a token's bytes, or the `left` that it still has. */
INLINE u64 next_bytes(GLOBAL const u8 *text, u32 at, u32 left)
{
    return eight_bytes(text, at) << 8 * (8 - min(left, 8U));
}

INLINE u64 hash_text(GLOBAL const u8 *text, u32 start, u32 length)
{
    u64 hash = length;
    ROLLED
    for (u32 i = 0; i < length; i += 8) {
        hash = (hash ^ next_bytes(text, start + i, length - i)) * 0x9E3779B97F4A7C15UL;
        hash ^= hash >> 32;
    }
    return hash;
}

INLINE bool same_text(GLOBAL const u8 *text, u32 start, u32 length, GLOBAL const u8 *others,
                      u32 other)
{
    u32 i = 0;
    ROLLED
    while (i < length &&
           next_bytes(text, start + i, length - i) == next_bytes(others, other + i, length - i))
        i += 8;
    return i >= length;
}

/* Each find_ returns a token's id, or NONE if the table is full or, unless `insert`, lacks it. */
INLINE u32 find_short(struct table table, u32 key, bool insert)
{
    u32 place = short_place(key, table.mask);
    for (u32 step = 1; step <= table.probes; place = (place + step++) & table.mask) {
        u32 holder = insert ? claim(&table.places[place], key) : table.places[place];
        if (holder == key)
            return place;
        if (holder == 0)
            break;
    }
    return NONE;
}

/* For a token of more than three bytes. To be inserted, it must lie in the spellings' own text. */
INLINE u32 find_from(struct spellings known, u32 place, GLOBAL const u8 *text, u32 start,
                     u32 length, bool insert)
{
    struct table table = known.table;
    for (u32 step = 1; step <= table.probes; place = (place + step++) & table.mask) {
        u32 other = insert ? claim(&table.places[place], start) : table.places[place];
        if (insert && other == start)
            return place;
        if (other == 0)
            break;
        if (other & SHORT_TOKEN || !same_text(text, start, length, known.text, other))
            continue;
        if (insert && start < other)
            atomic_min(&table.places[place], start);
        return place;
    }
    return NONE;
}

INLINE u32 first_place(struct table table, GLOBAL const u8 *text, u32 start, u32 length)
{
    return mix_bits((u32)hash_text(text, start, length)) & table.mask;
}

INLINE u32 find_text(struct spellings known, GLOBAL const u8 *text, u32 start, u32 length,
                     bool insert)
{
    if (length > 3)
        return find_from(known, first_place(known.table, text, start, length), text, start, length,
                         insert);
    u32 bytes = (u32)eight_bytes(text, start) & ((1U << 8 * length) - 1);
    return find_short(known.table, short_key(bytes, length), insert);
}

/* The first place from `at` on that has a token slot. There must be one. */
INLINE u32 next_slot(GLOBAL const u8 *text, u32 at, struct grammar grammar)
{
    if (grammar.split == SPLIT_GRAMS) {
        while (is_continuation(text[at]) || text[at] == END_OF_RECORD)
            at++;
        return at;
    }
    u64 starts = 0;
    ROLLED
    for (; !starts; at += 8)
        starts = bytes_equal(eight_bytes(text, at - 1), ' ') &
                 ~bytes_equal(eight_bytes(text, at), END_OF_RECORD);
    return at - 8 + bytes_before(starts);
}

/* Where the digits of the word at `at` start, after a plus and leading zeros; NONE if it is no
 * unsigned 64-bit integer. Among very many zeros it gives up, and returns `at`: a long token. */
INLINE u32 integer_start(GLOBAL const u8 *text, u32 at)
{
    u32 word = at;
    if (text[at] == '+' && text[at + 1] != ' ')
        at++;
    for (; text[at] == '0' && text[at + 1] != ' '; at++)
        if (at - word > LONG_WALK)
            return word;
    u64 value = 0;
    for (u32 i = at; text[i] != ' '; i++) {
        u32 digit = (u32)text[i] - '0';
        if (digit > 9 || value > ULONG_MAX / 10 || value * 10 + digit < digit)
            return NONE;
        value = value * 10 + digit;
    }
    return at;
}

/* NONE for a long token. */
INLINE u32 token_length(GLOBAL const u8 *text, u32 at, struct grammar grammar)
{
    return spelling_length(text, at, grammar, LONG_WALK);
}

/* spelling_length for one slot after another. *end starts at 0, and is where the last shingle
 * ended: a CPU's next needs only one more word. */
INLINE u32 next_length(GLOBAL const u8 *text, u32 at, struct grammar grammar, u32 limit, u32 *end)
{
    if (GROUP > 1 || grammar.split != SPLIT_WORDS)
        return spelling_length(text, at, grammar, limit);
    bool goes_on = at < *end && text[*end] != END_OF_RECORD;
    u32 known = goes_on ? *end - at : 0;
    u32 more = shingle_length(text, at + known, goes_on ? 1 : grammar.length, limit - known);
    *end = more && more != NONE && text[at + known + more - 1] == ' ' ? at + known + more : 0;
    return more == NONE ? NONE : known + more;
}

/* Leaves the long token at `start` to find_long_tokens, which writes its id to `index`. */
INLINE void defer_long(GLOBAL uint2 *deferred, GLOBAL u32 *status, u32 index, u32 start)
{
    deferred[atomic_inc(&status[STATUS_LONG_TOKENS])] = (uint2)(index, start);
}
