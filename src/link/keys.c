#include "link/keys.h"

#define PAIRED 6U     /* the rarest common words or trigrams, whose pairs are keys */
#define MAX_WORDS 64U /* that are looked up at a time */
#define FEW_WORDS 4U  /* with fewer, a typo or two may leave no pair of them */
#define SEEN_SLOTS 512U

/* The rarest so far, by rising count. */
struct rarest {
    u32 size;
    struct {
        u32 count;
        u64 hash;
    } at[PAIRED + 1];
};

static void offer(struct rarest *rarest, u32 count, u64 hash)
{
    if (rarest->size == PAIRED && count >= rarest->at[PAIRED - 1].count)
        return;
    for (u32 i = 0; i < rarest->size; i++)
        if (rarest->at[i].hash == hash)
            return;
    u32 place = rarest->size;
    for (; place > 0 && rarest->at[place - 1].count > count; place--)
        rarest->at[place] = rarest->at[place - 1];
    rarest->at[place].count = count;
    rarest->at[place].hash = hash;
    rarest->size += rarest->size < PAIRED;
}

struct making {
    const struct link_frequencies *frequencies;
    struct record_keys *keys;
    u64 salt;
    u64 rare; /* in the whole input */
    u32 word_count;
    struct rarest words;
    struct rarest trigrams;
    u8 seen[SEEN_SLOTS]; /* a hash table of places in `keys`, from 1 */
};

static void add_key(struct making *m, u64 hash)
{
    struct record_keys *keys = m->keys;
    hash = mix64(hash + m->salt);
    u32 slot = hash % SEEN_SLOTS;
    for (; m->seen[slot]; slot = (slot + 1) % SEEN_SLOTS)
        if (keys->hashes[m->seen[slot] - 1] == hash)
            return;
    keys->hashes[keys->count++] = hash;
    m->seen[slot] = (u8)keys->count;
}

/* Leaves room for the pairs and the last few keys. A token that occurs once finds nothing. */
static void add_token(struct making *m, u32 count, u64 hash)
{
    if (count > 1 && m->keys->count < MAX_KEYS - PAIRED * PAIRED - 2 * PAIRED)
        add_key(m, hash);
}

static void add_words(struct making *m, const u64 *hashes, u32 count)
{
    for (u32 i = 0; i < count; i++)
        __builtin_prefetch(counter_of(m->frequencies, hashes[i]));
    for (u32 i = 0; i < count; i++) {
        u32 frequency = *counter_of(m->frequencies, hashes[i]);
        if (frequency <= m->rare)
            add_token(m, frequency, hashes[i]);
        else
            offer(&m->words, frequency, hashes[i]);
    }
    m->word_count += count;
}

/* Takes the words and the rare trigrams. Returns a hash of all the words, in any order. */
static u64 read_tokens(struct making *m, const u8 *at, u32 columns)
{
    const u32 *counts = m->frequencies->trigrams;
    u64 hashes[MAX_WORDS];
    u64 all = 0;
    u32 count = 0;
    for (; columns > 0; columns--) {
        struct tokens t = tokens_of(at);
        while (next_token(&t)) {
            if (counts[t.trigram] <= m->rare)
                add_token(m, counts[t.trigram], t.trigram);
            hashes[count] = t.word;
            all += t.is_word ? t.word : 0;
            count += t.is_word;
            if (count == MAX_WORDS) {
                add_words(m, hashes, count);
                count = 0;
            }
        }
        at = t.at + 1;
    }
    add_words(m, hashes, count);
    return all;
}

static void offer_trigrams(struct making *m, const u8 *at, u32 columns)
{
    const u32 *counts = m->frequencies->trigrams;
    for (; columns > 0; columns--) {
        struct tokens t = tokens_of(at);
        while (next_token(&t))
            if (counts[t.trigram] > m->rare)
                offer(&m->trigrams, counts[t.trigram], mix64(t.trigram));
        at = t.at + 1;
    }
}

static void add_pairs(struct making *m, const struct rarest *rarest)
{
    for (u32 i = 0; i < rarest->size; i++)
        for (u32 j = 0; j < i; j++)
            add_key(m, rarest->at[i].hash + rarest->at[j].hash);
}

void make_keys(const struct key_maker *maker, u32 record, u32 pass, struct record_keys *keys)
{
    const struct link_records *records = maker->records;
    u32 block = block_in_pass(records->task->source, pass, record);
    keys->count = 0;
    if (block == NONE)
        return;
    u64 size = maker->block_sizes[(u64)block * pass_count(records->task->source) + pass];
    struct making m = {maker->frequencies, keys, mix64((u64)pass << 32 | block),
                       .rare = (u64)maker->rare * records->count / size};
    /* A small block is compared whole. */
    if (size <= maker->rare)
        add_key(&m, TRIGRAMS);
    add_key(&m, read_tokens(&m, values_of(records, record), records->columns.count));
    if (m.word_count < FEW_WORDS)
        offer_trigrams(&m, values_of(records, record), records->columns.count);
    add_pairs(&m, &m.words);
    add_pairs(&m, &m.trigrams);
    for (u32 i = 0; m.word_count < FEW_WORDS && i < m.words.size; i++)
        add_key(&m, m.words.at[i].hash);
}
