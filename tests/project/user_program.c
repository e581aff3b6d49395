/* A user's program: joins three lines through the installed library, and prints the pairs. */
#include <ssjoin.h>

#include <inttypes.h>
#include <stdio.h>

static int print_pairs(void *user, const ssjoin_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        fprintf(user, "%" PRIu64 " %" PRIu64 " %.2f\n", batch->left[i], batch->right[i],
                batch->similarity[i]);
    return 0;
}

int main(void)
{
    static const char lines[] = "a b c d\nx y\na b c d e\n";
    static const uint64_t offsets[] = {0, 8, 12, 22};
    ssjoin_input input = {.struct_size = sizeof input, .count = 3, .text = {lines, offsets, 1}};
    ssjoin_options options = {.struct_size = sizeof options,
                              .tokens = SSJOIN_TOKENS_WORDS,
                              .on_batch = print_pairs,
                              .user = stdout};
    ssjoin_context *context = NULL;
    ssjoin_error error;
    puts(ssjoin_version());
    ssjoin_status status = ssjoin_open(NULL, &context, &error);
    if (status == SSJOIN_OK)
        status = ssjoin_run(context, &input, NULL, &options, &error);
    if (status != SSJOIN_OK)
        fprintf(stderr, "%s\n", error.message);
    ssjoin_close(context);
    return status != SSJOIN_OK;
}
