#include "search/invert.h"

#include "device/primitives.h"
#include "search/prefix_index.h"

/* The most postings of a set that leave a sum of 16 bits exact, or with weights, precise enough. */
#define NARROW_COUNTS 32767
#define NARROW_WEIGHTS 4096

#define MASK_DENSITY 32
#define DOUBLED_DENSITY 4   /* one in 32 sets has a token twice if one in 4 has it */
#define SET_PROFILE_BITS 12 /* in the mean */
#define MOST_SPLIT 4096
#define MASK_BYTES (16 * sizeof(u16))

static struct buffer *order_by_norm(struct device *device, struct sets sets, struct vectors vectors)
{
    struct buffer *keys = words_new(device, sets.count);
    struct buffer *order = NULL;
    FOR_ITEMS(device, list_norms, sets.count, .squares = vectors.squares, .keys = keys);
    sort_by_key(device, &keys, &order, sets.count, 31);
    buffer_free(device, &keys);
    order_by_block(device, sets, &order);
    return order;
}

/* Fills `starts`, `positions` and `places`, and returns how many postings there are. */
static u32 list_by_token(struct device *device, struct sets sets, struct buffer **counts,
                         struct postings *postings)
{
    scan32(device, *counts, sets.count);
    u32 count = buffer_read32(device, *counts, sets.count);
    struct buffer *keys = words_new(device, count);
    postings->positions = words_new(device, count);
    FOR_ITEMS(device, list_postings, count, .sets = sets, .order = postings->sets,
              .starts = *counts, .keys = keys, .positions = postings->positions);
    buffer_free(device, counts);
    if (count)
        sort_by_key(device, &keys, &postings->positions, count, bit_length(postings->tokens));
    postings->starts = words_new(device, postings->tokens + (u64)1);
    FOR_ITEMS(device, find_starts, postings->tokens + (u64)1, .keys = keys, .count = count,
              .starts = postings->starts);
    buffer_free(device, &keys);
    postings->places = padded_new(device, count / 2, 1);
    words_fill(device, postings->places, count / 2, count / 2 + PADDING, 0);
    return count;
}

/* A CPU adds a whole mask in the time of one posting for each MASK_DENSITY sets. */
static u32 count_masked(const struct device *device, const struct postings *postings,
                        const u32 *starts, u32 most)
{
    u64 lists = 0;
    u64 bytes = (u64)postings->panels * device->tuning.stretches * MASK_BYTES; /* of a token */
    for (u32 i = 0; i < most && !postings->wide; i++)
        lists += (u64)(starts[i + 1] - starts[i]) * MASK_DENSITY > postings->count;
    /* They take no more room than the postings did while they were sorted. */
    return (u32)min64(lists,
                      min64(starts[most] * 4 * sizeof(u32), device->limits.max_allocation) / bytes);
}

/* More tokens than a profile has bits may be skipped, while few of those are set. */
static u32 count_skipped(const struct postings *postings, const u32 *starts, u32 most)
{
    u32 lists = (u32)min64(most, PROFILE_BITS);
    while (lists < most &&
           starts[most] - starts[most - lists - 1] <= (u64)postings->count * SET_PROFILE_BITS)
        lists++;
    return lists;
}

/* Chooses the tokens that a CPU treats apart. */
static void choose_split(struct device *device, struct postings *postings, bool weighted)
{
    u32 starts[MOST_SPLIT + 1] = {0};
    u32 most = (u32)min64(postings->tokens - postings->first_listed, MOST_SPLIT);
    postings->first_masked = postings->first_skipped = postings->tokens;
    postings->first_doubled = postings->first_split = postings->tokens;
    if (device->tuning.group > 1)
        return;
    buffer_read(device, postings->starts, (postings->tokens - most) * sizeof(u32),
                (most + 1) * sizeof(u32), starts);
    u32 masked = count_masked(device, postings, starts, most);
    u32 skipped = count_skipped(postings, starts, most);
    u64 split = max64(masked, skipped);
    postings->first_masked -= masked;
    postings->first_skipped -= skipped;
    for (u32 i = most - skipped; i < most && weighted; i++)
        postings->first_doubled -=
            (u64)(starts[i + 1] - starts[i]) * DOUBLED_DENSITY > postings->count;
    postings->first_split -= (u32)split;
    postings->masks =
        buffer_new(device, (u64)masked * postings->panels * device->tuning.stretches, MASK_BYTES);
    postings->repeat_ends = words_new(device, 2 * split * postings->panels);
}

struct postings postings_make(struct device *device, const struct corpus *corpus,
                              struct vectors vectors)
{
    struct sets sets = corpus->sets;
    u32 narrow = vectors.weights ? NARROW_WEIGHTS : NARROW_COUNTS;
    struct postings postings = {.sets = order_by_norm(device, sets, vectors),
                                .profiles = buffer_new(device, sets.count, sizeof(struct profile)),
                                .count = sets.count,
                                .tokens = corpus->end_rank - FIRST_RANK,
                                .wide = corpus->largest > (device->overrides.tiny ? 40 : narrow),
                                .largest = corpus->largest};
    struct buffer *counts = words_new(device, sets.count + (u64)1);
    FOR_ITEMS(device, count_postings, sets.count, .sets = sets, .order = postings.sets,
              .counts = counts);
    u32 count = list_by_token(device, sets, &counts, &postings);

    const struct tuning *tuning = &device->tuning;
    postings.panels =
        (u32)divide_up(sets.count, 2 * tuning->stretches * tuning->stretch_words >> postings.wide);
    u64 stretches = (u64)postings.panels * tuning->stretches;
    /* The directory is no larger than the postings. Tokens that it leaves out have few. */
    u32 listed = (u32)min64(postings.tokens, count / (postings.panels + 1));
    postings.first_listed = postings.tokens - listed;
    postings.directory = words_new(device, listed * (postings.panels + (u64)1));
    postings.stretch_norms = buffer_new(device, stretches, 2 * sizeof(float));
    postings.panel_norms = buffer_new(device, postings.panels, 2 * sizeof(float));
    choose_split(device, &postings, vectors.weights != NULL);
    FOR_ITEMS(device, describe_positions, sets.count, .vectors = vectors, .postings = postings);
    FOR_ITEMS(device, measure_stretches, stretches, .postings = postings);
    FOR_ITEMS(device, measure_panels, postings.panels, .postings = postings);
    FOR_ITEMS(device, place_postings, count, .postings = postings);
    FOR_ITEMS(device, fill_directory, listed * (postings.panels + (u64)1), .postings = postings);
    return postings;
}

void postings_free(struct device *device, struct postings *postings)
{
    BUFFERS_FREE(device, &postings->sets, &postings->profiles, &postings->stretch_norms,
                 &postings->panel_norms, &postings->starts, &postings->positions, &postings->places,
                 &postings->directory, &postings->masks, &postings->repeat_ends);
}
