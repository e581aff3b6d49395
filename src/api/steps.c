/* A recipe is its head, and then the commonness of its request. */
#include "ssjoin_steps.h"

#include "api/context.h"
#include "api/request.h"
#include "device/embedded.h"
#include "exec/scheme.h"
#include "exec/spooling.h"
#include "partition/packet.h"

struct step_call {
    const ssjoin_step *step;
    const ssjoin_input *records;
    const ssjoin_options *options;
};

struct recipe_head {
    u64 build;
    struct fingerprint_request request;
};

/* Fingerprints of builds that differ in this cannot be compared. */
static u64 this_build(void)
{
    const char *source = program_infos[PROGRAM_fingerprints].source;
    return hash_bytes(source, strlen(source),
                      hash_bytes(fold_table, fold_table_words * sizeof(u32), 0));
}

static bool give(const struct worker *worker, const ssjoin_step *step, const struct area *area)
{
    return !step->on_bytes(worker->answer->question->options.user, area->bytes, area->size) ||
           error_set(&worker->answer->monitor->error, SSJOIN_CANCELLED, "the step was cancelled");
}

static void write_recipe(struct worker *worker, const ssjoin_step *step, struct scheme schemes[2])
{
    struct store *store = worker->answer->store;
    ssjoin_error *error = &worker->answer->monitor->error;
    /* A task holds two parts. */
    const struct scheme *best = choose_scheme(
        worker,
        (struct extent){step->count / 2.0, (u32)step->number, .devices = 1, .is_spread = true},
        schemes);
    if (!best)
        return;
    struct recipe_head head = {this_build(), best->spool.request};
    struct area recipe = {0};
    if (area_append(store, &recipe, &head, sizeof head, error) &&
        area_append(store, &recipe, head.request.commonness, commonness_bytes(head.request.span),
                    error))
        give(worker, step, &recipe);
    area_free(store, &recipe);
}

static void split(struct worker *worker, const ssjoin_step *step, struct scheme *scheme)
{
    struct answer *answer = worker->answer;
    struct fingerprint_request *request = &scheme->spool.request;
    struct recipe_head head;
    memcpy(&head, step->bytes, sizeof head);
    if (head.build != this_build()) {
        error_misuse(&answer->monitor->error,
                     "the workers have different builds of ssjoin-cl; install the same on all");
        return;
    }
    *request = head.request;
    request->commonness = (const u8 *)step->bytes + sizeof head;
    request->rule.bin_bits = MAX_BIN_BITS;
    if (!spool_records((struct team){worker, 1}, &scheme->spool,
                       (struct records){NULL, 0, answer->source->records}, JOINED_PROGRESS))
        return;
    struct packer packer = {&scheme->spool, step->number, step->count,
                            .places = answer_array(answer, request->first_sketch, sizeof(uint2))};
    for (u32 i = 0; i < step->count && monitor_ok(answer->monitor); i++)
        if (packet_pack(&packer, i, &answer->monitor->error))
            give(worker, step, &packer.packet);
    area_free(answer->store, &packer.packet);
}

static void connect_packets(struct worker *worker, const ssjoin_step *step, struct spool *spool)
{
    struct answer *answer = worker->answer;
    ssjoin_error *error = &answer->monitor->error;
    struct area positions = {0};
    struct area links = {0};
    bool ok = packets_unpack(spool, (struct excerpt){step->bytes, step->size}, &positions, error);
    u32 records = (u32)(positions.size / sizeof(u64));
    struct connecting connecting = {spool, answer_array(answer, records, sizeof(u32)), records,
                                    HOST_LEADS, .share = JOINED_PROGRESS};
    ok = ok && connecting.parents &&
         connect_on_host(&connecting, worker->device->pool, answer->monitor);
    for (u32 record = 0; ok && record < records; record++) {
        u64 link[2] = {area_numbers(&positions)[record],
                       area_numbers(&positions)[connecting.parents[record]]};
        ok = link[0] == link[1] || area_append(answer->store, &links, link, sizeof link, error);
    }
    if (ok)
        give(worker, step, &links);
    area_free(answer->store, &links);
    area_free(answer->store, &positions);
}

static void take_step(struct run *run, const void *arguments)
{
    const struct step_call *call = arguments;
    struct worker *worker = run->workers;
    struct question question;
    struct source source = {.lock = &run->monitor.lock};
    if (!read_options(&question, call->options, true, &run->monitor.error) ||
        !read_inputs(&source, call->records, NULL, 0, worker->device->pool, &run->monitor.error))
        return;
    run_prepare(run, &question.options);
    struct answer answer = {&question, &source, &run->monitor, .store = &run->store};
    struct scheme schemes[2] = {{.spool.store = &run->store}, {.spool.store = &run->store}};
    worker->answer = &answer;
    worker->budget = worker_budget(worker, &question.options);
    if (call->step->kind == SSJOIN_STEP_SAMPLE)
        write_recipe(worker, call->step, schemes);
    else if (call->step->kind == SSJOIN_STEP_SPLIT)
        split(worker, call->step, schemes);
    else
        connect_packets(worker, call->step, &schemes->spool);
    scheme_free(&schemes[0]);
    scheme_free(&schemes[1]);
    worker->answer = NULL;
}

ssjoin_status ssjoin_run_step(ssjoin_context *context, const ssjoin_step *step,
                              const ssjoin_input *records, const ssjoin_options *options,
                              ssjoin_error *error)
{
    return context_run(context, take_step, &(struct step_call){step, records, options}, error);
}
