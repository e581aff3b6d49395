/* A recipe is its head, and then the counts of its request. */
#include "ssjoin_steps.h"

#include "api/context.h"
#include "api/request.h"
#include "device/embedded.h"
#include "family/parcel.h"
#include "run/piling.h"
#include "run/survey.h"

struct call {
    const ssjoin_step *step;
    const ssjoin_input *records;
    const ssjoin_options *options;
};

struct recipe_head {
    u64 build;
    struct clue_request request;
};

/* Clues of builds that differ in this cannot be compared. */
static u64 this_build(void)
{
    const char *source = program_infos[PROGRAM_clues].source;
    return hash_bytes(source, strlen(source),
                      hash_bytes(fold_table, fold_table_words * sizeof(u32), 0));
}

static bool give(const struct worker *worker, const ssjoin_step *step, const struct area *area)
{
    return !step->on_bytes(worker->answer->question->options.user, area->bytes, area->size) ||
           error_set(&worker->answer->monitor->error, SSJOIN_CANCELLED, "the step was cancelled");
}

static void write_recipe(struct worker *worker, const ssjoin_step *step, struct way ways[2])
{
    struct store *store = worker->answer->store;
    ssjoin_error *error = &worker->answer->monitor->error;
    /* A task holds two parts. */
    const struct way *best = survey(
        worker, (struct extent){step->count / 2.0, (u32)step->number, .is_spread = true}, ways);
    if (!best)
        return;
    struct recipe_head head = {this_build(), best->pile.request};
    struct area recipe = {0};
    if (area_append(store, &recipe, &head, sizeof head, error) &&
        area_append(store, &recipe, head.request.counts,
                    (head.request.count_mask + (u64)1) * sizeof(u16), error))
        give(worker, step, &recipe);
    area_free(store, &recipe);
}

static void deal(struct worker *worker, const ssjoin_step *step, struct way *way)
{
    struct answer *answer = worker->answer;
    struct clue_request *request = &way->pile.request;
    struct recipe_head head;
    memcpy(&head, step->bytes, sizeof head);
    if (head.build != this_build()) {
        error_misuse(&answer->monitor->error,
                     "the workers have different builds of ssjoin-cl; install the same on all");
        return;
    }
    *request = head.request;
    request->counts = (const u16 *)step->bytes + sizeof head / sizeof(u16);
    request->rule.bin_bits = MAX_BIN_BITS;
    if (!pile_up(worker, &way->pile, (struct records){NULL, 0, answer->source->records},
                 JOINED_PROGRESS))
        return;
    struct packer packer = {&way->pile, step->number, step->count,
                            .places = answer_array(answer, request->first_card, sizeof(uint2))};
    for (u32 i = 0; i < step->count && monitor_ok(answer->monitor); i++)
        if (parcel_pack(&packer, i, &answer->monitor->error))
            give(worker, step, &packer.parcel);
    area_free(answer->store, &packer.parcel);
}

static void relate_parcels(struct worker *worker, const ssjoin_step *step, struct pile *pile)
{
    struct answer *answer = worker->answer;
    ssjoin_error *error = &answer->monitor->error;
    struct area positions = {0};
    struct area links = {0};
    bool ok = parcels_unpack(pile, (struct excerpt){step->bytes, step->size}, &positions, error);
    u32 records = (u32)(positions.size / sizeof(u64));
    struct relating relating = {pile, answer_array(answer, records, sizeof(u32)), records,
                                HOST_LEADS, .share = JOINED_PROGRESS};
    ok = ok && relating.parents && relate(&relating, worker->device->pool, answer->monitor);
    for (u32 record = 0; ok && record < records; record++) {
        u64 link[2] = {area_numbers(&positions)[record],
                       area_numbers(&positions)[relating.parents[record]]};
        ok = link[0] == link[1] || area_append(answer->store, &links, link, sizeof link, error);
    }
    if (ok)
        give(worker, step, &links);
    area_free(answer->store, &links);
    area_free(answer->store, &positions);
}

static void take_step(struct run *run, const void *arguments)
{
    const struct call *call = arguments;
    struct worker *worker = run->workers;
    struct question question;
    struct source source = {.lock = &run->monitor.lock};
    if (!read_options(&question, call->options, true, &run->monitor.error) ||
        !read_inputs(&source, call->records, NULL, 0, worker->device->pool, &run->monitor.error))
        return;
    run_prepare(run, &question.options);
    struct answer answer = {&question, &source, &run->monitor, .store = &run->store};
    struct way ways[2] = {{.pile.store = &run->store}, {.pile.store = &run->store}};
    worker->answer = &answer;
    worker->budget = worker_budget(worker, &question.options);
    if (call->step->kind == SSJOIN_STEP_SURVEY)
        write_recipe(worker, call->step, ways);
    else if (call->step->kind == SSJOIN_STEP_DEAL)
        deal(worker, call->step, ways);
    else
        relate_parcels(worker, call->step, &ways->pile);
    way_free(&ways[0]);
    way_free(&ways[1]);
    worker->answer = NULL;
}

ssjoin_status ssjoin_run_step(ssjoin_context *context, const ssjoin_step *step,
                              const ssjoin_input *records, const ssjoin_options *options,
                              ssjoin_error *error)
{
    return context_run(context, take_step, &(struct call){step, records, options}, error);
}
