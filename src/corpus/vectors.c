#include "corpus/vectors.h"

#include "device/primitives.h"

struct vectors vectors_make(struct device *device, const struct corpus *corpus, u32 *bits)
{
    struct sets sets = corpus->sets;
    struct buffer *starts = words_new(device, sets.count + (u64)1);
    FOR_RANGE(device, count_distinct, 0, sets.count, set_weight(corpus), .sets = sets,
              .counts = starts);
    scan32(device, starts, sets.count);
    u32 count = buffer_read32(device, starts, sets.count);
    struct vectors vectors = {starts,
                              words_new(device, count),
                              words_new(device, count),
                              words_new(device, count),
                              buffer_new(device, sets.count, sizeof(struct amount)),
                              corpus->vectors.weights};
    struct buffer *longest = words_zeroed(device, 1);
    FOR_RANGE(device, write_vectors, 0, sets.count, set_weight(corpus), .sets = sets,
              .ranked = corpus->end_rank - FIRST_RANK, .vectors = vectors, .bits = longest);
    *bits = buffer_read32(device, longest, 0);
    buffer_free(device, &longest);
    return vectors;
}

void vectors_free(struct device *device, struct vectors *vectors)
{
    BUFFERS_FREE(device, &vectors->starts, &vectors->tokens, &vectors->counts, &vectors->tails,
                 &vectors->squares, &vectors->weights);
}
