/* Finds the copies, and then each original's nearest originals in the other input. */
#include "corpus/blocks.h"
#include "exec/ask.h"
#include "link/steps.h"
#include "measure/threshold.h"

static bool find_copies(struct linking *linking, struct pool *pool)
{
    struct answer *base = &linking->base;
    struct source texts = *base->source;
    if (!number_copies(&texts, fold_variant(&base->question->options), base->store, pool,
                       base->monitor))
        return false;
    u32 *originals = linking->originals = texts.blocks;
    u32 *after_latest = answer_array(base, texts.block_count, sizeof(u32));
    linking->next_copy = answer_array(base, texts.records, sizeof(u32));
    for (u32 record = 0; monitor_ok(base->monitor) && record < texts.records; record++) {
        if (originals[record] == NONE)
            continue;
        u32 row = row_of(&texts, record);
        u32 after = after_latest[originals[record]];
        after_latest[originals[record]] = record + 1;
        originals[record] = row;
        if (after > record - row) {
            linking->next_copy[after - 1] = row;
            originals[record] = originals[after - 1];
        }
    }
    store_release(base->store, after_latest);
    return monitor_ok(base->monitor);
}

/* One of the two searches. */
struct direction {
    struct linking *linking;
    u32 side; /* of the queries */
    u64 row;  /* whose neighbours are coming */
    u32 found;
};

static int keep_neighbours(void *user, const ssjoin_batch *batch)
{
    struct direction *d = user;
    for (size_t i = 0; i < batch->count; i++) {
        d->found = batch->left[i] == d->row ? d->found : 0;
        d->row = batch->left[i];
        nearest_to(d->linking, d->side, (u32)d->row)[d->found++] =
            (struct candidate){.similarity = batch->similarity[i], .row = (u32)batch->right[i]};
    }
    return 0;
}

/* The inputs with `side` first, and with only the originals in a block. */
static struct source originals_from(struct linking *linking, u32 side)
{
    const struct source *whole = linking->base.source;
    struct source source = *whole;
    source.inputs[0] = whole->inputs[side];
    source.inputs[1] = whole->inputs[!side];
    source.right_rows = NULL;
    source.blocks = answer_array(&linking->base, source.records, sizeof(u32));
    source.block_count = whole->blocks ? whole->block_count : 1;
    for (u32 record = 0; source.blocks && record < source.records; record++) {
        u32 from = record < left_records(&source) ? side : !side;
        u32 row = row_of(&source, record);
        source.blocks[record] = !is_original(linking, from, row) ? NONE
                                : whole->blocks ? whole->blocks[record_of(linking, from, row)]
                                                : 0;
    }
    return source;
}

static struct question nearest_question(struct direction *direction)
{
    struct question question = *direction->linking->base.question;
    question.options.answer = SSJOIN_ANSWER_TOP;
    question.options.top = depth(direction->side);
    question.options.flags = SSJOIN_MAY_SKIP;
    question.options.on_batch = keep_neighbours;
    question.options.user = direction;
    question.rule = rule_above_zero(question.rule.measure);
    question.no_threshold = true;
    question.has_frequencies |= direction->side > 0;
    return question;
}

static bool search_from(struct linking *linking, u32 side, struct worker *workers, u32 count,
                        struct vocabulary *vocabulary)
{
    struct answer *base = &linking->base;
    struct monitor *monitor = base->monitor;
    struct direction direction = {linking, .side = side};
    struct question question = nearest_question(&direction);
    struct source source = originals_from(linking, side);
    ssjoin_summary summary = {0};
    linking->nearest[side] =
        answer_array(base, linking->rows[side], depth(side) * sizeof(struct candidate));
    ask_stage(workers, count, *base,
              (struct stage){&question, &source, JOINED_PROGRESS * (side + 1) / 2}, vocabulary,
              &summary);
    if (monitor->error.status == SSJOIN_ERROR_INPUT)
        monitor->error.input ^= side;
    store_release(base->store, source.blocks);
    return monitor_ok(monitor);
}

bool find_nearest(struct linking *linking, struct worker *workers, u32 count,
                  struct vocabulary *vocabulary)
{
    return find_copies(linking, workers[0].device->pool) &&
           search_from(linking, 0, workers, count, vocabulary) &&
           search_from(linking, 1, workers, count, vocabulary);
}
