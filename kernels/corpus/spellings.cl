/* How a token is found in a table of spellings.
 *
 * A hash picks the place; the place holds the position of the token's first occurrence, and the
 * text is compared, so a collision never changes an id. A token of up to three bytes is held in the
 * place itself. */
#include "corpus/lanes.cl"
#include "corpus/segments.cl"
#include "corpus/table.cl"

/* A CPU hashes so many tokens, and fetches their places, before it looks at any of those. */
#define TOKENS_AHEAD (GROUP == 1 ? 32U : 1U)
#define WORDS_AHEAD 128U
#define HASH_BLOCK (2 * LANE_BYTES)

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
    return eight_bytes(text, at) & ~0UL >> 8 * (8 - min(left, 8U));
}

/* The same for the first or second half of its next HASH_BLOCK bytes. */
INLINE ulong4 next_lanes(GLOBAL const u8 *text, u32 at, u32 left, u32 offset)
{
    return load_lanes(text + at + offset) & first_bytes((int)(min(left, HASH_BLOCK) - offset));
}

/* Each four bytes of a block are multiplied by one of these. */
__constant ulong4 hash_factors[2] = {(ulong4)(0x9E3779B1C2B2AE3DUL, 0x85EBCA77A7D4EB2FUL,
                                              0xD65667B1B8495AB5UL, 0xEF911C87C6A4A793UL),
                                     (ulong4)(0xBF58476DDCE4E5B9UL, 0x94D049BBF33111EBUL,
                                              0xFF51AFD7AD558CCDUL, 0xC4CEB9FF9A85EC53UL)};

#define WEIGH(bytes, factors)                                                                      \
    (((bytes)&UINT_MAX) * ((factors)&UINT_MAX) + ((bytes) >> 32) * ((factors) >> 32))

/* Of `left` bytes, up to a block. A CPU takes it whole, and so has no branch to guess. */
INLINE u64 weigh_block(GLOBAL const u8 *text, u32 at, u32 left)
{
#if GROUP == 1
    return add_lanes(WEIGH(next_lanes(text, at, left, 0), hash_factors[0]) +
                     WEIGH(next_lanes(text, at, left, LANE_BYTES), hash_factors[1]));
#else
    u64 sum = 0;
    ROLLED
    for (u32 i = 0; i < min(left, HASH_BLOCK); i += 8)
        sum += WEIGH(next_bytes(text, at + i, left - i), ((__constant u64 *)hash_factors)[i / 8]);
    return sum;
#endif
}

/* The same on every device. */
INLINE u64 hash_text(GLOBAL const u8 *text, u32 start, u32 length)
{
    u64 hash = length;
    ROLLED
    for (u32 i = 0; i < length; i += HASH_BLOCK) {
        hash = hash * 0x9E3779B97F4A7C15UL + weigh_block(text, start + i, length - i);
        hash ^= hash >> 32;
    }
    return hash;
}

INLINE bool same_text(GLOBAL const u8 *text, u32 start, u32 length, GLOBAL const u8 *others,
                      u32 other)
{
    u32 i = 0;
    ROLLED
#if GROUP == 1
    while (i < length && !has_bits((next_lanes(text, start + i, length - i, 0) ^
                                    next_lanes(others, other + i, length - i, 0)) |
                                   (next_lanes(text, start + i, length - i, LANE_BYTES) ^
                                    next_lanes(others, other + i, length - i, LANE_BYTES))))
        i += HASH_BLOCK;
#else
    while (i < length &&
           next_bytes(text, start + i, length - i) == next_bytes(others, other + i, length - i))
        i += 8;
#endif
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
    return scale_bits((u32)hash_text(text, start, length), table.mask + 1);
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

/* A CPU finds many words of a record at once. Shingle i runs from starts[i] up to the start of as
 * many words further on as it has. The list starts with `next` and `count` at 0. */
struct shingles {
    u32 *starts; /* has room for SHINGLE_STARTS */
    u32 next;
    u32 count;
};

/* In text that is split into words, no space follows another. */
#define SHINGLE_STARTS (GROUP == 1 ? WORDS_AHEAD + LANE_BYTES / 2 : 1)

/* Lists shingles from the word at `at`. None is short of words, or longer than LONG_WALK. */
INLINE void list_shingles(struct shingles *list, GLOBAL const u8 *text, u32 at, u32 words)
{
    u32 count = 1;
    u32 ends = 0;
    list->starts[0] = at;
    ROLLED
    for (u32 stop = at + LONG_WALK; !ends && count < WORDS_AHEAD && at + LANE_BYTES <= stop;
         at += LANE_BYTES) {
        ulong4 bytes = load_lanes(text + at);
        if (has_bits(bytes & FLAGS))
            ends = flag_bits(flag_equal(bytes, END_OF_RECORD));
        u32 spaces = flag_bits(flag_equal(bytes, ' ')) & (ends - 1) & ~ends;
        u32 *next = list->starts + count;
        count += popcount(spaces);
        do {
#pragma unroll
            for (u32 i = 0; i < 8; i++, spaces &= spaces - 1)
                *next++ = at + popcount(spaces ^ (spaces - 1));
        } while (spaces);
    }
    list->next = 0;
    list->count = count - min(count, words);
}

/* next_slot and spelling_length, for one slot after another. */
INLINE u32 next_start(const struct shingles *list, GLOBAL const u8 *text, u32 at,
                      struct grammar grammar)
{
    return GROUP == 1 && list->next < list->count ? list->starts[list->next]
                                                  : next_slot(text, at, grammar);
}

INLINE u32 next_length(struct shingles *list, GLOBAL const u8 *text, u32 at, struct grammar grammar,
                       u32 limit)
{
    if (GROUP == 1 && list->next == list->count && grammar.split == SPLIT_WORDS)
        list_shingles(list, text, at, grammar.length);
    if (GROUP == 1 && list->next < list->count)
        return list->starts[list->next++ + grammar.length] - at;
    return spelling_length(text, at, grammar, limit);
}

/* Leaves the long token at `start` to find_long_tokens, which writes its id to `index`. */
INLINE void defer_long(GLOBAL uint2 *deferred, GLOBAL u32 *status, u32 index, u32 start)
{
    deferred[atomic_inc(&status[STATUS_LONG_TOKENS])] = (uint2)(index, start);
}
