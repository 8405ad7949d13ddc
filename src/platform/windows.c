/* The clock and threads of Windows. */
#include "platform/clock.h"
#include "platform/thread.h"

#if AG_WINDOWS
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <process.h>
#include <stdatomic.h>
#include <windows.h>

_Static_assert(sizeof(SRWLOCK) == sizeof(ag_native_mutex), "a lock is one pointer");
_Static_assert(sizeof(CONDITION_VARIABLE) == sizeof(ag_native_cond), "so is a condition variable");

uint64_t ag_now(void)
{
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)count.QuadPart, rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * AG_SECOND + ticks % rate * AG_SECOND / rate;
}

/* Rounded up, and short of INFINITE. */
static DWORD milliseconds_of(uint64_t duration)
{
    uint64_t whole = duration / AG_MILLISECOND + (duration % AG_MILLISECOND != 0);
    return whole < INFINITE ? (DWORD)whole : INFINITE - 1;
}

void ag_sleep(uint64_t duration)
{
    Sleep(milliseconds_of(duration));
}

void ag_mutex_release(ag_mutex *mutex)
{
    (void)mutex;
}

void ag_mutex_lock(ag_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)&mutex->native);
}

bool ag_mutex_try_lock(ag_mutex *mutex)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)&mutex->native);
}

void ag_mutex_unlock(ag_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)&mutex->native);
}

bool ag_cond_init(ag_cond *cond)
{
    InitializeConditionVariable((CONDITION_VARIABLE *)&cond->native);
    return cond->initialized = true;
}

void ag_cond_release(ag_cond *cond)
{
    (void)cond;
}

bool ag_cond_wait(ag_cond *cond, ag_mutex *mutex, uint64_t deadline)
{
    DWORD timeout = deadline == AG_NEVER ? INFINITE : milliseconds_of(ag_time_until(deadline));
    /* A time-out counts the scheduler's ticks, and can come before the deadline. */
    return SleepConditionVariableSRW((CONDITION_VARIABLE *)&cond->native, (SRWLOCK *)&mutex->native,
                                     timeout, 0) ||
           ag_now() < deadline;
}

void ag_cond_signal(ag_cond *cond)
{
    WakeConditionVariable((CONDITION_VARIABLE *)&cond->native);
}

void ag_cond_broadcast(ag_cond *cond)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)&cond->native);
}

static unsigned WINAPI run_started_thread(void *argument)
{
    const ag_thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

bool ag_thread_start(ag_thread *thread, const char *name, void *(*run)(void *), void *argument)
{
    (void)name;
    thread->run = run;
    thread->argument = argument;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives a handle as a number. */
    thread->native = (HANDLE)_beginthreadex(NULL, 0, run_started_thread, thread, 0, NULL);
    return thread->native != NULL;
}

void ag_thread_join(ag_thread *thread)
{
    WaitForSingleObject(thread->native, INFINITE);
    CloseHandle(thread->native);
}

void ag_yield(void)
{
    SwitchToThread();
}

bool ag_call_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    (void)before, (void)in_parent, (void)in_child;
    return true;
}

static DWORD exit_index = FLS_OUT_OF_INDEXES;
static _Atomic(void (*)(void *)) exit_function;
static AG_THREAD_LOCAL void *exit_argument;

/* Windows calls this for a fiber too, on whichever thread deletes it. That thread is not ending. */
static void WINAPI end_thread(void *argument)
{
    if (argument && argument == exit_argument && !IsThreadAFiber())
        atomic_load (&exit_function)(argument);
}

static BOOL WINAPI make_exit_index(INIT_ONCE *once, void *parameter, void **context)
{
    (void)once, (void)parameter, (void)context;
    /* Threads may end after FreeLibrary(), so the module that holds this code stays loaded. */
    HMODULE module;
    if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                           (const WCHAR *)&exit_index, &module))
        exit_index = FlsAlloc(end_thread);
    return TRUE;
}

bool ag_call_at_thread_exit(void (*last_call)(void *argument), void *argument)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    atomic_store(&exit_function, last_call);
    InitOnceExecuteOnce(&once, make_exit_index, NULL, NULL);
    exit_argument = argument;
    return exit_index != FLS_OUT_OF_INDEXES && FlsSetValue(exit_index, argument);
}
#endif
