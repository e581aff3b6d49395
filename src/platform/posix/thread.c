#include "platform/thread.h"

#include <sched.h>
#include <signal.h>

void mutex_init(struct mutex *mutex)
{
    pthread_mutex_init(&mutex->own, NULL);
}

void mutex_destroy(struct mutex *mutex)
{
    pthread_mutex_destroy(&mutex->own);
}

void mutex_lock(struct mutex *mutex)
{
    pthread_mutex_lock(&mutex->own);
}

bool mutex_try_lock(struct mutex *mutex)
{
    return pthread_mutex_trylock(&mutex->own) == 0;
}

void mutex_unlock(struct mutex *mutex)
{
    pthread_mutex_unlock(&mutex->own);
}

void condition_init(struct condition *condition)
{
    pthread_cond_init(&condition->own, NULL);
}

void condition_destroy(struct condition *condition)
{
    pthread_cond_destroy(&condition->own);
}

void condition_wait(struct condition *condition, struct mutex *mutex)
{
    pthread_cond_wait(&condition->own, &mutex->own);
}

void condition_wait_for(struct condition *condition, struct mutex *mutex, unsigned most_ms)
{
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    long nanoseconds = end.tv_nsec + most_ms % 1000 * 1000000L;
    end.tv_sec += most_ms / 1000 + nanoseconds / 1000000000;
    end.tv_nsec = nanoseconds % 1000000000;
    pthread_cond_timedwait(&condition->own, &mutex->own, &end);
}

void condition_signal(struct condition *condition)
{
    pthread_cond_signal(&condition->own);
}

void condition_broadcast(struct condition *condition)
{
    pthread_cond_broadcast(&condition->own);
}

void rwlock_init(struct rwlock *lock)
{
    pthread_rwlock_init(&lock->own, NULL);
}

void rwlock_destroy(struct rwlock *lock)
{
    pthread_rwlock_destroy(&lock->own);
}

void rwlock_read(struct rwlock *lock)
{
    pthread_rwlock_rdlock(&lock->own);
}

bool rwlock_try_read(struct rwlock *lock)
{
    return pthread_rwlock_tryrdlock(&lock->own) == 0;
}

void rwlock_write(struct rwlock *lock)
{
    pthread_rwlock_wrlock(&lock->own);
}

void rwlock_unlock(struct rwlock *lock)
{
    pthread_rwlock_unlock(&lock->own);
}

static void *run_thread(void *user)
{
    const struct thread *thread = user;
    /* PoCL's LLVM replaces the thread's signal stack, which AddressSanitizer frees at its end. */
    stack_t signal_stack;
    sigaltstack(NULL, &signal_stack);
    thread->run(thread->user);
    sigaltstack(&signal_stack, NULL);
    return NULL;
}

bool thread_start(struct thread *thread, void *(*run)(void *user), void *user)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    thread->run = run;
    thread->user = user;
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    bool started = pthread_create(&thread->handle, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void thread_join(struct thread *thread)
{
    pthread_join(thread->handle, NULL);
}

void thread_yield(void)
{
    sched_yield();
}
