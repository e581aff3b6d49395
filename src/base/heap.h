/* A binary heap in an array that the caller owns. Inline, so that each use gets its own order and
 * element size compiled in. */
#ifndef SSJOIN_BASE_HEAP_H
#define SSJOIN_BASE_HEAP_H

#include <stdbool.h>
#include <string.h>

struct heap_order {
    size_t size; /* of an element */
    bool (*before)(const void *x, const void *y, const void *context);
    const void *context;
};

/* Adds `item` to a heap of `count` elements, which has room for it. */
static inline void heap_push(struct heap_order order, void *heap, size_t count, const void *item)
{
    char *at = heap;
    size_t i = count;
    for (; i > 0 && order.before(item, at + (i - 1) / 2 * order.size, order.context);
         i = (i - 1) / 2)
        memcpy(at + i * order.size, at + (i - 1) / 2 * order.size, order.size);
    memcpy(at + i * order.size, item, order.size);
}

/* Puts `item`, which lies outside the `count` elements, in place of the first. To drop the first,
 * pass the last element and a count without it. */
static inline void heap_replace_first(struct heap_order order, void *heap, size_t count,
                                      const void *item)
{
    char *at = heap;
    size_t i = 0;
    for (size_t child = 1; child < count; i = child, child = 2 * i + 1) {
        char *first = at + child * order.size;
        child += child + 1 < count && order.before(first + order.size, first, order.context);
        if (!order.before(at + child * order.size, item, order.context))
            break;
        memcpy(at + i * order.size, at + child * order.size, order.size);
    }
    memmove(at + i * order.size, item, order.size);
}

#endif
