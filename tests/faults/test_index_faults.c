/* Fails each OpenCL call and each allocation in an index's life. A step that fails must say why,
 * and leave the index so that doing the step again gives the right answer. */
#include <unistd.h>

#include "api/context.h"
#include "faults/inject.h"
#include "support/trial.h"

enum step {
    NEW,
    ADD,
    SAVE,
    LOAD,
    ADD_MORE,
    APPEND,
    COMPACT,
    SEARCH,
    SEARCH_AGAIN,
    STEPS
};

struct life {
    ssjoin_context *context;
    ssjoin_index *index;
    ssjoin_input records;
    ssjoin_input queries;
    ssjoin_measure measure;
    const char *path;
    u64 digest; /* of the last search's rows */
};

static int digest_rows(void *user, const ssjoin_batch *batch)
{
    u64 *digest = user;
    for (size_t i = 0; i < batch->count; i++)
        *digest = (*digest * 1009 + batch->left[i]) * 1013 + batch->right[i] +
                  (u64)(batch->similarity[i] * 1e9);
    return 0;
}

static ssjoin_status take_step(struct life *life, enum step step, ssjoin_error *error)
{
    ssjoin_options options = {sizeof options, .threshold = "1/2", .measure = life->measure,
                              .on_batch = digest_rows, .user = &life->digest};
    life->digest = 0;
    switch (step) {
    case NEW:
        return ssjoin_index_new(NULL, NULL, &life->index, error);
    case ADD:
    case ADD_MORE:
        return ssjoin_index_add(life->context, life->index, &life->records, NULL, NULL, error);
    case SAVE:
    case APPEND:
        return ssjoin_index_save(life->index, life->path, error);
    case COMPACT:
        return ssjoin_index_compact(life->index, error);
    case LOAD:
        ssjoin_index_free(life->index);
        return ssjoin_index_load(life->path, NULL, &life->index, error);
    default:
        return ssjoin_index_search(life->context, life->index, &life->queries, &options, error);
    }
}

/* Returns whether the fault was reached. */
static bool live(struct life *life, u64 *expected)
{
    bool reached = false;
    for (enum step step = NEW; step < STEPS; step++) {
        ssjoin_error error = {0};
        if (take_step(life, step, &error) != SSJOIN_OK) {
            assert_true(reached = fault_disarm());
            assert_true(error.status >= SSJOIN_ERROR_DEVICE && strlen(error.message) > 10);
            assert_int_equal(take_step(life, step, NULL), SSJOIN_OK);
        }
        *expected = *expected ? *expected : life->digest;
        assert_int_equal(life->digest, step < SEARCH ? 0 : *expected);
    }
    reached |= fault_disarm();
    assert_int_equal(take_step(life, LOAD, NULL), SSJOIN_OK);
    assert_int_equal(ssjoin_index_describe(life->index)->records->count, 2 * life->records.count);
    ssjoin_index_free(life->index);
    return reached;
}

static void sweep(ssjoin_context *context, unsigned kinds, int code, long stride)
{
    char path[] = "/tmp/ssjoin-test-XXXXXX";
    u64 seed = 1;
    struct texts texts = random_texts(&seed, (struct recipe){60, 8, 30, 0, false});
    struct life life = {context, NULL, texts_input(&texts), texts_input(&texts), .path = path};
    close(mkstemp(path));
    life.queries.count = 5;
    /* On the host, a search makes no call to the driver. */
    for (u32 turn = 0; turn < (kinds == FAULT_HOST ? 4U : 2U); turn++) {
        u32 way = FORCE_SKETCHES + turn % 2;
        context->devices[0]->overrides.host = turn < 2 ? FORCE_OFF : FORCE_ON;
        u64 expected = 0;
        context->devices[0]->overrides.narrow = way;
        life.measure = way == FORCE_SKETCHES ? SSJOIN_JACCARD : SSJOIN_TFIDF;
        live(&life, &expected);
        assert_int_not_equal(expected, 0);
        long objects = live_objects() - live_programs();
        long call = 0;
        for (bool reached = true; reached; call += stride) {
            fault_arm(kinds, call, code, false);
            reached = live(&life, &expected);
            assert_int_equal(live_objects() - live_programs(), objects);
        }
        assert_true(call > 30);
    }
    unlink(path);
    texts_free(&texts);
}

static void each_allocation(void **state)
{
    sweep(*state, FAULT_HOST, 0, 1);
}

static void opencl_calls(void **state)
{
    sweep(*state, FAULT_DRIVER, CL_INVALID_OPERATION, 7);
    sweep(*state, FAULT_DRIVER, CL_MEM_OBJECT_ALLOCATION_FAILURE, 11);
    sweep(*state, FAULT_LATE, CL_INVALID_OPERATION, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation),
                                       cmocka_unit_test(opencl_calls)};
    return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
