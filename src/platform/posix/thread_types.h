#ifndef SSJOIN_PLATFORM_POSIX_THREAD_TYPES_H
#define SSJOIN_PLATFORM_POSIX_THREAD_TYPES_H

#include <pthread.h>

struct mutex {
    pthread_mutex_t own;
};

struct condition {
    pthread_cond_t own;
};

struct rwlock {
    pthread_rwlock_t own;
};

typedef pthread_t thread_handle;

/* clang-format off */
#define MUTEX_INITIALIZER {PTHREAD_MUTEX_INITIALIZER}
#define CONDITION_INITIALIZER {PTHREAD_COND_INITIALIZER}
/* clang-format on */

#endif
