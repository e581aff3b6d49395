#include "platform/thread.h"

#include <process.h>

#include "platform/windows/win32.h"

void mutex_init(struct mutex *mutex)
{
    mutex->own = NULL;
}

void mutex_destroy(struct mutex *mutex)
{
    (void)mutex;
}

void mutex_lock(struct mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool mutex_try_lock(struct mutex *mutex)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void mutex_unlock(struct mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void condition_init(struct condition *condition)
{
    condition->own = NULL;
}

void condition_destroy(struct condition *condition)
{
    (void)condition;
}

void condition_wait(struct condition *condition, struct mutex *mutex)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void condition_wait_for(struct condition *condition, struct mutex *mutex, unsigned most_ms)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, most_ms, 0);
}

void condition_signal(struct condition *condition)
{
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void condition_broadcast(struct condition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void rwlock_init(struct rwlock *lock)
{
    *lock = (struct rwlock){0};
}

void rwlock_destroy(struct rwlock *lock)
{
    (void)lock;
}

void rwlock_read(struct rwlock *lock)
{
    AcquireSRWLockShared((SRWLOCK *)lock);
}

bool rwlock_try_read(struct rwlock *lock)
{
    return TryAcquireSRWLockShared((SRWLOCK *)lock);
}

void rwlock_write(struct rwlock *lock)
{
    AcquireSRWLockExclusive((SRWLOCK *)lock);
    lock->has_writer = true;
}

void rwlock_unlock(struct rwlock *lock)
{
    if (lock->has_writer) {
        lock->has_writer = false;
        ReleaseSRWLockExclusive((SRWLOCK *)lock);
    } else {
        ReleaseSRWLockShared((SRWLOCK *)lock);
    }
}

static unsigned __stdcall run_thread(void *user)
{
    const struct thread *thread = user;
    thread->run(thread->user);
    return 0;
}

bool thread_start(struct thread *thread, void *(*run)(void *user), void *user)
{
    thread->run = run;
    thread->user = user;
    thread->handle = (HANDLE)_beginthreadex(NULL, THREAD_STACK_SIZE, run_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle != NULL;
}

void thread_join(struct thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void thread_yield(void)
{
    SwitchToThread();
}

unsigned system_cores(void)
{
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    /* It gives none if the process spans several groups of processors. */
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? (unsigned)__builtin_popcountll(allowed)
                   : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}
