#include "kernels/rig.h"

#include "api/request.h"

void rig_start(struct rig *rig)
{
    ssjoin_input input = corpus_input(&rig->corpus);
    rig->records = rig->corpus.records.count;
    rig->options.struct_size = sizeof rig->options;
    pthread_mutex_init(&rig->job.lock, NULL);
    assert_true(read_options(&rig->job, &rig->options, false));
    assert_true(read_inputs(&rig->job, &input, NULL, NULL));
    rig->worker = (struct worker){.job = &rig->job, .device = rig->device};
    rig->unit.sides[0] = (struct records){NULL, 0, rig->second_side};
    rig->unit.sides[1] = (struct records){NULL, rig->second_side, rig->records - rig->second_side};
    rig->p = pipeline_start(&rig->worker, &rig->unit);
}

void rig_stop(struct rig *rig)
{
    device_reset(rig->device, true);
    assert_device_ok(rig->device);
    pthread_mutex_destroy(&rig->job.lock);
    corpus_free(&rig->corpus);
}

void with_random_rigs(struct device *device, void (*check)(struct rig *rig))
{
    u32 rows = device->tuning.tile_rows;
    u32 counts[] = {rows + 1, 1, 2, rows - 1, rows, 2 * rows + 100};
    u64 seed = 1;
    for (u32 round = 0; round < scaled(device, 36, 2); round++) {
        struct rig rig = {.device = device, .seed = round};
        u32 count = counts[round % COUNT_OF(counts)];
        u32 max_words = count == 2 ? 2 * device->tuning.long_record : scaled(device, 12, 4);
        rig.options = random_options(&seed, false, rig.threshold);
        rig.corpus =
            random_corpus(&seed, (struct recipe){count, max_words, 10U << round % 7, 0,
                                                 rig.options.tokens == SSJOIN_TOKENS_INTS});
        rig.second_side = round % 5 == 3 ? count - count / 3 : count;
        rig_start(&rig);
        check(&rig);
        rig_stop(&rig);
    }
}
