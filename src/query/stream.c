#include "query/stream.h"

#include <errno.h>
#include <stdlib.h>

#include "platform/thread.h"
#include "query/result.h"

#define BATCHES_AHEAD 2

struct producer {
    ssjoin_query *query;
    ssjoin_context *context;
    produce_fn *produce;
    struct thread thread;
    struct mutex lock;
    struct condition changed;
    struct ArrowArray batches[BATCHES_AHEAD];
    u64 pushed;
    u64 pulled;
    bool has_ended;
    bool is_joined;
};

static int push(void *user, struct ArrowArray *batch)
{
    struct producer *p = user;
    mutex_lock(&p->lock);
    while (p->pushed - p->pulled == BATCHES_AHEAD && !p->query->is_cancelled)
        condition_wait(&p->changed, &p->lock);
    bool is_cancelled = p->query->is_cancelled;
    if (!is_cancelled) {
        p->batches[p->pushed++ % BATCHES_AHEAD] = *batch;
        batch->release = NULL;
    }
    condition_broadcast(&p->changed);
    mutex_unlock(&p->lock);
    return is_cancelled;
}

static void *run(void *user)
{
    struct producer *p = user;
    p->produce(p->query, p->context, (struct row_sink){push, p, false});
    mutex_lock(&p->lock);
    p->has_ended = true;
    condition_broadcast(&p->changed);
    mutex_unlock(&p->lock);
    return NULL;
}

static void join(struct producer *p)
{
    if (!p->is_joined)
        thread_join(&p->thread);
    p->is_joined = true;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema)
{
    const struct producer *p = stream->private_data;
    if (result_schema(p->query, schema))
        return 0;
    ARROW_RELEASE(schema);
    return ENOMEM;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch)
{
    struct producer *p = stream->private_data;
    mutex_lock(&p->lock);
    while (p->pushed == p->pulled && !p->has_ended)
        condition_wait(&p->changed, &p->lock);
    *batch =
        p->pushed > p->pulled ? p->batches[p->pulled++ % BATCHES_AHEAD] : (struct ArrowArray){0};
    condition_broadcast(&p->changed);
    mutex_unlock(&p->lock);
    if (batch->release)
        return 0;
    join(p);
    switch (p->query->error.status) {
    case SSJOIN_OK:
        return 0;
    case SSJOIN_ERROR_MEMORY:
        return ENOMEM;
    case SSJOIN_CANCELLED:
        return ECANCELED;
    case SSJOIN_ERROR_ARGUMENT:
    case SSJOIN_ERROR_INPUT:
    case SSJOIN_ERROR_TYPE:
        return EINVAL;
    default:
        return EIO;
    }
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    const struct producer *p = stream->private_data;
    return p->is_joined ? p->query->error.message : "out of memory";
}

static void release(struct ArrowArrayStream *stream)
{
    struct producer *p = stream->private_data;
    mutex_lock(&p->lock);
    if (!p->has_ended)
        p->query->is_cancelled = true;
    condition_broadcast(&p->changed);
    mutex_unlock(&p->lock);
    join(p);
    for (; p->pulled < p->pushed; p->pulled++)
        ARROW_RELEASE(&p->batches[p->pulled % BATCHES_AHEAD]);
    condition_destroy(&p->changed);
    mutex_destroy(&p->lock);
    free(p);
    stream->release = NULL;
}

bool stream_start(ssjoin_query *query, ssjoin_context *context, produce_fn *produce,
                  struct ArrowArrayStream *stream)
{
    struct producer *p = malloc(sizeof *p);
    if (!p)
        return false;
    *p = (struct producer){query, context, produce, .lock = MUTEX_INITIALIZER,
                           .changed = CONDITION_INITIALIZER};
    bool has_started = thread_start(&p->thread, run, p);
    if (has_started)
        *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, p};
    else
        free(p);
    return has_started;
}
