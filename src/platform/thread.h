/* Threads and their locks. */
#ifndef SSJOIN_PLATFORM_THREAD_H
#define SSJOIN_PLATFORM_THREAD_H

#include <stdbool.h>
#include <stddef.h>

#ifdef _WIN32
#include "platform/windows/thread_types.h"
#else
#include "platform/posix/thread_types.h"
#endif

/* A mutex or a condition is made by its call, or as MUTEX_INITIALIZER or CONDITION_INITIALIZER. */
void mutex_init(struct mutex *mutex);
void mutex_destroy(struct mutex *mutex);
void mutex_lock(struct mutex *mutex);
bool mutex_try_lock(struct mutex *mutex);
void mutex_unlock(struct mutex *mutex);

void condition_init(struct condition *condition);
void condition_destroy(struct condition *condition);
void condition_wait(struct condition *condition, struct mutex *mutex);
void condition_wait_for(struct condition *condition, struct mutex *mutex, unsigned most_ms);
void condition_signal(struct condition *condition);
void condition_broadcast(struct condition *condition);

/* For many readers, or one writer. */
void rwlock_init(struct rwlock *lock);
void rwlock_destroy(struct rwlock *lock);
void rwlock_read(struct rwlock *lock);
bool rwlock_try_read(struct rwlock *lock);
void rwlock_write(struct rwlock *lock);
void rwlock_unlock(struct rwlock *lock);

struct thread {
    thread_handle handle;
    void *(*run)(void *user);
    void *user;
};

/* The struct must stay in place until the join. The stack has room for a driver's compiler. */
bool thread_start(struct thread *thread, void *(*run)(void *user), void *user);
void thread_join(struct thread *thread);

void thread_yield(void);

#define THREAD_STACK_SIZE ((size_t)16 << 20) /* the default can be as small as 512 KiB */

/* How many threads this process can run at once; at least 1. */
unsigned system_cores(void);

#endif
