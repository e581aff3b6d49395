/* The steps by which a cluster finds components, taken here as its tasks would take them. */
#include "base/forest.h"
#include "ssjoin_steps.h"
#include "support/trial.h"

#define RECORDS 1200
#define TASKS 3
#define PACKETS 5

/* What each call of on_bytes gave, added to the next of some texts. */
struct inbox {
    struct text texts[PACKETS];
    u32 calls;
    bool refuses;
};

static int receive(void *user, const void *bytes, size_t size)
{
    struct inbox *inbox = user;
    if (size)
        text_add(&inbox->texts[inbox->calls % PACKETS], bytes, size);
    inbox->calls++;
    return inbox->refuses;
}

static void inbox_free(struct inbox *inbox)
{
    for (u32 i = 0; i < PACKETS; i++)
        free(inbox->texts[i].bytes);
}

static const ssjoin_options common = {sizeof common, .threshold = "4/5",
                                      .tokens = SSJOIN_TOKENS_WORDS};

static ssjoin_status take(ssjoin_context *context, ssjoin_step step, ssjoin_input input,
                          struct inbox *inbox)
{
    ssjoin_options options = common;
    options.user = inbox;
    step.on_bytes = receive;
    return ssjoin_run_step(context, &step, &input, &options, NULL);
}

static struct inbox recipe_for(ssjoin_context *context, struct texts *texts)
{
    struct inbox recipe = {0};
    ssjoin_step step = {SSJOIN_STEP_SAMPLE, 1, 1000};
    assert_int_equal(take(context, step, texts_input(texts), &recipe), SSJOIN_OK);
    assert_int_equal(recipe.calls, 1);
    return recipe;
}

static ssjoin_status split(ssjoin_context *context, struct texts *texts, struct text recipe,
                           u32 task, struct inbox *packets)
{
    u32 first = task * (RECORDS / TASKS);
    ssjoin_input input = texts_input(texts);
    input.text.offsets += first;
    input.count = RECORDS / TASKS;
    return take(context,
                (ssjoin_step){SSJOIN_STEP_SPLIT, first, PACKETS, recipe.bytes, recipe.length},
                input, packets);
}

static void follow_links(ssjoin_context *context, struct texts *texts, struct text packets,
                         u32 *parents)
{
    struct inbox links = {0};
    ssjoin_input nothing = texts_input(texts);
    nothing.count = 0;
    ssjoin_step step = {SSJOIN_STEP_CONNECT, .bytes = packets.bytes, .size = packets.length};
    assert_int_equal(take(context, step, nothing, &links), SSJOIN_OK);
    for (size_t at = 0; at < links.texts->length; at += 2 * sizeof(u64)) {
        u64 link[2];
        memcpy(link, links.texts->bytes + at, sizeof link);
        assert_true(link[0] < RECORDS && link[1] < RECORDS);
        forest_unite(parents, (u32)link[0], (u32)link[1]);
    }
    inbox_free(&links);
}

static void the_links_connect_every_match_and_little_else(void **state)
{
    u64 seed = 1;
    struct texts texts = random_texts(&seed, (struct recipe){RECORDS, 24, 3000});
    struct inbox recipe = recipe_for(*state, &texts);
    struct inbox packets = {0};
    for (u32 task = 0; task < TASKS; task++)
        assert_int_equal(split(*state, &texts, recipe.texts[0], task, &packets), SSJOIN_OK);
    assert_int_equal(packets.calls, TASKS * PACKETS);
    u32 found[RECORDS];
    u32 wanted[RECORDS];
    forest_start(found, RECORDS);
    forest_start(wanted, RECORDS);
    for (u32 i = 0; i < PACKETS; i++)
        follow_links(*state, &texts, packets.texts[i], found);

    struct rows pairs = brute_force_pairs(&texts, NULL, &common);
    u32 across = 0;
    for (const struct plain_row *pair = pairs.at; pair < pairs.at + pairs.count; pair++) {
        assert_int_equal(forest_root(found, (u32)pair->left), forest_root(found, (u32)pair->right));
        forest_unite(wanted, (u32)pair->left, (u32)pair->right);
        across += pair->left * TASKS / RECORDS != pair->right * TASKS / RECORDS;
    }
    u32 components = 0;
    u32 clusters = 0;
    for (u32 r = 0; r < RECORDS; r++) {
        components += found[r] == r;
        clusters += wanted[r] == r;
    }
    assert_true(across > 50);
    assert_in_range(components, clusters * 9 / 10, clusters);
    free(pairs.at);
    inbox_free(&recipe);
    inbox_free(&packets);
    texts_free(&texts);
}

static void a_step_stops_for_its_caller_or_another_builds_recipe(void **state)
{
    u64 seed = 2;
    struct texts texts = random_texts(&seed, (struct recipe){RECORDS, 24, 3000});
    struct inbox recipe = recipe_for(*state, &texts);
    struct inbox packets = {.refuses = true};
    assert_int_equal(split(*state, &texts, recipe.texts[0], 0, &packets), SSJOIN_CANCELLED);
    recipe.texts->bytes[0] ^= 1;
    assert_int_equal(split(*state, &texts, recipe.texts[0], 0, &packets), SSJOIN_ERROR_ARGUMENT);
    assert_int_equal(packets.calls, 1);
    inbox_free(&recipe);
    inbox_free(&packets);
    texts_free(&texts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_links_connect_every_match_and_little_else),
        cmocka_unit_test(a_step_stops_for_its_caller_or_another_builds_recipe),
    };
    return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
