/* Windows' locks are each a pointer that starts as NULL, so its header stays out of the tree. */
#ifndef SSJOIN_PLATFORM_WINDOWS_THREAD_TYPES_H
#define SSJOIN_PLATFORM_WINDOWS_THREAD_TYPES_H

#include <stdbool.h>

struct mutex {
    void *own;
};

struct condition {
    void *own;
};

struct rwlock {
    void *own;
    bool has_writer;
};

typedef void *thread_handle;

/* clang-format off */
#define MUTEX_INITIALIZER {0}
#define CONDITION_INITIALIZER {0}
/* clang-format on */

#endif
