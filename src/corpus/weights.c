/* The weights of TF-IDF. The host takes the logarithms, so that they are the same for every device.
 * Frequencies are a corpus's own, or else pass through a vocabulary by their tokens' spellings. */
#include "base/chunks.h"
#include "corpus/spelling.h"
#include "corpus/steps.h"
#include "platform/memory.h"

#define CHUNK_IDS 4096

/* A builder's table of tokens on the host. */
struct listed_ids {
    const struct builder *builder;
    u64 count;
    u32 *names;  /* with a vocabulary */
    u32 *values; /* frequencies, and then weights */
    u8 *text;    /* with a vocabulary */
    u64 size;    /* of all three */
    u64 records; /* that have a token */
};

static struct listed_ids download(const struct builder *builder, struct buffer *frequencies)
{
    struct device *device = builder->device;
    const struct spellings *spellings = &builder->dictionary.spellings;
    bool spelled = builder->request->vocabulary != NULL;
    u64 count = spellings->table.mask + (u64)1;
    struct listed_ids ids = {builder, .size = 2 * count * sizeof(u32) + spellings->size + PADDING};
    ids.names = device_ok(device) ? pages_allocate(ids.size) : NULL;
    if (!ids.names) {
        error_no_memory(&device->error);
        return ids;
    }
    ids.values = ids.names + count;
    ids.text = (u8 *)(ids.values + count);
    buffer_read(device, frequencies, 0, frequencies ? count * sizeof(u32) : 0, ids.values);
    buffer_read(device, spellings->table.places, 0, spelled ? count * sizeof(u32) : 0, ids.names);
    buffer_read(device, spellings->text, 0, spelled ? spellings->size : 0, ids.text);
    ids.records = buffer_read32(device, builder->status, STATUS_FILLED);
    ids.count = device_ok(device) ? count : 0;
    return ids;
}

static struct excerpt spelling_of(const struct listed_ids *ids, u64 id, u8 room[3])
{
    u32 name = ids->names[id];
    struct grammar grammar = ids->builder->request->tokenization.grammar;
    if (!(name & SHORT_TOKEN))
        return (struct excerpt){ids->text + name, spelling_length(ids->text, name, grammar, NONE)};
    for (u32 i = 0; i < 3; i++)
        room[i] = (u8)(name >> 8 * i);
    return (struct excerpt){room, name >> 24 & 3};
}

static u64 weigh_chunk(void *context, struct chunk chunk)
{
    const struct listed_ids *ids = context;
    const struct vocabulary *vocabulary = ids->builder->request->vocabulary;
    for (u64 id = chunk.first; id < chunk.last; id++) {
        u8 room[3];
        if (vocabulary && ids->names[id])
            ids->values[id] = weight_for(
                vocabulary_frequency(vocabulary, spelling_of(ids, id, room)), vocabulary->records);
        else if (!vocabulary && ids->values[id])
            ids->values[id] = weight_for(ids->values[id], ids->records);
    }
    return 0;
}

struct buffer *weigh_ids(const struct builder *builder, struct buffer *frequencies)
{
    struct vocabulary *vocabulary = builder->request->vocabulary;
    struct listed_ids ids = download(builder, vocabulary ? NULL : frequencies);
    chunks_once(builder->device->pool, ids.count, CHUNK_IDS, weigh_chunk, &ids);
    struct buffer *weights = buffer_from(builder->device, ids.values, ids.count, sizeof(u32));
    pages_free(ids.names, ids.size);
    if (vocabulary)
        store_trim(vocabulary->store);
    return weights;
}

void enrol_tokens(const struct builder *builder, struct buffer *frequencies)
{
    struct device *device = builder->device;
    struct vocabulary *vocabulary = builder->request->vocabulary;
    struct listed_ids ids = download(builder, frequencies);
    size_t walked = 0;
    source_lock(builder->request->source);
    vocabulary->records += ids.records;
    for (u64 id = 0; id < ids.count && device_ok(device); id++) {
        u8 room[3];
        if (ids.values[id] == 0)
            continue;
        vocabulary_add(vocabulary, spelling_of(&ids, id, room), ids.values[id], &device->error);
        store_walked(vocabulary->store, &walked, KIB);
    }
    source_unlock(builder->request->source);
    pages_free(ids.names, ids.size);
}
