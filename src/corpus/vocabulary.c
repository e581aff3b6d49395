#include "corpus/vocabulary.h"

#include <math.h>

#include "measure/weighted.h"

#define FIRST_SIZE 4096
#define MAX_RECORDS ((u64)1 << 44) /* keeps a weight below 2^13 */

/* What comes before each token's bytes, unaligned. */
struct entry {
    u64 frequency;
    u64 length;
};

/* What comes before the entries in vocabulary_write's bytes. */
struct vocabulary_preface {
    u64 check;
    u64 records;
    u64 size;
};

/* The token whose entry starts at `bytes`. */
static struct excerpt token_at(const void *bytes, u64 *frequency)
{
    struct entry entry;
    memcpy(&entry, bytes, sizeof entry);
    *frequency = entry.frequency;
    return (struct excerpt){(const u8 *)bytes + sizeof entry, entry.length};
}

/* The token's place, or the free one where it belongs. *frequency is 0 for that. */
static u64 *find(const struct vocabulary *vocabulary, struct excerpt token, u64 *frequency)
{
    for (u64 at = hash_bytes(token.bytes, token.length, 0);; at++) {
        u64 *place = &vocabulary->places[at & (vocabulary->size - 1)];
        *frequency = 0;
        if (*place == 0)
            return place;
        struct excerpt other =
            token_at(vocabulary->entries.bytes + *place - sizeof(struct entry), frequency);
        if (other.length == token.length && !memcmp(other.bytes, token.bytes, token.length))
            return place;
    }
}

static bool grow(struct vocabulary *vocabulary, ssjoin_error *error)
{
    u64 size = max64(4 * vocabulary->size, FIRST_SIZE);
    u64 *places = store_allocate(vocabulary->store, size, sizeof *places, error);
    if (!places)
        return false;
    if (vocabulary->places)
        store_release(vocabulary->store, vocabulary->places);
    vocabulary->places = places;
    vocabulary->size = size;
    size_t walked = 0;
    for (u64 at = 0, frequency; at < vocabulary->entries.size;) {
        struct excerpt token = token_at(vocabulary->entries.bytes + at, &frequency);
        at += sizeof(struct entry);
        *find(vocabulary, token, &frequency) = at;
        at += token.length;
        store_walked(vocabulary->store, &walked, KIB);
    }
    return true;
}

bool vocabulary_add(struct vocabulary *vocabulary, struct excerpt token, u64 frequency,
                    ssjoin_error *error)
{
    struct area *entries = &vocabulary->entries;
    if (4 * vocabulary->tokens >= 3 * vocabulary->size && !grow(vocabulary, error))
        return false;
    struct entry entry = {0, token.length};
    u64 *place = find(vocabulary, token, &entry.frequency);
    if (*place == 0) {
        if (!area_reserve(vocabulary->store, entries, sizeof entry + token.length, error))
            return false;
        *place = entries->size + sizeof entry;
        memcpy(entries->bytes + *place, token.bytes, token.length);
        entries->size = *place + token.length;
        vocabulary->tokens++;
    }
    entry.frequency += frequency;
    memcpy(entries->bytes + *place - sizeof entry, &entry, sizeof entry);
    return true;
}

u64 vocabulary_frequency(const struct vocabulary *vocabulary, struct excerpt token)
{
    u64 frequency = 0;
    if (vocabulary->size)
        find(vocabulary, token, &frequency);
    return frequency;
}

u32 weight_for(u64 frequency, u64 records)
{
    double ratio = (double)(1 + records) / (double)(1 + min64(frequency, records));
    return (u32)nearbyint(WEIGHT_UNIT * (log(ratio) + 1));
}

static u64 check_of(struct grammar grammar, u64 records, struct excerpt entries)
{
    u64 seed = hash_bytes(SSJOIN_VERSION, sizeof SSJOIN_VERSION, records);
    return hash_bytes(entries.bytes, entries.length, hash_bytes(&grammar, sizeof grammar, seed));
}

void vocabulary_write(const struct vocabulary *vocabulary, struct grammar grammar, struct text *out)
{
    struct excerpt entries = {(const u8 *)vocabulary->entries.bytes, vocabulary->entries.size};
    struct vocabulary_preface preface = {check_of(grammar, vocabulary->records, entries),
                                         vocabulary->records, entries.length};
    text_add(out, &preface, sizeof preface);
    if (entries.length)
        text_add(out, entries.bytes, entries.length);
}

static bool read_one(struct vocabulary *vocabulary, struct grammar grammar, struct excerpt *bytes,
                     ssjoin_error *error)
{
    struct vocabulary_preface preface;
    struct excerpt entries;
    if (!excerpt_take(bytes, sizeof preface, &entries))
        return false;
    memcpy(&preface, entries.bytes, sizeof preface);
    if (!excerpt_take(bytes, preface.size, &entries) ||
        preface.check != check_of(grammar, preface.records, entries) ||
        preface.records > MAX_RECORDS - vocabulary->records)
        return false;
    vocabulary->records += preface.records;
    for (struct excerpt token; entries.length;) {
        u64 frequency;
        if (!excerpt_take(&entries, sizeof(struct entry), &token) ||
            !excerpt_take(&entries, token_at(token.bytes, &frequency).length, &token) ||
            !vocabulary_add(vocabulary, token, frequency, error))
            return false;
    }
    return true;
}

bool vocabulary_read(struct vocabulary *vocabulary, struct grammar grammar, struct excerpt bytes,
                     ssjoin_error *error)
{
    while (bytes.length)
        if (!read_one(vocabulary, grammar, &bytes, error))
            return error_misuse(error, "the frequencies are damaged, or were counted with other "
                                       "tokens or by another version of libssjoin");
    return true;
}

void vocabulary_free(struct vocabulary *vocabulary)
{
    area_free(vocabulary->store, &vocabulary->entries);
}
