#include "kernels/rig.h"

#include "api/request.h"

void rig_start(struct rig *rig)
{
    ssjoin_input input = texts_input(&rig->texts);
    ssjoin_error error = {0};
    rig->records = rig->texts.records.count;
    rig->options.struct_size = sizeof rig->options;
    assert_true(read_options(&rig->question, &rig->options, false, &error));
    assert_true(read_inputs(&rig->source, &input, NULL, 0, NULL, &error));
    rig->request = (struct corpus_request){
        &rig->source, {NULL, 0, rig->records}, rig->question.tokenization, .with_members = true};
    rig->builder = builder_start(rig->device, &rig->request);
}

void rig_stop(struct rig *rig)
{
    device_reset(rig->device, true);
    assert_device_ok(rig->device);
    texts_free(&rig->texts);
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
        do
            rig.options = random_options(&seed, false, rig.threshold);
        while (rig.options.measure >= SSJOIN_TFIDF || rig.threshold[0] == '0');
        rig.texts = random_texts(&seed, (struct recipe){count, max_words, 10U << round % 7, 0,
                                                        rig.options.tokens == SSJOIN_TOKENS_INTS});
        rig_start(&rig);
        check(&rig);
        rig_stop(&rig);
    }
}
