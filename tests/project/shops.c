/* Gives the table example of docs/library.md its stream. */
#include <ssjoin.h>

ssjoin_status print_pairs(ssjoin_context *context, struct ArrowArrayStream *shops,
                          ssjoin_error *error);

static void release_schema(struct ArrowSchema *schema)
{
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array)
{
    array->release = NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    stream->release = NULL;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    static struct ArrowSchema name = {.format = "u", .name = "name", .release = release_schema};
    static struct ArrowSchema *columns[] = {&name};
    (void)stream;
    *out = (struct ArrowSchema){
        .format = "+s", .n_children = 1, .children = columns, .release = release_schema};
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    static const int32_t offsets[] = {0, 9, 13, 17, 27};
    static const void *buffers[] = {NULL, offsets, "Acme CorpNULLNULLACME Corp."};
    static struct ArrowArray name = {
        .length = 4, .n_buffers = 3, .buffers = buffers, .release = release_array};
    static struct ArrowArray *columns[] = {&name};
    *out = (struct ArrowArray){.length = 4,
                               .n_buffers = 1,
                               .n_children = 1,
                               .buffers = buffers,
                               .children = columns,
                               .release = stream->private_data ? NULL : release_array};
    stream->private_data = stream;
    return 0;
}

int main(void)
{
    struct ArrowArrayStream shops = {
        .get_schema = get_schema, .get_next = get_next, .release = release_stream};
    ssjoin_context *context;
    ssjoin_error error;
    int failed = ssjoin_open(NULL, &context, &error) != SSJOIN_OK ||
                 print_pairs(context, &shops, &error) != SSJOIN_OK;
    ssjoin_close(context);
    return failed;
}
