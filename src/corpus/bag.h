/* Distinct tokens on the host, numbered as they come, with a count for each. */
#ifndef SSJOIN_CORPUS_BAG_H
#define SSJOIN_CORPUS_BAG_H

#include "base/text.h"
#include "corpus/source.h"

#define KEYED_BYTES 7 /* a token of up to so many is its own key */

struct bag_token {
    u64 key; /* its bytes below its length, or else its hash; the same in every bag */
    u64 count;
    u32 at; /* of a longer one's bytes */
    u32 length;
};

/* Start it zeroed. Several threads may read it while none adds. */
struct bag {
    struct bag_token *tokens;
    size_t capacity;
    u32 count;
    u32 *places; /* a hash table of the tokens' numbers + 1 */
    size_t place_capacity;
    u32 shift; /* from a hash to a place */
    struct text bytes;
};

/* A token, ready to be looked up. */
struct spelled {
    u64 key;
    struct excerpt text;
};

/* Eight bytes can be read at `text.bytes`. */
static inline struct spelled spelled_as(struct excerpt text)
{
    u64 key;
    memcpy(&key, text.bytes, sizeof key);
    key = text.length <= KEYED_BYTES ? (key & ~(~(u64)0 << 8 * text.length)) | text.length << 56
                                     : hash_bytes(text.bytes, text.length, 0) | (u64)1 << 63;
    return (struct spelled){key, text};
}

static inline struct spelled bag_spelling(const struct bag *bag, u32 number)
{
    const struct bag_token *token = &bag->tokens[number];
    const void *bytes = token->length <= KEYED_BYTES ? (const void *)&token->key
                                                     : (const void *)(bag->bytes.bytes + token->at);
    return (struct spelled){token->key, {bytes, token->length}};
}

/* The token's place, or the free one where it belongs. */
static inline u32 *bag_place(const struct bag *bag, struct spelled token)
{
    u64 mask = ~(u64)0 >> bag->shift;
    for (u64 at = token.key * 0x9E3779B97F4A7C15U >> bag->shift;; at = (at + 1) & mask) {
        u32 *place = &bag->places[at];
        if (*place == 0)
            return place;
        const struct bag_token *other = &bag->tokens[*place - 1];
        if (other->key == token.key &&
            (token.text.length <= KEYED_BYTES ||
             (other->length == token.text.length &&
              !memcmp(bag->bytes.bytes + other->at, token.text.bytes, other->length))))
            return place;
    }
}

/* The token's number, or NONE. */
static inline u32 bag_find(const struct bag *bag, struct spelled token)
{
    return bag->count ? *bag_place(bag, token) - 1 : NONE;
}

/* Makes room for `count` tokens in all. */
bool bag_reserve(struct bag *bag, u64 count);

/* Empties it, and leaves room for a few. */
bool bag_clear(struct bag *bag);

/* Adds to the token's count. Returns its number, or NONE if memory ran out. */
static inline u32 bag_add(struct bag *bag, struct spelled token, u64 count)
{
    if ((!bag->shift || (u64)bag->count << 2 >> (64 - bag->shift)) &&
        !bag_reserve(bag, 2 * (u64)bag->count + 1))
        return NONE;
    u32 *place = bag_place(bag, token);
    if (*place) {
        bag->tokens[*place - 1].count += count;
        return *place - 1;
    }
    bag->tokens[bag->count] =
        (struct bag_token){token.key, count, (u32)bag->bytes.length, (u32)token.text.length};
    if (token.text.length > KEYED_BYTES) {
        text_add(&bag->bytes, token.text.bytes, token.text.length);
        if (bag->bytes.failed || bag->bytes.length > NONE)
            return NONE;
    }
    *place = ++bag->count;
    return bag->count - 1;
}

void bag_free(struct bag *bag);

#endif
