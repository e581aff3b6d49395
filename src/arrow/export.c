#include "arrow/export.h"

#include <errno.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/util.h"

#define MAX_BUFFERS 3

/* ---- Schemas ---- */

/* The children's pointers, the children, the format and the name follow it. */
struct schema_memory {
    struct text metadata;
    struct ArrowSchema *children[];
};

static void release_schema(struct ArrowSchema *schema)
{
    struct schema_memory *memory = schema->private_data;
    for (int64_t i = 0; i < schema->n_children; i++)
        ARROW_RELEASE(schema->children[i]);
    free(memory->metadata.bytes);
    free(memory);
    schema->release = NULL;
}

bool arrow_schema_init(struct ArrowSchema *schema, const char *format, const char *name,
                       size_t children)
{
    size_t format_size = strlen(format) + 1;
    size_t name_size = strlen(name) + 1;
    struct schema_memory *memory = calloc(
        1, sizeof *memory + children * (sizeof(void *) + sizeof *schema) + format_size + name_size);
    *schema = (struct ArrowSchema){0};
    if (!memory)
        return false;
    struct ArrowSchema *first = (void *)(memory->children + children);
    char *words = (char *)(first + children);
    for (size_t i = 0; i < children; i++)
        memory->children[i] = first + i;
    *schema = (struct ArrowSchema){memcpy(words, format, format_size),
                                   memcpy(words + format_size, name, name_size),
                                   .flags = ARROW_FLAG_NULLABLE,
                                   .n_children = (int64_t)children,
                                   .children = memory->children,
                                   .release = release_schema,
                                   .private_data = memory};
    return true;
}

static int32_t read_size(const char **at)
{
    int32_t size;
    memcpy(&size, *at, sizeof size);
    *at += sizeof size;
    return size;
}

static void add_sized(struct text *text, struct span bytes)
{
    text_add(text, &(int32_t){(int32_t)bytes.size}, sizeof(int32_t));
    text_add(text, bytes.bytes, bytes.size);
}

bool arrow_add_metadata(struct ArrowSchema *schema, const char *key, struct span value)
{
    struct text *metadata = &((struct schema_memory *)schema->private_data)->metadata;
    if (!metadata->length)
        text_add(metadata, &(int32_t){0}, sizeof(int32_t));
    add_sized(metadata, span_of(key));
    add_sized(metadata, value);
    schema->metadata = metadata->failed ? NULL : metadata->bytes;
    const char *at = schema->metadata;
    if (at)
        memcpy(metadata->bytes, &(int32_t){read_size(&at) + 1}, sizeof(int32_t));
    return !metadata->failed;
}

static struct span read_sized(const char **at)
{
    size_t size = (size_t)read_size(at);
    *at += size;
    return (struct span){*at - size, size};
}

struct span arrow_metadata(const struct ArrowSchema *schema, const char *key)
{
    const char *at = schema->metadata;
    for (int32_t count = at ? read_size(&at) : 0; count > 0; count--) {
        bool found = span_is(read_sized(&at), key);
        struct span value = read_sized(&at);
        if (found)
            return value;
    }
    return (struct span){0};
}

bool arrow_metadata_is(const struct ArrowSchema *schema, const char *key, const char *value)
{
    struct span found = arrow_metadata(schema, key);
    return found.bytes && span_is(found, value);
}

/* ---- Arrays ---- */

/* The children follow their pointers. */
struct array_memory {
    const void *buffers[MAX_BUFFERS];
    void *owned[MAX_BUFFERS];
    struct ArrowArray *children[];
};

static void release_array(struct ArrowArray *array)
{
    struct array_memory *memory = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++)
        ARROW_RELEASE(array->children[i]);
    for (size_t i = 0; i < MAX_BUFFERS; i++)
        free(memory->owned[i]);
    free(memory);
    array->release = NULL;
}

bool arrow_array_init(struct ArrowArray *array, uint64_t length, size_t buffers, size_t children)
{
    struct array_memory *memory =
        calloc(1, sizeof *memory + children * (sizeof(void *) + sizeof *array));
    *array = (struct ArrowArray){0};
    if (!memory)
        return false;
    for (size_t i = 0; i < children; i++)
        memory->children[i] = (struct ArrowArray *)(void *)(memory->children + children) + i;
    *array = (struct ArrowArray){(int64_t)length,
                                 .n_buffers = (int64_t)buffers,
                                 .n_children = (int64_t)children,
                                 .buffers = memory->buffers,
                                 .children = memory->children,
                                 .release = release_array,
                                 .private_data = memory};
    return true;
}

void *arrow_own_buffer(struct ArrowArray *array, size_t number, void *memory)
{
    array->buffers[number] = ((struct array_memory *)array->private_data)->owned[number] = memory;
    return memory;
}

bool arrow_strings_init(struct ArrowArray *array, uint64_t length, ssjoin_column column)
{
    if (!arrow_array_init(array, length, 3, 0))
        return false;
    array->buffers[1] = column.offsets;
    array->buffers[2] = column.bytes;
    return true;
}

/* ---- Streams ---- */

struct one_batch {
    struct ArrowArray batch;
    arrow_schema_fn *make_schema;
    void *user;
};

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema)
{
    const struct one_batch *own = stream->private_data;
    if (own->make_schema(own->user, schema))
        return 0;
    ARROW_RELEASE(schema);
    return ENOMEM;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch)
{
    struct one_batch *own = stream->private_data;
    *batch = own->batch;
    own->batch.release = NULL;
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    (void)stream;
    return "out of memory";
}

static void release_stream(struct ArrowArrayStream *stream)
{
    struct one_batch *own = stream->private_data;
    ARROW_RELEASE(&own->batch);
    free(own);
    stream->release = NULL;
}

bool arrow_stream_init(struct ArrowArrayStream *stream, struct ArrowArray *batch,
                       arrow_schema_fn *make_schema, void *user)
{
    struct one_batch *own = malloc(sizeof *own);
    *stream = (struct ArrowArrayStream){0};
    if (!own) {
        ARROW_RELEASE(batch);
        return false;
    }
    *own = (struct one_batch){*batch, make_schema, user};
    batch->release = NULL;
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, own};
    return true;
}
